package ontology

import (
	"context"
	"fmt"
	"strconv"

	"qis/query"
)

// ValueCount is a value, and the number of rows that have it.
type ValueCount struct {
	Value string
	Count int
}

// Unmapped lists up to limit values of a column that have no mapping, commonest first.
func (v *View) Unmapped(ctx context.Context, column string, limit int) (unmapped []*ValueCount, _ error) {
	e, err := v.subjectOf(column, nil)
	switch {
	case err != nil:
		return nil, err
	case e.column == nil || !query.Mappable(e.column.Current().Type):
		return nil, query.BadInput("%s is not a column whose values can be mapped", e.written())
	case limit < 0:
		return nil, query.BadInput("limit cannot be negative")
	}
	mapped := map[string]bool{}
	for _, m := range v.values[e.place()] {
		mapped[m.key] = true
	}
	rows, err := v.ask(ctx, fmt.Sprintf("SELECT %s AS v, count(*) AS n FROM %s t WHERE %[1]s IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT %[3]d",
		e.columnSQL(), e.tableSQL(), limit+len(mapped)), nil)
	for _, row := range rows {
		if !mapped[e.key(row[0])] && len(unmapped) < limit {
			count, _ := strconv.Atoi(row[1])
			unmapped = append(unmapped, &ValueCount{row[0], count})
		}
	}
	return unmapped, err
}
