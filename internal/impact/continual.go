package impact

import (
	"strings"

	"qis/internal/engine/schema"
	"qis/versioning/repair"
)

// Continual is what grading needs of a continual query. Its tags are a stored format.
type Continual struct {
	Reading
	Name  string `json:"name"`
	Owner string `json:"owner"`
}

// Grade says how the query would fare if it were run on a schema.
func (q Continual) Grade(api *schema.Schema) *Dependent {
	d := &Dependent{Kind: ContinualDependent, Name: q.Name, author: q.Owner, text: q.GraphQL + string(q.Variables)}
	bound, err := q.Bind(api)
	if err != nil {
		d.Grade = repair.Broken
		d.Reasons = []string{err.Error()}
		d.invalid = true
		return d
	}
	whole := &repair.Report{}
	for _, tree := range bound.Trees {
		_, report := Assess(api.Catalog, tree.Root, tree.Slots)
		include(whole, report)
		assessServices(api.Catalog, tree, whole)
	}
	d.Uses = whole.Uses
	d.Grade, d.Reasons = whole.Grade()
	return d
}

func (inv Inventory) continualDependents() (graded []*Dependent) {
	for _, q := range inv.Saved.Continual {
		graded = append(graded, q.Grade(inv.Schema()))
	}
	return graded
}

// boardDependents grades each board as the worst of the continual queries that it shows.
func boardDependents(boards []Board, continual []*Dependent) (graded []*Dependent) {
	for _, board := range boards {
		d := &Dependent{Kind: BoardDependent, Name: board.ID, Grade: repair.OK, author: board.Owner}
		for _, shown := range continual {
			if board.shows(shown) {
				d.restOn(shown)
				d.invalid = d.invalid || shown.invalid
			}
		}
		graded = append(graded, d)
	}
	return graded
}

// shows reports whether a board has a panel of a continual query. On either side, a name may have @ and the owner after it.
func (b Board) shows(continual *Dependent) bool {
	name, _, _ := strings.Cut(continual.Name, "@")
	_, byFullName := b.Queries[name+"@"+continual.author]
	owner, byName := b.Queries[name]
	return byFullName || byName && (owner == "" || owner == continual.author)
}
