package gateway

import (
	"context"

	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/internal/store"
	"qis/versioning/repair"
)

// Standing is what the gateway knows of a continual query, so as to grade it as it does a stored one.
type Standing struct {
	Reading
	Name  string `json:"name"`
	Owner string `json:"owner"`
}

// StandingRecords are kept by whoever runs the continual queries.
func StandingRecords(s *store.Store) store.Records[Standing] {
	return store.RecordsOf[Standing](s, "standing query")
}

// ListStanding gives the continual queries that have not ended.
func ListStanding(ctx context.Context, s *store.Store) (standing []Standing, _ error) {
	records, err := StandingRecords(s).List(ctx)
	for _, record := range records {
		standing = append(standing, record.Value)
	}
	return standing, err
}

// Grade says how a reading would fare if it were run now, and why.
func (g *Gateway) Grade(ctx context.Context, r Reading) (repair.Grade, []string) {
	d := gradeStanding(g.generationOf(ctx).whole().schema, Standing{Reading: r})
	if caller, err := g.caller(ctx); len(d.Reasons) > 0 && (err != nil || !access.Curates(caller.Role)) {
		return d.Grade, []string{"a source has changed what it reads"} // the reasons may name what the role does not see
	}
	return d.Grade, d.Reasons
}

func gradeStanding(schema *schema.Schema, standing Standing) *Dependent {
	d := &Dependent{Kind: ContinualDependent, Name: standing.Name, author: standing.Owner, text: standing.GraphQL + string(standing.Variables)}
	bound, err := standing.bind(schema)
	whole := &repair.Report{}
	if err == nil {
		trees, invalid := bound.lower(schema)
		for i := 0; i < len(trees) && invalid == nil; i++ {
			_, report := assess(schema.Catalog, trees[i].Root, trees[i].Slots)
			whole.Uses, whole.Errors = append(whole.Uses, report.Uses...), append(whole.Errors, report.Errors...)
			whole.Notices, whole.Repairs = append(whole.Notices, report.Notices...), append(whole.Repairs, report.Repairs...)
		}
		err = invalid
	}
	if err != nil {
		d.Grade, d.Reasons, d.invalid = repair.Broken, []string{err.Message}, true
		return d
	}
	d.uses = whole.Uses
	d.Grade, d.Reasons = whole.Grade()
	return d
}

func (inv inventory) continualDependents() (graded []*Dependent) {
	for _, standing := range inv.saved.standing {
		graded = append(graded, gradeStanding(inv.schema(), standing))
	}
	return graded
}

// boardDependents grades each board as the worst of the continual queries that it shows.
func boardDependents(boards []Board, continual []*Dependent) (graded []*Dependent) {
	for _, board := range boards {
		d := &Dependent{Kind: BoardDependent, Name: board.ID, Grade: repair.OK, author: board.Owner}
		for _, shown := range continual {
			owner, shows := board.Queries[shown.Name]
			if shows && (owner == "" || owner == shown.author) {
				d.restOn(shown)
				d.invalid = d.invalid || shown.invalid
			}
		}
		graded = append(graded, d)
	}
	return graded
}
