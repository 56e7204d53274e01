package continual

import (
	"context"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/internal/service/sheet"
	"qis/internal/store"
	"qis/query"
	"qis/query/scalar"
	"qis/versioning/repair"
)

// bind is a reading as the caller's view finds it. It asks no source.
func bind(ctx context.Context, g *gateway.Gateway, r impact.Reading) (*generation.View, *impact.BoundReading, error) {
	view, denied := g.ViewFor(ctx)
	if denied != nil {
		return nil, nil, denied
	}
	bound, err := r.Bind(view.Schema)
	return view, bound, err
}

// layouts says which tables a reading gives its caller, or why it cannot be run.
func (s *Service) layouts(ctx context.Context, r impact.Reading) ([]sheet.Layout, error) {
	view, bound, err := bind(ctx, s.config.Gateway, r)
	if view != nil && r.GraphQL != "" {
		if refused := view.Persisted.Admit(r.GraphQL, nil); refused != nil {
			return nil, refused
		}
	}
	if err != nil {
		return nil, err
	}
	layouts := layoutsOf(view.Schema, bound)
	lost := lostInServices(view.Schema, bound.Fields, nil)
	for _, report := range authorize(view, bound) {
		lost = append(lost, report.LostFields...)
	}
	for i := range layouts {
		for _, field := range lost {
			layouts[i].MarkLost(field)
		}
	}
	return layouts, nil
}

// execute runs a reading, and says which tables its data makes if it has no errors.
func (s *Service) execute(ctx context.Context, r impact.Reading, options gateway.Options) (*gateway.Response, []sheet.Layout, error) {
	values, err := r.Values()
	if err != nil {
		return &gateway.Response{}, nil, err
	}
	options.ReadOnly = true
	var response *gateway.Response
	if r.Stored != "" {
		response = s.config.Gateway.RunOperation(ctx, r.Stored, values, options)
	} else {
		response = s.config.Gateway.Execute(ctx, gateway.Request{Query: r.GraphQL, Variables: values, Options: options})
	}
	if len(response.Errors) > 0 {
		return response, nil, nil
	}
	layouts, err := s.layouts(ctx, r)
	if err == nil && response.Columns != nil {
		// A change since the run must not give its rows other columns.
		now := layouts[0]
		layouts[0].Columns = nil
		for _, column := range response.Columns {
			layouts[0].Add(column.Name, column.Type, column.Name).Lost = now.IsLost(column.Name)
		}
	}
	return response, layouts, err
}

// CheckConcepts gives the error that a reading's tests of concepts would meet now.
func CheckConcepts(ctx context.Context, g *gateway.Gateway, r impact.Reading) error {
	view, bound, err := bind(ctx, g, r)
	if err != nil {
		return err
	}
	for _, report := range authorize(view, bound) {
		if len(report.Errors) > 0 {
			continue // the run reports those, and a denied test must tell nothing
		}
		view.GiveMeanings(report.Mapped)
		for _, test := range report.Mapped {
			if id := givenValue(test.Concept, bound.Args); id != nil && test.Values != nil {
				if _, err := test.Values(string(id)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// givenValue is that of a literal or an argument, and nil for anything computed.
func givenValue(e query.Expr, args []query.Arg) scalar.Value {
	switch e := e.(type) {
	case *query.Const:
		return e.Value
	case query.Param:
		if e.Index < len(args) {
			return args[e.Index].Value
		}
	}
	return nil
}

// authorize gives the report of each tree of a reading.
func authorize(view *generation.View, bound *impact.BoundReading) (reports []*repair.Report) {
	for _, tree := range bound.Trees {
		reports = append(reports, view.Policy.Authorize(tree.Root, tree.Slots, len(bound.Args)+len(tree.StaticNames)).Report())
		for _, rows := range tree.LinkedRows {
			reports = append(reports, view.Policy.Authorize(rows.Root, rows.Slots, len(bound.Args)+rows.KeySets).Report())
		}
	}
	return reports
}

// grade says how a reading would fare if it were run now, and why.
func (s *Service) grade(ctx context.Context, r impact.Reading) (repair.Grade, []string) {
	d := impact.Continual{Reading: r}.Grade(s.config.Gateway.Generation(ctx).Admin.Schema)
	if len(d.Reasons) > 0 && !access.Curates(access.CallerOf(ctx).Role) {
		return d.Grade, []string{"a source has changed what it reads"} // the reasons may name what the role does not see
	}
	return d.Grade, d.Reasons
}

// dependentRecords hold, for each query that has not ended, what grading needs of it.
func dependentRecords(s *store.Store) store.Records[impact.Continual] {
	return store.RecordsOf[impact.Continual](s, "standing query")
}

// Dependents lists the continual queries that have not ended.
func Dependents(ctx context.Context, s *store.Store) (queries []impact.Continual, _ error) {
	records, err := dependentRecords(s).List(ctx)
	for _, record := range records {
		queries = append(queries, record.Value)
	}
	return queries, err
}
