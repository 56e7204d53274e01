package sqlgen

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// comparisonOf is how the operands of a call compare, or its nth key if it tests membership. It is nil for plain text.
func comparisonOf(call *query.Call, n int, operands []Term, filters bool) *query.Comparison {
	if len(call.As) > 0 && (call.As[n].Enum == "" || call.Op.Operator().Compares == query.Ordering) {
		return &call.As[n]
	}
	// Labels are equal just where their texts are. Where a condition filters, the index can find them as labels.
	if !filters || call.Op != query.OpEq && call.Op != query.OpIn {
		return nil
	}
	var enum *catalog.ColumnDef
	for i, operand := range operands {
		switch {
		case isBound(call.Args[n+i]):
		case operand.Stored == nil, operand.Type.List, operand.Stored.Enum == "", enum != nil && enum.Enum != operand.Stored.Enum:
			return nil
		default:
			enum = operand.Stored
		}
	}
	if enum == nil {
		return nil
	}
	return new(query.StoredComparison(enum))
}

func isBound(e query.Expr) bool {
	switch e.(type) {
	case *query.Const, query.Param:
		return true
	}
	return false
}

// compare marks the terms of some operands. A value that is to have a type of the source's own gets a parameter of its own,
// so that a bad one fails before any row is read.
func (g *generator) compare(call *query.Call, terms []Term, operands []query.Expr, as *query.Comparison) {
	readsRow := slices.ContainsFunc(operands, func(e query.Expr) bool { return !isBound(e) })
	for i := range terms {
		terms[i].As = as
		terms[i].Given = readsRow && isBound(operands[i])
		if as != nil && as.ComparedAs != "" && isBound(operands[i]) {
			terms[i].SQL = g.bindAs(operands[i], as, call.Op.Operator().Compares)
		}
	}
}

func (g *generator) bindAs(value query.Expr, as *query.Comparison, compares query.Comparing) string {
	binding := Binding{Parts: []query.Expr{value}, IsSet: query.IsSet(value), As: as}
	if as.Enum != "" && compares == query.Equality {
		binding.Labels = map[string]bool{}
		for _, name := range as.Enum.Unpack().Names() {
			binding.Labels[name] = true
		}
	}
	return g.bind(binding)
}

// sortedAs marks a term that is put in order. A tree that no planner has marked sorts a stored column in its own way.
func sortedAs(term Term, as *query.Comparison, codePoint bool) Term {
	term.As = as
	if as == nil && !codePoint && term.Stored != nil {
		term.As = new(query.StoredComparison(term.Stored))
	}
	return term
}

// grouping is how an expression's values fall into groups, or nil if that is by their exact text.
func (g *generator) grouping(e query.Expr) *query.Comparison {
	hasLooseColumn := func(scan *query.Scan) bool {
		return slices.ContainsFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.ComparedAs != "" })
	}
	if !slices.ContainsFunc(g.scans, hasLooseColumn) {
		return nil
	}
	if g.comparisons == nil {
		g.comparisons = query.Comparisons{}
		g.comparisons.Learn(g.tree)
	}
	if as := g.comparisons.Of(e); as.GroupingNeedsSource() {
		return &as
	}
	return nil
}

func (g *generator) groupedTerm(e query.Expr, s scope) Term {
	term := g.term(e, s)
	term.As = g.grouping(e)
	return term
}

// groupKey is the term that rows are grouped by, and that then stands for the group.
func (g *generator) groupKey(term Term) Term {
	grouped := g.checked(g.dialect.Form(term, Grouped))
	switch {
	case grouped == term.SQL:
		term.As = nil
		return term
	case term.As != nil: // nothing would know to turn it back into text
		g.declined = true
	}
	return Term{SQL: grouped, Type: term.Type}
}

func rankOf(e query.Expr) *query.Call {
	if call, ok := e.(*query.Call); ok && call.Op == query.OpRank {
		return call
	}
	return nil
}

func (g *generator) rank(call *query.Call, s scope) Term {
	term := g.term(call.Args[0], s)
	isNull := Standard(g.dialect, query.Test(query.OpIsNull), []Term{term})
	if len(call.As) > 0 {
		term.As = &call.As[0]
	}
	order := g.dialect.Form(term, Ordering(call.CodePoint))
	sql := "(CASE WHEN NOT " + isNull + " THEN dense_rank() OVER (ORDER BY " + order + ") END)"
	return Term{SQL: g.checked(sql), Type: call.Of}
}
