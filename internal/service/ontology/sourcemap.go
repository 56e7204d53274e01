package ontology

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"qis/internal/engine/sqltext"
	"qis/internal/gateway"
	"qis/internal/panics"
	"qis/query"
)

// tablesAtOnce bounds the tables that one request reads together.
const tablesAtOnce = 8

// Place is a table that holds a concept.
type Place struct {
	Source, Table string
	Mappings      []*Mapping

	view    *View
	concept string
	table   element
	// all says that the table itself is mapped. Otherwise a row holds the concept if it has any value
	// in a column of filled, or a mapped one in a column of valued.
	all            bool
	filled, valued []element
}

// SourceMap lists the tables that hold a concept or any below it.
func (v *View) SourceMap(ctx context.Context, concept string) (places []*Place, _ error) {
	current := v.thesaurus.Current(concept)
	byTable := map[place]*Place{}
	for _, m := range v.mappings(ctx, where(v.under(current), (*binding).inForce)) {
		e := v.locate(m.binding.place)
		p := byTable[m.binding.ofTable()]
		if p == nil {
			p = &Place{Source: m.Source, Table: e.written().ofTable().String(), view: v, concept: current, table: element{e.source, e.table, nil}}
			byTable[m.binding.ofTable()] = p
			places = append(places, p)
		}
		p.Mappings = append(p.Mappings, m)
		switch {
		case e.column == nil:
			p.all = true
		case !m.binding.ofValue:
			p.filled = append(p.filled, e)
		case !slices.Contains(p.valued, e):
			p.valued = append(p.valued, e)
		}
	}
	if term, _ := v.thesaurus.Find(concept); term == nil && len(places) == 0 {
		return nil, v.unknown(concept)
	}
	v.declareLost(ctx, current, byTable)
	return places, nil
}

// conditions are those of which a row must meet one, or none if every row holds the concept.
func (p *Place) conditions(filled, valued func(element) string) (conditions []string) {
	if p.all {
		return nil
	}
	for _, e := range slices.Compact(slices.Clone(p.filled)) {
		conditions = append(conditions, filled(e))
	}
	for _, e := range p.valued {
		if !slices.Contains(p.filled, e) {
			conditions = append(conditions, valued(e))
		}
	}
	return conditions
}

// Query is GraphQL that fetches the rows.
func (p *Place) Query() string {
	concept, _ := json.Marshal(p.concept) // a JSON string is a GraphQL string
	conditions := p.conditions(
		func(e element) string { return fmt.Sprintf("{%s: {_is_null: false}}", e.column.Current().Name) },
		func(e element) string { return fmt.Sprintf("{%s: {_concept: %s}}", e.column.Current().Name, concept) })
	var arguments string
	if len(conditions) == 1 {
		arguments = "(where: " + conditions[0] + ")"
	} else if len(conditions) > 1 {
		arguments = "(where: {_or: [" + strings.Join(conditions, ", ") + "]})"
	}
	var fields []string
	for _, column := range p.table.columns() {
		fields = append(fields, column.Current().Name)
	}
	return fmt.Sprintf("{ %s%s { %s } }", p.table.table.Published, arguments, strings.Join(fields, " "))
}

// from is SQL for the rows, with its variables.
func (p *Place) from() (sql string, variables map[string]any) {
	conditions := p.conditions(func(e element) string { return e.columnSQL() + " IS NOT NULL" }, func(e element) string {
		variables = map[string]any{"concept": gateway.Text{p.concept}}
		return "has_concept(" + e.columnSQL() + ", :concept)"
	})
	return fmt.Sprintf(" FROM %s t WHERE %s", p.table.tableSQL(), cmp.Or(strings.Join(conditions, " OR "), "TRUE")), variables
}

// Count asks the source for the number of rows.
func (p *Place) Count(ctx context.Context) (*int, error) {
	from, variables := p.from()
	return p.view.count(ctx, from, variables)
}

func (v *View) count(ctx context.Context, from string, variables map[string]any) (*int, error) {
	rows, err := v.ask(ctx, "SELECT count(*) AS n"+from, variables)
	if err != nil {
		return nil, err
	}
	count, err := strconv.Atoi(rows[0][0])
	return &count, err
}

func (p *Place) rows(ctx context.Context, limit *int) ([][]byte, error) {
	var outputs, order []string
	for _, column := range p.table.columns() {
		e := element{p.table.source, p.table.table, column}
		outputs = append(outputs, e.columnSQL()+" AS "+sqltext.Spell(column.Current().Name))
		if slices.Contains(e.table.Def.Key, column.Def.Name) && column.Current().Type.Ordered() {
			order = append(order, e.columnSQL())
		}
	}
	from, variables := p.from()
	sql := "SELECT " + strings.Join(outputs, ", ") + from
	if len(order) > 0 {
		sql += " ORDER BY " + strings.Join(order, ", ")
	}
	if limit != nil {
		sql += fmt.Sprint(" LIMIT ", *limit)
	}
	rows, err := p.view.selectRows(ctx, sql, variables, gateway.Options{})
	return rows.Objects(), err
}

// Row is a row that holds a concept.
type Row struct {
	Source, Table string
	JSON          json.RawMessage
}

// Rows reads, from every table of the source map, the rows that hold a concept: up to limit of each, unless that is nil.
func (v *View) Rows(ctx context.Context, concept string, limit *int) (all []Row, _ error) {
	if limit != nil && *limit < 0 {
		return nil, query.BadInput("limit cannot be negative")
	}
	places, err := v.SourceMap(ctx, concept)
	if err != nil {
		return nil, err
	}
	rows, errs := make([][][]byte, len(places)), make([]error, len(places))
	var reading errgroup.Group
	reading.SetLimit(tablesAtOnce)
	for i, p := range places {
		reading.Go(func() error {
			return panics.Catch(nil, "reading the rows of a concept", func() error {
				rows[i], errs[i] = p.rows(ctx, limit)
				return nil
			})
		})
	}
	err = reading.Wait()
	for i, p := range places {
		if errs[i] != nil {
			v.leaveOut(ctx, "the rows of "+p.Table, errs[i])
		}
		for _, row := range rows[i] {
			all = append(all, Row{p.Source, p.Table, row})
		}
	}
	return all, err
}
