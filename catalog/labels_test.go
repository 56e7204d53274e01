package catalog

import (
	"fmt"
	"testing"
)

// relabelled had a and b swapped in version 2, c renamed in 3 and again in 4, c used again in 5, and x dropped in 6.
var relabelled = &Column{
	Def: ColumnDef{Enum: EnumType{Labels: []Label{{Name: "b"}, {Name: "a"}, {Name: "e"}, {Name: "c"}}}.Pack()},
	Relabelings: []Relabeling{
		{2, LabelRenamed, "a", "b"}, {2, LabelRenamed, "b", "a"}, {3, LabelRenamed, "c", "d"}, {4, LabelRenamed, "d", "e"},
		{5, LabelReused, "", "c"}, {6, LabelDropped, "x", ""},
	},
}

func TestLabelsThroughTime(t *testing.T) {
	for _, c := range []struct {
		label      string
		version    int
		now, meant string
	}{
		{"a", 1, "b", "b"}, {"b", 1, "a", "a"}, {"a", 2, "a", "a"}, {"c", 1, "e", "e"}, {"d", 1, "e", "e"},
		{"c", 3, "c", "e"}, {"c", 5, "c", "c"}, {"d", Present, "d", "e"}, {"x", 1, "x", "x"}, {"unknown", 1, "unknown", "unknown"},
	} {
		meant, dropped := relabelled.LabelMeant(c.label, c.version)
		if now := relabelled.LabelNow(c.label, c.version); now != c.now || meant != c.meant || dropped != (c.label == "x") {
			t.Errorf("%+v: got %s and %s, dropped %t", c, now, meant, dropped)
		}
	}
	for version, want := range map[int]string{1: "map[a:b b:a e:c]", 2: "map[e:c]", 3: "map[e:d]", 4: "map[]"} {
		if got := fmt.Sprint(relabelled.RenamedSince(version)); got != want {
			t.Errorf("renamed since %d: %s, want %s", version, got, want)
		}
	}
}
