package resolvers

import (
	"context"

	"qis/graph"
	"qis/internal/engine/sqltext"
	"qis/internal/service/curator/model"
)

func (r overview) Design(_ context.Context, _ *model.Qis, sql string) (*graph.QisDesign, error) {
	design, obstacle := sqltext.ReadDesign(sql)
	if design == nil {
		return &graph.QisDesign{Obstacle: new(obstacle.Error())}, nil
	}
	return &graph.QisDesign{Selects: each(design.Selects, designSelectOf), Order: each(design.Order, designOrderOf), Limit: design.Limit}, nil
}

func designOrderOf(order sqltext.DesignOrder) *graph.QisDesignOrder {
	return &graph.QisDesignOrder{Output: order.Output, Table: order.Table, Name: order.Name, Descending: order.Descending}
}

func designSelectOf(s sqltext.DesignSelect) *graph.QisDesignSelect {
	shown := &graph.QisDesignSelect{
		Combine: optional(string(s.Combine)), Distinct: s.Distinct,
		Tables: each(s.Tables, designTableOf), Columns: each(s.Columns, designColumnOf),
		Where: each(s.Clauses, designClauseOf), GroupBy: each(s.GroupBy, designOrderOf), Having: each(s.Having, designClauseOf),
	}
	if s.All {
		*shown.Combine += " ALL"
	}
	return shown
}

func designTableOf(table sqltext.OutlineTable) *graph.QisDesignTable {
	return &graph.QisDesignTable{
		Path: table.Path, Alias: table.Alias, Join: optional(table.Join),
		On: each(table.On, func(pair [2]sqltext.OutlineColumn) *graph.QisDesignPair {
			return &graph.QisDesignPair{Earlier: designColumnOf(pair[0]), Column: pair[1].Name, Cast: pair[1].AsText}
		}),
	}
}

func designColumnOf(column sqltext.OutlineColumn) *graph.QisDesignColumn {
	return &graph.QisDesignColumn{
		Table: column.Table, Name: column.Name, As: optional(column.As),
		Formula: optional(column.Formula), Total: optional(column.Total), Period: optional(column.Period),
	}
}

func designClauseOf(clause []sqltext.DesignTest) []*graph.QisDesignTest {
	return each(clause, designTestOf)
}

func designTestOf(test sqltext.DesignTest) *graph.QisDesignTest {
	return &graph.QisDesignTest{
		Column: designColumnOf(test.Column), Operator: string(test.Op), Negated: test.Negated,
		Parameter: optional(test.Parameter), Value: test.Value,
	}
}
