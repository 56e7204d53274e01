package access

import (
	"slices"
	"strings"

	"qis/catalog"
)

// MayKnowOf reports whether the role curates, or has a grant that names a source, which the catalog may not have yet.
func (p *Policy) MayKnowOf(source string) bool {
	return Curates(p.Role.Name) || slices.ContainsFunc(p.lineage, func(role *Role) bool {
		return slices.ContainsFunc(role.Tables, func(grant Grant) bool {
			parts := catalog.SplitName(grant.Table)
			return len(parts) > 1 && strings.EqualFold(parts[0], source)
		})
	})
}
