package sourcetest

import (
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
)

// samples has distinct values of each kind, in ascending order.
var samples = map[catalog.Kind][]string{
	catalog.Int:           {"-2147483648", "-10", "0", "9", "10", "2147483647"},
	catalog.BigInt:        {"-9223372036854775808", "9007199254740992", "9007199254740993", "9223372036854775807"},
	catalog.Decimal:       {"-10.500", "-9.001", "0.000", "0.100", "9.990", "10.000", "12345678901234567.000", "12345678901234568.000"},
	catalog.Float:         {"-Infinity", "-1.5", "0", "1e-07", "0.1", "0.30000000000000004", "1000000", "1e+20", "Infinity"},
	catalog.Boolean:       {"f", "t"},
	catalog.String:        {"", " a", "007", "7", "AB", "a\nb", "a\"b\\", "ab", "ab ", "it's", "null", "{a,b}", "é", "\uffee", "😀"},
	catalog.Date:          {"0001-01-01", "1999-12-31", "2024-03-10", "9999-12-31"},
	catalog.Time:          {"00:00:00", "02:30:00", "02:30:00.12", "23:59:59.999999"},
	catalog.LocalDateTime: {"1969-12-31 23:59:59", "2024-03-10 02:30:00", "2024-03-10 02:30:00.123456"},
	catalog.DateTime:      {"1969-12-31 23:59:59+00", "2024-03-10 02:30:00+00", "2024-03-10 02:30:00.1+00"},
	catalog.UUID:          {"00000000-0000-0000-0000-000000000001", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	catalog.Bytes:         {`\x`, `\x00`, `\x00ff`, `\x61`},
	catalog.JSON:          {`"a"`, `12`, `[1, null]`, `{"n": 9007199254740993}`},
}

func testValues(t *testing.T, source Source) {
	kinds := slices.DeleteFunc(catalog.Kinds(), func(kind catalog.Kind) bool { return slices.Contains(source.Lacks, kind) })
	held := func(kind catalog.Kind) []string {
		return slices.DeleteFunc(slices.Clone(samples[kind]), func(value string) bool { return slices.Contains(source.CannotHold, value) })
	}
	for _, kind := range kinds {
		table := Table{Name: strings.ToLower(kind.String()), Columns: []Column{{"v", kind}}, Rows: [][]string{{Null}}}
		for _, value := range slices.Backward(held(kind)) {
			table.Rows = append(table.Rows, []string{value})
		}
		source.Write(table)
	}
	c := source.capture(t)
	for _, kind := range kinds {
		scan, column := c.Scan(strings.ToLower(kind.String()))
		v, values := column("v"), held(kind)
		if v.Of != kind.Type() {
			t.Errorf("a column of %s was captured as %s", kind, v.Of)
			continue
		}
		withNull := append(slices.Clone(values), Null)
		c.Expect(scan, Refs(v), withNull...)
		c.Expect(query.Where(scan, query.Test(query.OpIsNull, v)), Refs(v), Null)
		c.Expect(query.Where(scan, In(v, values...)), Refs(v), values...)
		c.Expect(&query.Aggregate{Input: scan, Keys: Refs(v)}, Refs(v), withNull...)
		other, otherColumn := c.Scan(strings.ToLower(kind.String()))
		c.Expect(&query.Join{Left: scan, Right: other, On: query.Test(query.OpEq, v, otherColumn("v"))}, Refs(v), values...)
		for i, value := range values {
			c.Expect(query.Where(scan, Compare(v, query.OpEq, value)), Refs(v), value)
			c.Expect(query.Where(scan, query.Not(In(v, value))), Refs(v), slices.Concat(values[:i], values[i+1:])...)
			pair := query.Test(query.OpIn, v, integer(1), set(v.Of, value), set(intType, "1"))
			c.Expect(query.Where(scan, pair), Refs(v), value)
		}
		if v.Of.Ordered() {
			c.expectOrder(scan, v, values)
		}
	}
}

func (c *Captured) expectOrder(scan query.Node, v query.Ref, values []string) {
	c.t.Helper()
	c.Expect(Ascending(scan, v), Refs(v), append(slices.Clone(values), Null)...)
	least, greatest := c.Call(query.Min, v), c.Call(query.Max, v)
	c.Expect(&query.Aggregate{Input: scan, Calls: []query.AggregateCall{least, greatest}}, Refs(least.Ref, greatest.Ref),
		values[0]+"|"+values[len(values)-1])
	for i, value := range values {
		for op, want := range map[query.Op][]string{query.OpLt: values[:i], query.OpLe: values[:i+1], query.OpGt: values[i+1:], query.OpGe: values[i:]} {
			test := query.Test(op, v, query.Literal(v.Of, value))
			test.CodePoint = true
			c.Expect(query.Where(scan, test), Refs(v), want...)
		}
	}
}

func testText(t *testing.T, source Source) {
	words := Table{Name: "words", Columns: []Column{{"w", catalog.String}}, Rows: rows("ab", "AB", "ab ", "a%", "a_", `a\`, "É", "é", "7", "007", "x")}
	c := source.capture(t, words, Table{Name: "keys", Columns: []Column{{"k", catalog.Int}}, Rows: rows("7")})
	scan, column := c.Scan("words")
	w := column("w")
	for _, test := range []struct {
		op      query.Op
		operand string
		want    []string
	}{
		{query.OpEq, "ab", []string{"ab"}},
		{query.OpEq, "'; DROP TABLE words; --", nil},
		{query.OpLike, "ab", []string{"ab"}},
		{query.OpLike, "a_", []string{"ab", "a%", "a_", `a\`}},
		{query.OpLike, `a\_`, []string{"a_"}},
		{query.OpLike, `%\%`, []string{"a%"}},
		{query.OpLike, `a\\`, []string{`a\`}},
		{query.OpLike, "_", []string{"É", "é", "7", "x"}},
		{query.OpILike, "Ab%", []string{"ab", "AB", "ab "}},
		{query.OpILike, "É", []string{"É", "é"}},
	} {
		c.Expect(query.Where(scan, Compare(w, test.op, test.operand)), Refs(w), test.want...)
	}
	keys, key := c.Scan("keys")
	c.Expect(&query.Join{Left: keys, Right: scan, On: query.Test(query.OpEq, query.Cast(key("k"), stringType), w)}, Refs(w), "7")
}
