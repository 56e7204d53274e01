package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

// storedQuery is a stored query as one catalog version finds it.
type storedQuery struct {
	*catalog.Query
	// signature and report are nil, and err is set, where the text does not bind.
	signature *schema.Stored
	report    *repair.Report
	err       error
}

func (gen *generation) query(name string) *storedQuery {
	if i := slices.IndexFunc(gen.queries, func(q *storedQuery) bool { return q.Name == name }); i >= 0 {
		return gen.queries[i]
	}
	return nil
}

// grade says how the query would fare if it were run now, and why.
func (q *storedQuery) grade() (repair.Grade, []string) {
	if q.err != nil {
		return repair.Broken, []string{q.err.Error()}
	}
	return q.report.Grade()
}

func examineQueries(c *catalog.Catalog) []*storedQuery {
	queries := make([]*storedQuery, len(c.Queries))
	for i, definition := range c.Queries {
		queries[i] = examine(c, definition)
	}
	return queries
}

// examine binds and repairs a query, for its signature and its grade.
func examine(c *catalog.Catalog, definition *catalog.Query) *storedQuery {
	slots := &query.Slots{}
	statement, err := lower.Bind(c, definition, slots)
	if err != nil {
		return &storedQuery{Query: definition, err: err}
	}
	row := &query.Object{}
	for _, column := range statement.Columns {
		row.Fields = append(row.Fields, query.Field{Value: column.Ref})
	}
	_, report := assess(c, &query.Object{Fields: []query.Field{{Nest: &query.Nest{From: statement.Root, Object: row}}}}, slots)

	signature := &schema.Stored{Query: definition, Columns: storedColumns(c.Whole(), statement.Columns)}
	if len(report.Errors) > 0 {
		signature.Deprecation = "The query is obsolete: " + report.Errors[0].Cause.Error() + "."
	}
	for _, parameter := range statement.Params {
		if !catalog.Legal(parameter.Name) {
			return &storedQuery{Query: definition, err: fmt.Errorf("parameter :%s needs a name of ASCII letters, digits and _", parameter.Name)}
		}
		signature.Arguments = append(signature.Arguments,
			schema.StoredArgument{Name: parameter.Name, Type: parameter.Type, IsSet: parameter.IsSet, Spec: parameter.Spec})
	}
	return &storedQuery{Query: definition, signature: signature, report: report}
}

func storedColumns(c *catalog.Catalog, outputs []sqltext.Output) []schema.StoredColumn {
	columns := make([]schema.StoredColumn, len(outputs))
	// Older columns choose their names first, so that one which `*` gains later cannot take another's.
	order, added := make([]int, len(outputs)), make([]int, len(outputs))
	for i, output := range outputs {
		order[i], columns[i] = i, schema.StoredColumn{Type: output.Ref.Of, NonNull: output.NonNull}
		if source, table := c.Table(output.Table); table != nil {
			column := table.ColumnByID(output.Column)
			added[i], columns[i].Description = column.Added, schema.ColumnDescription(column, column.Name)
			// A rename is the business of the query's author, not of its clients.
			lost := column.Status == catalog.Removed || column.Status == catalog.Restored && column.InputLost
			if lost || column.Superseded() || column.Deprecation != "" || output.Ref.Of != column.Current().Type {
				columns[i].Deprecation = schema.ColumnDeprecation(source, table, column, output.Ref.Of)
			}
		}
		if added[i] *= 2; !catalog.Legal(output.Name) {
			added[i]++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(added[a], added[b]) })
	for _, i := range order {
		columns[i].Name = catalog.FreeName(outputs[i].Name, outputs[i].Name, func(name string) bool {
			return slices.ContainsFunc(columns, func(column schema.StoredColumn) bool { return column.Name == name })
		})
	}
	return columns
}

// assess shows what a tree uses, and how it fares. Only access.Policy.Authorize gives one that can be run.
func assess(c *catalog.Catalog, root *query.Object, slots *query.Slots) (*query.Object, *repair.Report) {
	return sqltext.Repair(c, root, slots, nil)
}

// declareQueries makes the catalog's declared queries those of the configuration.
func (d *declaration) declareQueries(draft *versioning.Draft) error {
	before := draft.Catalog()
	for _, old := range before.Queries {
		if old.Declared && !slices.ContainsFunc(d.Queries, func(q Query) bool { return q.Name == old.Name }) {
			draft.DeleteQuery(old.Name)
		}
	}
	var errs []error
	for _, declared := range d.Queries {
		definition, old := declared.Query, before.Query(declared.Name)
		definition.Declared, definition.Baseline = true, 0
		if old != nil && old.SQL == definition.SQL && maps.Equal(old.Params, definition.Params) {
			definition.Baseline = old.Baseline
		}
		if err := draft.PutQuery(definition); err != nil {
			errs = append(errs, d.placed(declared.Name, err))
		}
	}
	return errors.Join(append(errs, d.declareViews(draft), d.bindWaitingQueries(draft))...)
}

// bindWaitingQueries gives a baseline to each query that binds for the first time. A query goes on
// waiting, with no error, for a source or table that has never been readable.
func (d *declaration) bindWaitingQueries(draft *versioning.Draft) error {
	var errs []error
	c := draft.Catalog()
	unreadable := slices.ContainsFunc(c.Sources, func(s *catalog.Source) bool { return !s.Detached && len(s.Unreadable) > 0 })
	for _, waiting := range c.Queries {
		if waiting.Baseline != 0 {
			continue
		}
		definition := *waiting
		err := d.gateway.vet(c, &definition)
		if err == nil {
			definition.Baseline = draft.Version()
			err = draft.PutQuery(definition)
		}
		if unbound, ok := errors.AsType[*sqltext.Error](err); ok && (unreadable || slices.Contains(d.sourceNames(), unbound.UnknownSource)) {
			d.Log.Warn("a stored query waits for a source", "query", definition.Name, "error", err)
		} else if err != nil {
			errs = append(errs, d.placed(definition.Name, err))
		}
	}
	return errors.Join(errs...)
}

// vet finds what is wrong with a new definition: in its text, or in the defaults of its parameters.
func (g *Gateway) vet(c *catalog.Catalog, definition *catalog.Query) error {
	stored := examine(c, definition)
	if stored.err != nil {
		return stored.err
	}
	scalars := schema.Build(g.static, &catalog.Catalog{}, nil)
	for _, parameter := range lower.Parameters(stored.signature) {
		var err *gqlerror.Error
		if parameter.DefaultValue != nil {
			err = lower.CheckDefault(scalars.Schema, parameter)
		}
		if err != nil {
			return fmt.Errorf("the default of :%s: %s", parameter.Variable, err.Message)
		}
	}
	return nil
}

func (d *declaration) placed(name string, err error) error {
	for _, declared := range d.Queries {
		if declared.Name == name && declared.Place != "" {
			return fmt.Errorf("%s: query %s: %w", declared.Place, name, err)
		}
	}
	return fmt.Errorf("query %s: %w", name, err)
}
