package lower

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// groups is a grouping by some columns of a table.
type groups struct {
	grouping
	// keys has what stands for each of those columns in a group: its value, or the start of its period.
	keys map[query.Ref]query.Ref
}

func (r *rows) groups(s *selected) *query.Nest {
	g := r.grouped(s)
	object := r.object(s, func(child *selected, field *query.Field) {
		if child.Name == schema.AggregateField {
			field.Object = g.figures(child)
			return
		}
		field.Object = r.object(child, func(key *selected, field *query.Field) {
			column, _ := r.named(key.Name)
			field.Value = g.key(key.Name, key.Position)
			field.Element = query.ElementName(r.table.Name, column.Name)
		})
	})
	tree := query.Where(g.Aggregate, g.having(r.argument(s, "having")))
	order := r.thenBy(g.orderBy(r.argument(s, "order_by")), g.Keys)
	return &query.Nest{From: limited(sorted(tree, order), r.argument(s, "limit").expr, r.argument(s, "offset").expr, nil), Object: object}
}

// grouped lowers `by` and `buckets`. A column that is in both is grouped by its period.
func (r *rows) grouped(s *selected) groups {
	periods := &query.Project{Input: r.filtered(s)}
	g := groups{grouping{&query.Aggregate{Input: periods.Input}, r}, map[query.Ref]query.Ref{}}
	columns := r.listed(r.argument(s, "by"))
	buckets := r.argument(s, "buckets")
	for i, name := range buckets.names {
		if period := buckets.items[i]; period.present() {
			_, column := r.named(name)
			columns = query.AddRefs(columns, column)
			g.keys[column] = r.define(periods, periodOf(column, period, r.argument(s, "time_zone")))
			g.Input = periods
		}
	}
	for _, column := range columns {
		if _, isBucket := g.keys[column]; !isBucket {
			g.keys[column] = column
		}
		g.Keys = append(g.Keys, g.keys[column])
	}
	if len(columns) == 0 {
		r.fail(refuse(s.Position, "`by` needs at least one column"))
	}
	return g
}

func periodOf(moment query.Ref, period, zone input) query.Expr {
	text := catalog.String.Type()
	start := query.Apply(query.OpTruncate, moment.Of, query.Literal(text, strings.ToLower(period.word)), moment)
	if zone.present() && moment.Of.Is(catalog.DateTime) {
		start.Args = append(start.Args, query.Apply(query.OpValidZone, text, zone.expr))
	}
	return start
}

func (g groups) key(name string, at *ast.Position) query.Ref {
	_, column := g.rows.named(name)
	key, found := g.keys[column]
	if !found {
		g.rows.fail(refuse(at, "%s is not among the columns in `by`", name))
		return column
	}
	return key
}

func (g groups) having(condition input) query.Expr {
	return g.rows.boolean(condition, func(function string, operand input) query.Expr {
		if function == schema.CountField {
			return g.rows.comparisons(function, g.call(query.Count, nil), operand)
		}
		return g.test(function, operand)
	})
}

func (g groups) orderBy(terms input) (keys []query.SortKey) {
	for _, term := range terms.items {
		for function, operand := range g.rows.sortTerms(term) {
			if function != schema.KeyField {
				keys = append(keys, g.order(function, operand)...)
				continue
			}
			for name, direction := range g.rows.sortTerms(operand) {
				keys = append(keys, sortKey(g.key(name, direction.at), direction))
			}
		}
	}
	return keys
}
