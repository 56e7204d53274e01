package sqltext

import (
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
)

var (
	designTotals = []string{"count", "sum", "avg", "min", "max"}
	datePeriods  = []string{"year", "quarter", "month", "week", "day"}
)

// output reads a column, its period, a total, or else a formula.
func (s *DesignSelect) output(text string, item syntax.SelectItem) OutlineColumn {
	column, isPlain := s.plainTerm(item.Expr)
	call, total := totalOf(item.Expr)
	switch {
	case isPlain:
	case total != "":
		column = OutlineColumn{Total: total, Formula: syntax.ArgumentText(text, call)}
	default:
		column = OutlineColumn{Formula: syntax.ExprText(text, item.Position)}
	}
	column.As = item.Alias
	if named, isCall := item.Expr.(*syntax.Call); isCall && column.As == "" && total != "" {
		column.As = named.Name
	}
	_, isColumn := item.Expr.(syntax.Path)
	refuseIf(item.Position, column.As == "" && !isColumn, "a computed column without a name")
	return column
}

// plainTerm reads what needs no formula: a column, its period or total, or the number of rows.
func (s *DesignSelect) plainTerm(e syntax.Expr) (term OutlineColumn, ok bool) {
	operand := e
	call, total := totalOf(e)
	period, moment := periodOf(e)
	switch {
	case total != "" && call.Star:
		return OutlineColumn{Total: total}, true
	case total != "":
		operand = call.Args[0]
	case period != "":
		operand = moment
	}
	if _, isColumn := operand.(syntax.Path); !isColumn {
		return term, false
	}
	term = s.column(operand)
	term.Total = total
	term.Period = period
	return term, true
}

// totalOf gives a plain call of an aggregate with the name of its total, which is empty for anything else.
func totalOf(e syntax.Expr) (*syntax.Call, string) {
	call, ok := e.(*syntax.Call)
	if !ok || !slices.Contains(designTotals, call.Name) {
		return nil, ""
	}
	plain := &syntax.Call{Name: call.Name, Args: call.Args, Star: call.Star, Distinct: call.Distinct}
	switch {
	case !syntax.Same(call, plain):
	case call.Star && call.Name == "count":
		return call, call.Name
	case len(call.Args) != 1:
	case !call.Distinct:
		return call, call.Name
	case call.Name == "count":
		return call, "count distinct"
	}
	return nil, ""
}

// periodOf reads CAST(date_trunc('month', moment) AS date), or for an hour the call alone. The period is empty for anything else.
func periodOf(e syntax.Expr) (period string, moment syntax.Expr) {
	truncated := castOperand(e, catalog.Date)
	periods := datePeriods
	if truncated == nil {
		truncated = e
		periods = []string{"hour"}
	}
	args := argumentsOf(truncated, "date_trunc", 2)
	unit, ok := args[0].(*syntax.Literal)
	if !ok || !slices.Contains(periods, strings.ToLower(unit.Text)) {
		return "", nil
	}
	return strings.ToLower(unit.Text), args[1]
}

// placeOf is that of the output which has an expression, or -1.
func (s *DesignSelect) placeOf(e syntax.Expr) int {
	return slices.IndexFunc(s.items, func(item syntax.SelectItem) bool { return syntax.Same(item.Expr, e) })
}

// total reads what HAVING tests: the total of a column, or any expression that is also an output.
func (s *DesignSelect) total(e syntax.Expr) OutlineColumn {
	if term, isPlain := s.plainTerm(e); isPlain {
		refuseIf(e.Pos(), term.Total == "", "a condition in HAVING that tests no total")
		return term
	}
	place := s.placeOf(e)
	refuseIf(e.Pos(), place < 0, "a condition on an expression that is not shown")
	term := s.Columns[place]
	term.As = ""
	return term
}

// key reads an item of GROUP BY or ORDER BY.
func (s *DesignSelect) key(item syntax.ClauseItem) DesignOrder {
	place := s.placeOf(item.Expr)
	switch e := item.Expr.(type) {
	case syntax.Path:
		key := DesignOrder{Name: e.Last().Text}
		if len(e) > 1 {
			key.Table = new(s.column(e).Table)
		}
		return key
	case *syntax.Literal:
		number, _ := strconv.Atoi(e.Text) // 0 is the number of no output
		refuseIf(item.Position, e.Kind != syntax.NumberLiteral || number > len(s.items), "a key that is no column")
		place = number - 1
	}
	refuseIf(item.Position, place < 0, "grouping or sorting by an expression that is not shown")
	return DesignOrder{Output: &place}
}
