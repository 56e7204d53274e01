package subgraph

import (
	"slices"

	"qis/catalog"
)

// Narrow takes out of some subgraphs, which have just been read, the fields that their later versions lack or have retyped.
// Those would fail every request that they were sent in. It also hides what the later versions have made inaccessible.
func Narrow(earlier, later []*Subgraph) {
	for _, s := range earlier {
		i := slices.IndexFunc(later, func(other *Subgraph) bool { return other.Name == s.Name })
		if i < 0 {
			continue
		}
		for _, t := range s.Types {
			now := later[i].Type(t.Name)
			if now != nil && IsInaccessible(now.Directives) {
				t.Directives = now.Directives
			}
			t.Outputs = slices.DeleteFunc(t.Outputs, func(field *Field) bool {
				if now == nil || now.Field(field.Name) == nil {
					return true
				}
				return catalog.Shape(now.Field(field.Name).Type.String()) != catalog.Shape(field.Type.String())
			})
			for _, field := range t.Outputs {
				if later := now.Field(field.Name); IsInaccessible(later.Directives) {
					field.Directives = later.Directives
				}
			}
		}
	}
}
