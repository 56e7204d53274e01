package sourcetest

import (
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
)

// extremes is a table with a column of each kind that the source has. Its rows hold the least samples, the greatest, and nulls.
func extremes(source Source) Table {
	table := Table{Name: "extremes", Rows: make([][]string, 3)}
	for _, kind := range catalog.Kinds() {
		if slices.Contains(source.Lacks, kind) {
			continue
		}
		held := slices.DeleteFunc(slices.Clone(samples[kind]), func(value string) bool { return slices.Contains(source.CannotHold, value) })
		table.Columns = append(table.Columns, Column{"a_" + strings.ToLower(kind.String()), kind})
		for i, value := range []string{held[0], held[len(held)-1], Null} {
			table.Rows[i] = append(table.Rows[i], value)
		}
	}
	return table
}

// neverFailing lists the calls of op, on one or two operands, that the table of operators says cannot fail.
func neverFailing(op query.Op, firsts, seconds []query.Expr) (calls []*query.Call) {
	for _, kind := range catalog.Kinds() {
		for _, first := range firsts {
			calls = append(calls, query.Apply(op, kind.Type(), first))
			for _, second := range seconds {
				calls = append(calls, query.Apply(op, kind.Type(), first, second))
			}
		}
	}
	return slices.DeleteFunc(calls, func(call *query.Call) bool { return !call.WellTyped() || call.Risk() > query.NeverFails })
}

// The planner lets a source compute these calls on hidden rows, where a failure would tell of the row.
func testOperatorsThatNeverFail(t *testing.T, source Source) {
	c := source.capture(t, extremes(source))
	left, _ := c.Scan("extremes")
	right, _ := c.Scan("extremes")
	firsts := query.AsExprs(query.Outputs(left))
	seconds := append(query.AsExprs(query.Outputs(right)), integer(2), query.Literal(catalog.Decimal.Type(), "1.5"))
	pairs := &query.Join{Left: left, Right: right, On: query.Bool(true)}
	ran := 0
	for op, operator := range query.Operators() {
		if operator.Place == query.OwnSource {
			continue // only the planner knows which columns it suits
		}
		taken := &query.Project{Input: pairs}
		var results []query.Ref
		for _, call := range neverFailing(op, firsts, seconds) {
			column := query.Computed{Ref: c.New(call.Of), Expr: call}
			if _, err := c.Compile(&query.Project{Input: pairs, Columns: []query.Computed{column}}, column.Ref); err == nil {
				taken.Columns = append(taken.Columns, column)
				results = append(results, column.Ref)
			}
		}
		if results == nil {
			continue
		}
		ran++
		if _, err := c.Rows(taken, results); err != nil {
			t.Errorf("%s is marked as unable to fail, and fails: %v", op, err)
		}
	}
	if ran == 0 && source.Complete {
		t.Error("the source took no operator")
	}
}
