package query

import "qis/catalog"

// Comparisons says how the slots of some repaired trees compare. It leaves out those that compare as their scalar does.
type Comparisons map[Slot]Comparison

// Learn adds the slots of a tree, and of its subqueries.
func (known Comparisons) Learn(n Node) {
	for _, input := range Inputs(n) {
		known.Learn(input)
	}
	for _, subquery := range Subqueries(Exprs(n)...) {
		known.Learn(subquery.Query)
	}
	switch n := n.(type) {
	case *Scan:
		for _, column := range n.Columns {
			known.learnColumn(n, column)
		}
	case *Values:
		for i, column := range n.Columns {
			known.define(column, Map(n.Rows, func(row []Expr) Expr { return row[i] })...)
		}
	case *Project:
		for _, column := range n.Columns {
			known.define(column.Ref, column.Expr)
		}
	case *Aggregate, *Window:
		for _, call := range CallsOf(n) {
			if call.Func.Picks() {
				known.define(call.Ref, call.Choices()...)
			}
		}
	case *SetOp:
		for i, column := range n.Columns {
			known.define(column, Map(n.Inputs, func(input SetInput) Expr { return input.Columns[i] })...)
		}
	}
}

func (known Comparisons) learnColumn(scan *Scan, column ScanColumn) {
	if column.Of.Kind != catalog.String && column.Def.ComparedAs == "" {
		return
	}
	stored := StoredComparison(column.Def)
	stored.Source = scan.Source
	stored.Origins = []ColumnOfScan{{scan, column}}
	known[column.Slot] = stored
}

func (known Comparisons) define(ref Ref, choices ...Expr) {
	if c := known.anyOf(choices); c.decided || ref.Of.Kind == catalog.String {
		known[ref.Slot] = c
	}
}

// Of is how some operands compare with each other.
func (known Comparisons) Of(operands ...Expr) Comparison {
	var all Comparison
	for _, operand := range operands {
		all = all.with(known.of(operand))
	}
	return all
}

// anyOf is how a value compares that can be any of some choices.
func (known Comparisons) anyOf(choices []Expr) Comparison {
	c := known.Of(choices...)
	if len(c.Constants) == 0 {
		return c
	}
	c.Parsed = c.Native()
	if c.Enum == "" {
		return c
	}
	labels := c.Enum.Unpack()
	for _, e := range c.Constants {
		if literal, ok := e.(*Const); !ok || !labels.Has(string(literal.Value)) {
			return c.AsText()
		}
	}
	return c
}

func (known Comparisons) of(e Expr) Comparison {
	switch e := e.(type) {
	case Ref:
		if c, found := known[e.Slot]; found {
			return c
		}
		return Comparison{Computed: true}
	case *Const:
		if e.Value == nil && !e.IsSet {
			return Comparison{}
		}
	case *Call:
		if !RowIndependent(e) {
			return known.ofCall(e)
		}
	case *Exists:
		if value, ok := e.Value(); ok {
			return known.of(value)
		}
		return Comparison{Computed: true}
	}
	return Comparison{Constants: []Expr{e}}
}

func (known Comparisons) ofCall(call *Call) Comparison {
	switch {
	case call.IsAsText():
		return known.of(call.Args[0]).AsText()
	case call.Op == OpNullIf, call.Op == OpTry, call.Op == OpOpaque:
		return known.of(call.Args[0])
	case call.Op == OpCoalesce, call.Op == OpGreatest, call.Op == OpLeast:
		return known.anyOf(call.Args)
	case call.Op == OpCase:
		var results []Expr
		for i, arg := range call.Args {
			if i%2 == 1 || i == len(call.Args)-1 {
				results = append(results, arg)
			}
		}
		return known.anyOf(results)
	case !call.Of.Is(catalog.String):
		return Comparison{Computed: true}
	}
	// A function of text keeps the collation of its operands, except in SQLite.
	var c Comparison
	for _, arg := range call.Args {
		if arg.Type().Is(catalog.String) {
			c = c.with(known.of(arg).AsText())
		}
	}
	if c.Collation.Reproducible() {
		c.Collation = ""
	}
	c.Computed = true
	return c
}
