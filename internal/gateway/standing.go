package gateway

import (
	"context"
	"slices"

	"qis/catalog"
	"qis/graph/project"
	"qis/internal/access"
	"qis/internal/store"
	"qis/versioning"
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
func (g *Gateway) Grade(ctx context.Context, r Reading) (versioning.Grade, []string) {
	d := gradeStanding(g.generationOf(ctx).whole().schema, Standing{Reading: r})
	if caller, err := g.caller(ctx); len(d.reasons) > 0 && (err != nil || !access.Curates(caller.Role)) {
		return d.grade, []string{"a source has changed what it reads"} // the reasons may name what the role does not see
	}
	return d.grade, d.reasons
}

func gradeStanding(schema *project.Schema, standing Standing) dependent {
	d := dependent{kind: ContinualDependent, name: standing.Name, author: standing.Owner}
	bound, err := standing.bind(schema)
	whole := &versioning.Report{}
	if err == nil {
		trees, invalid := bound.lower(schema)
		for i := 0; i < len(trees) && invalid == nil; i++ {
			_, report := repair(schema.Catalog, trees[i].Root, trees[i].Slots)
			whole.Uses, whole.Errors = append(whole.Uses, report.Uses...), append(whole.Errors, report.Errors...)
			whole.Notices, whole.Repairs = append(whole.Notices, report.Notices...), append(whole.Repairs, report.Repairs...)
		}
		err = invalid
	}
	if err != nil {
		d.grade, d.reasons, d.invalid = versioning.Broken, []string{err.Message}, true
		return d
	}
	d.uses = whole.Uses
	d.grade, d.reasons = whole.Grade()
	return d
}

// continualDependents grades the continual queries against any catalog version.
func (g *Gateway) continualDependents(c *catalog.Catalog) (graded []dependent) {
	standing := g.tried
	if g.config.Store != nil {
		var err error
		if standing, err = ListStanding(g.life, g.config.Store); err != nil {
			g.config.Log.Error("continual queries cannot be graded", "error", err)
		}
	}
	if len(standing) == 0 {
		return nil
	}
	var schema *project.Schema
	if gen := g.current.Load(); gen != nil && gen.catalog == c && gen.schema != nil {
		schema = gen.schema
	} else {
		schema = g.project(c, examineQueries(c))
	}
	for _, s := range standing {
		graded = append(graded, gradeStanding(schema, s))
	}
	return graded
}

// namesAffectedBy names the dependents that use what a delta changed.
func namesAffectedBy(graded []dependent, delta versioning.Delta) []string {
	element, names := delta.Column, []string{}
	if element == 0 && !retiresRelation(delta) {
		element = delta.Table
	}
	for _, d := range graded {
		// What was added cannot have been missed by those who use it now.
		if delta.Kind != versioning.Added && slices.ContainsFunc(d.uses, func(use versioning.Use) bool { return slices.Contains(elementsBehind(use), element) }) {
			names = append(names, d.name)
		}
	}
	return names
}
