package execute

import (
	"iter"
	"slices"
	"testing"

	"qis/catalog"
	"qis/internal/limits"
	"qis/query"
	"qis/query/scalar"
)

var awkward = map[catalog.Kind][]string{
	catalog.Int:           {"0", "-1", "2", "-2147483648", "2147483647"},
	catalog.BigInt:        {"0", "-1", "2", "-9223372036854775808", "9223372036854775807"},
	catalog.Decimal:       {"0", "-0.5", "2", "99999999999999999999999999999999999999.9", "NaN", "Infinity", "-Infinity"},
	catalog.Float:         {"0", "-1", "5e-324", "1.7976931348623157e+308", "NaN", "Infinity", "-Infinity"},
	catalog.Boolean:       {"t", "f"},
	catalog.String:        {"", " ", `a\`, "%", "İß😀", "\xff", "year", "UTC"},
	catalog.Date:          {"0001-01-01", "9999-12-31", "0044-03-15 BC", "infinity"},
	catalog.Time:          {"00:00:00", "24:00:00"},
	catalog.LocalDateTime: {"294276-12-31 23:59:59", "-infinity"},
	catalog.DateTime:      {"0001-01-01 00:00:00+00", "infinity"},
	catalog.UUID:          {"00000000-0000-0000-0000-000000000000"},
	catalog.Bytes:         {`\x`, `\x00ff`},
	catalog.JSON:          {"null", `{"a": 1e999}`, `[[], "year"]`},
}

var awkwardLists = []string{"{}", "{NULL}", `{year,-1,"",99999999999}`}

// furtherCalls are those that wellTypedCalls does not reach: on lists, on four operands, or with a word written out.
func furtherCalls(op query.Op) []*query.Call {
	text, texts, document := catalog.String.Type(), catalog.Type{Kind: catalog.String, List: true}, catalog.JSON.Type()
	boolean, number, moment := catalog.Boolean.Type(), catalog.Int.Type(), catalog.DateTime.Type()
	var calls []*query.Call
	for _, types := range [][]catalog.Type{
		{boolean, document, texts}, {document, document, texts}, {boolean, texts, texts}, {boolean, text, texts}, {texts, text}, {number, texts},
		{text, texts, number}, {text, texts, text}, {texts, text, text, text}, {text, text, text, text, text},
	} {
		call := query.Apply(op, types[0])
		for i, t := range types[1:] {
			call.Args = append(call.Args, query.Ref{Slot: query.Slot(i), Of: t})
		}
		calls = append(calls, call)
	}
	return append(calls,
		query.Apply(op, moment, query.Literal(text, "week"), query.Ref{Slot: 1, Of: moment}),
		query.Apply(op, text, query.Ref{Of: moment}, query.Literal(text, "IYYY Month")),
		query.Apply(op, text, query.Ref{Of: catalog.Decimal.Type()}, query.Literal(text, "FM9,990.00")))
}

// tuples yields each way to take one item from every list.
func tuples[T any](lists [][]T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		if len(lists) == 0 {
			yield(nil)
			return
		}
		for rest := range tuples(lists[1:]) {
			for _, first := range lists[0] {
				if !yield(append([]T{first}, rest...)) {
					return
				}
			}
		}
	}
}

// awkwardValues includes null.
func awkwardValues(e query.Expr) []scalar.Value {
	if constant, ok := e.(*query.Const); ok {
		return []scalar.Value{constant.Value}
	}
	values := []scalar.Value{nil}
	texts := awkward[e.Type().Kind]
	if e.Type().List {
		texts = awkwardLists
	}
	for _, text := range texts {
		values = append(values, scalar.Text(text))
	}
	return values
}

// wellTypedCalls lists the calls of op on up to three columns, and those of several with a constant for one.
func wellTypedCalls(op query.Op) (calls []*query.Call) {
	maxOperands := 3
	if op == query.OpList || op == query.OpCursor {
		maxOperands = 1 // they take any types at all
	}
	for count := range maxOperands + 1 {
		for kinds := range tuples(slices.Repeat([][]catalog.Kind{kindsFor(count)}, count+1)) {
			call := query.Apply(op, kinds[0].Type())
			for i, kind := range kinds[1:] {
				call.Args = append(call.Args, query.Ref{Slot: query.Slot(i), Of: kind.Type()})
			}
			calls = append(calls, call)
			if count > 1 && (call.WellTyped() || op == query.OpExtract) {
				calls = append(calls, withConstants(call)...)
			}
		}
	}
	if op != query.OpList && op != query.OpCursor && op != query.OpExtract {
		calls = append(calls, furtherCalls(op)...)
	}
	return slices.DeleteFunc(calls, func(call *query.Call) bool { return !call.WellTyped() })
}

// kindsFor keeps down the number of calls of three operands.
func kindsFor(operands int) []catalog.Kind {
	if operands == 3 {
		return []catalog.Kind{catalog.Int, catalog.BigInt, catalog.Boolean, catalog.String}
	}
	return catalog.Kinds()
}

func withConstants(call *query.Call) (calls []*query.Call) {
	for i, arg := range call.Args {
		for _, value := range awkward[arg.Type().Kind] {
			args := slices.Clone(call.Args)
			args[i] = query.Literal(arg.Type(), value)
			calls = append(calls, query.Apply(call.Op, call.Of, args...))
		}
	}
	return calls
}

func TestOperatorsKeepToTheirEntriesOnAwkwardValues(t *testing.T) {
	// These cannot be called on columns: they need sets, or more than a call's operands, or a zone written out.
	untried := []query.Op{query.OpIn, query.OpSet, query.OpMapped, query.OpLabel, query.OpAtTimeZone}
	for op, operator := range query.Operators() {
		if operator.Place == query.SourceOnly || operator.Place == query.OwnSource || operator.Place == query.Nowhere || slices.Contains(untried, op) {
			continue
		}
		t.Run(string(op), func(t *testing.T) {
			calls := wellTypedCalls(op)
			if len(calls) == 0 {
				t.Error("no call is well typed")
			}
			for _, call := range calls {
				tryAwkwardValues(t, call)
			}
		})
	}
}

func tryAwkwardValues(t *testing.T, call *query.Call) {
	var lists [][]scalar.Value
	for _, arg := range call.Args {
		lists = append(lists, awkwardValues(arg))
	}
	evaluate := (&compiler{}).expr(call)
	f := &frame{run: &run{ctx: t.Context(), limits: limits.From(t.Context())}}
	for row := range tuples(lists) {
		if call.Op == query.OpFromCursor && row[2].Int64() < 0 {
			continue // the position is never a client's
		}
		f.slots = row
		result, err := evaluate(f)
		if err != nil && call.Risk() <= query.FailsOnSize {
			t.Fatalf("%s of %q is marked as unable to fail, and fails: %v", call.Of, row, err)
		}
		hasNull := slices.ContainsFunc(row, func(v scalar.Value) bool { return v == nil })
		if hasNull && result != nil && call.Op.Operator().Nulls == query.Strict {
			t.Fatalf("%s of %q is marked as strict, and gives %q", call.Of, row, result)
		}
	}
}
