package wire

import (
	"errors"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

func (b *binder) condition(e *Expr, s *scope) query.Expr {
	return b.valueOf(catalog.Boolean.Type(), e, s)
}

func (b *binder) valueOf(t catalog.Type, e *Expr, s *scope) query.Expr {
	value := b.value(e, s)
	b.require(query.Fits(value.Type(), t), "an expression gives %s where %s is needed", value.Type(), t)
	return value
}

func (b *binder) value(e *Expr, s *scope) query.Expr {
	value := b.expr(e, s)
	b.require(!query.IsSet(value), "a set can only be an operand of IN")
	return value
}

func (b *binder) expr(e *Expr, s *scope) query.Expr {
	defer b.ascend()
	switch {
	case !b.descend() || !b.require(e != nil, "an expression is missing"):
	case e.Slot != nil:
		for ; s != nil; s = s.outer {
			if ref, found := s.row[*e.Slot]; found {
				return ref
			}
		}
		b.require(false, "slot %d is read where it is not defined", *e.Slot)
	case e.Param != nil:
		if i := *e.Param; b.require(0 <= i && i < len(b.Params), "there is no parameter %d", i) {
			return query.Param{Index: i, Of: b.Params[i].Type, IsSet: b.Params[i].IsSet}
		}
	case e.Exists != nil:
		b.subqueries++
		rows, _ := b.node(e.Exists, s)
		b.subqueries--
		return &query.Exists{Query: rows}
	case !b.require(e.Type.Kind != 0 && e.Type.Kind != catalog.Interval, "an expression has no type that a site takes"):
	case e.Op != "":
		return b.call(e, s)
	default:
		arg, err := e.read(Param{e.Type, e.IsSet})
		b.require(err == nil, "%v", err)
		return &query.Const{Arg: arg, Of: e.Type, IsSet: e.IsSet}
	}
	return query.Bool(false)
}

func (b *binder) call(e *Expr, s *scope) query.Expr {
	call := &query.Call{Op: e.Op, Args: make([]query.Expr, len(e.Args)), Of: e.Type, CodePoint: e.CodePoint}
	values := len(e.Args)
	if e.Op == query.OpIn {
		values /= 2
		b.tuples = append(b.tuples, call.Args[values:])
	}
	for i := range e.Args {
		call.Args[i] = b.expr(&e.Args[i], s)
		b.require(query.IsSet(call.Args[i]) == (i >= values), "only the second half of the operands of IN are sets, and all of those")
	}
	offered := b.err == nil && call.WellTyped() && slices.Contains([]query.Place{query.Anywhere, query.OwnSource}, call.Op.Operator().Place)
	if !b.require(offered, "there is no operator %.40q from %v to %s", e.Op, each(call.Args, query.Expr.Type), call.Of) {
		return query.Bool(false)
	}
	if call.Op.Operator().Validator == query.OpValidRegexp {
		b.require(isGiven(call.Args[1]), "a regular expression must be a constant or a parameter")
	}
	if call.Op == query.OpRank {
		b.ranks++
	}
	// Relevance may depend on what the other rows hold.
	if call.Risk() > query.NeverFails || call.Op == query.OpRelevance {
		b.fallible = string(call.Op)
	}
	return call
}

// isGiven reports whether e is a constant or a parameter.
func isGiven(e query.Expr) bool {
	switch e.(type) {
	case *query.Const, query.Param:
		return true
	}
	return false
}

// Args checks the arguments of one run.
func (b *Bound) Args(sent []Arg) ([]query.Arg, error) {
	if len(sent) != len(b.Params) {
		return nil, malformed("there are %d arguments for %d parameters", len(sent), len(b.Params))
	}
	args := make([]query.Arg, len(sent))
	for i, arg := range sent {
		var err error
		if args[i], err = arg.read(b.Params[i]); err != nil {
			return nil, malformed("argument %d: %v", i, err)
		}
	}
	size := func(set query.Expr) int {
		if param, ok := set.(query.Param); ok {
			return len(args[param.Index].Set)
		}
		return len(set.(*query.Const).Set)
	}
	for _, sets := range b.tuples {
		for _, set := range sets {
			if size(set) != size(sets[0]) {
				return nil, malformed("the sets of one IN differ in length")
			}
		}
	}
	return args, nil
}

func (a Arg) read(as Param) (arg query.Arg, err error) {
	switch {
	case as.IsSet && a.Value != nil, !as.IsSet && a.Set != nil:
		return arg, errors.New("a value and a set cannot stand for each other")
	case a.Value != nil:
		arg.Value, err = canonical(as.Type, *a.Value)
	case as.IsSet:
		arg.Set = make([]scalar.Value, len(a.Set))
		for i := 0; i < len(a.Set) && err == nil; i++ {
			arg.Set[i], err = canonical(as.Type, a.Set[i])
		}
	}
	return arg, err
}

// canonical is the one form of a value, which is all that connectors are written to take.
func canonical(t catalog.Type, text string) (scalar.Value, error) {
	value, err := scalar.Parse(t, text)
	if err != nil && t.Is(catalog.Decimal, catalog.Float, catalog.Date, catalog.LocalDateTime, catalog.DateTime) {
		return scalar.Cast(catalog.String.Type(), t, scalar.Text(text)) // NaN and the infinities
	}
	return value, err
}
