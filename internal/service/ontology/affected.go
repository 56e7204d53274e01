package ontology

import (
	"slices"

	"qis/catalog"
	"qis/internal/service/ontology/thesaurus"
)

// Change is what a release did to a concept.
type Change string

// The changes, from the gravest. A mapping is reported under the first that applies.
const (
	Removed    Change = "REMOVED"
	Merged     Change = "MERGED"
	Obsoleted  Change = "OBSOLETED"
	Moved      Change = "MOVED"
	Relabelled Change = "RELABELLED"
)

// Affected is a mapping whose concept a release changed.
type Affected struct {
	Statement
	// Label is the concept's before the release.
	Label        string   `json:"label"`
	Change       Change   `json:"change"`
	Replacements []string `json:"replacements,omitempty"`
	Consider     []string `json:"consider,omitempty"`
}

// affected lists the mappings whose concepts were otherwise in an earlier thesaurus.
func (st *state) affected(c *catalog.Catalog, before *thesaurus.Thesaurus) (all []Affected) {
	changes := map[string]Affected{}
	for _, b := range st.boundTo(c).all {
		affected, known := changes[b.Concept]
		if !known {
			affected = changeOf(b.Concept, before, st.thesaurus)
			changes[b.Concept] = affected
		}
		if affected.Change != "" {
			affected.Statement = Statement{b.elementNow(), b.Value, b.Concept}
			all = append(all, affected)
		}
	}
	return all
}

func changeOf(id string, before, after *thesaurus.Thesaurus) Affected {
	// A mapping to an obsolete concept stands for its replacement, so it is that one's fate that counts.
	was, _ := before.Find(before.Current(id))
	if was == nil {
		return Affected{}
	}
	affected := Affected{Label: was.Label}
	now, _ := after.Find(was.ID)
	if still, _ := after.Find(id); still == nil {
		affected.Change = Removed
		if now != nil {
			affected.Replacements = []string{after.Current(now.ID)}
		}
		return affected
	}
	switch {
	case now == nil:
		affected.Change = Removed
	case now.ID != was.ID:
		affected.Change, affected.Replacements = Merged, []string{after.Current(now.ID)}
	case now.Obsolete && (!was.Obsolete || !slices.Equal(now.ReplacedBy, was.ReplacedBy)):
		affected.Change, affected.Consider = Obsoleted, now.Consider
		for _, replacement := range now.ReplacedBy {
			affected.Replacements = append(affected.Replacements, after.Current(replacement))
		}
	case !slices.Equal(sorted(before.Ancestors(was.ID)), sorted(after.Ancestors(now.ID))):
		affected.Change = Moved
	case now.Label != was.Label:
		affected.Change = Relabelled
	}
	return affected
}

func sorted(ids []string) []string { return slices.Sorted(slices.Values(ids)) }
