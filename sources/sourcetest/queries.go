package sourcetest

import (
	"strconv"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

var (
	artists = Table{
		Name: "artist", Columns: []Column{{"id", catalog.Int}, {"name", catalog.String}}, Key: []string{"id"},
		Rows: rows("1|Ada", "2|Bo", "3|Cy"),
	}
	albums = Table{
		Name: "album", Columns: []Column{{"id", catalog.Int}, {"artist", catalog.Int}, {"year", catalog.Int}, {"price", catalog.Decimal}},
		Key:  []string{"id"},
		Rows: rows("1|1|1990|1.500", "2|1|NULL|2.250", "3|2|1990|NULL", "4|2|1985|1.500", "5|NULL|NULL|0.100"),
	}
)

func testQueries(t *testing.T, source Source) {
	c := source.capture(t, artists, albums)
	c.expectSets()
	c.expectLimits()
	c.expectJoins()
	c.expectAggregates()
	c.expectPaging()
}

func (c *Captured) expectSets() {
	scan, album := c.Scan("album")
	id, year := Refs(album("id")), album("year")
	c.Expect(query.Where(scan, In(year)), id)
	c.Expect(query.Where(scan, query.Not(In(year))), id, "1", "2", "3", "4", "5")
	c.Expect(query.Where(scan, query.Not(In(year, "1990"))), id, "4")
	c.Expect(query.Where(scan, query.Test(query.OpEq, year, query.Null(intType))), id)
	c.Expect(query.Where(scan, query.Test(query.OpIn, album("artist"), year, set(intType, "1", "2"), set(intType, "1990", "1985"))), id, "1", "4")
	c.Expect(query.Where(scan, query.Not(query.Test(query.OpIn, album("artist"), year, set(intType), set(intType)))), id, "1", "2", "3", "4", "5")
	c.Expect(query.Where(scan, query.Not(query.Test(query.OpIn, album("artist"), year, set(intType, "2"), set(intType, "1990")))), id, "1", "2", "4")
	c.Expect(query.Where(scan, query.Test(query.OpIn, year, set(catalog.BigInt.Type(), "1985", "5000000000"))), id, "4")
	c.Expect(query.Where(scan, In(album("price"), "1.5", "0.10000")), id, "1", "4", "5")
	c.Expect(query.Where(scan, Compare(album("price"), query.OpEq, "0.1000000000000000000001")), id)
	c.Expect(query.Where(scan, Compare(album("price"), query.OpLt, "0.1000000000000000000001")), id, "5")
}

func (c *Captured) expectLimits() {
	scan, album := c.Scan("album")
	id := Refs(album("id"))
	latest := &query.Sort{Input: scan, Keys: []query.SortKey{{Expr: album("id"), Desc: true}}}
	page := &query.Limit{Input: latest, Count: query.Param{Index: 1, Of: intType}, Offset: query.Param{Index: 0, Of: intType}}
	c.expectWith([]query.Arg{{Value: scalar.Integer(1)}, {Value: scalar.Integer(2)}}, page, id, "4", "3")
	c.expectWith([]query.Arg{{}, {}}, page, id, "5", "4", "3", "2", "1")
	c.Expect(&query.Limit{Input: latest, Count: integer(0)}, id)
	c.Expect(&query.Limit{Input: latest, Offset: integer(3)}, id, "2", "1")
	c.Expect(query.Where(&query.Limit{Input: latest, Count: integer(3)}, Compare(album("id"), query.OpLt, "5")), id, "4", "3")
	per := []query.Expr{album("artist")}
	c.Expect(&query.Limit{Input: latest, Count: integer(1), Per: per}, id, "2", "4", "5")
	c.Expect(&query.Limit{Input: latest, Count: query.Null(intType), Offset: integer(1), Per: per}, id, "1", "3")
}

func (c *Captured) expectJoins() {
	artistScan, artist := c.Scan("artist")
	albumScan, album := c.Scan("album")
	on := query.Test(query.OpEq, artist("id"), album("artist"))
	name := artist("name")
	c.Expect(query.Where(artistScan, query.Not(&query.Exists{Query: query.Where(albumScan, on)})), Refs(name), "Cy")

	marked, mark := c.Compute(query.Where(albumScan, Compare(album("year"), query.OpEq, "1985")), integer(1))
	c.Expect(&query.Join{Kind: query.LeftJoin, Left: artistScan, Right: marked, On: on}, Refs(name, mark), "Ada|NULL", "Bo|1", "Cy|NULL")
	full := &query.Join{Kind: query.FullJoin, Left: query.Where(artistScan, Compare(name, query.OpNe, "Ada")), Right: albumScan, On: on}
	c.Expect(full, Refs(name, album("id")), "NULL|1", "NULL|2", "Bo|3", "Bo|4", "NULL|5", "Cy|NULL")

	// The key is never null in its table, but the join makes it so.
	outer := &query.Join{Kind: query.LeftJoin, Left: artistScan, Right: albumScan, On: on}
	c.Expect(&query.Sort{Input: outer, Keys: []query.SortKey{{Expr: album("id"), NullsFirst: true}}}, Refs(album("id")), Null, "1", "2", "3", "4")
	c.Expect(Ascending(outer, album("id")), Refs(album("id")), "1", "2", "3", "4", Null)
}

func (c *Captured) expectAggregates() {
	scan, album := c.Scan("album")
	count, years, sum, average := c.Call(query.Count, nil), c.Call(query.Count, album("year")), c.Call(query.Sum, album("price")), c.Call(query.Avg, album("id"))
	years.Distinct = true
	all := &query.Aggregate{Input: scan, Calls: []query.AggregateCall{count, years, sum, average}}
	c.Expect(all, query.Outputs(all), "5|2|5.350|3.0000000000000000")
	total := &query.Aggregate{Input: scan, Calls: []query.AggregateCall{count}}
	c.Expect(total, nil, "")
	none := &query.Aggregate{Input: query.Where(scan, query.Bool(false)), Calls: []query.AggregateCall{count}}
	c.Expect(none, Refs(count.Ref), "0")
	groups := &query.Aggregate{Input: scan, Keys: Refs(album("year")), Calls: []query.AggregateCall{count}}
	c.Expect(query.Where(groups, Compare(count.Ref, query.OpGt, "1")), query.Outputs(groups), "1990|2", "NULL|2")

	one, cell := c.Compute(&query.Values{Rows: [][]query.Expr{{}}}, integer(7))
	c.Expect(one, Refs(cell), "7")
	c.Expect(&query.Values{Columns: Refs(cell)}, Refs(cell))
}

// expectPaging follows cursors of one row over a column with nulls and ties.
func (c *Captured) expectPaging() {
	scan, album := c.Scan("album")
	year, id := album("year"), album("id")
	after := query.Expr(query.Bool(true))
	for _, row := range rows("1985|4", "1990|1", "1990|3", "NULL|2", "NULL|5") {
		c.Expect(&query.Limit{Input: Ascending(query.Where(scan, after), year, id), Count: integer(1)}, Refs(year, id), row[0]+"|"+row[1])
		isNull, later := query.Test(query.OpIsNull, year), Compare(id, query.OpGt, row[1])
		if after = query.And(isNull, later); row[0] != Null {
			after = query.Or(isNull, Compare(year, query.OpGt, row[0]), query.And(Compare(year, query.OpEq, row[0]), later))
		}
	}
	c.Expect(query.Where(scan, after), Refs(id))
}

func testLargeSets(t *testing.T, source Source) {
	c := source.capture(t, numbers(2000))
	scan, column := c.Scan("numbers")
	args := make([]query.Arg, 2)
	for n := range int64(70_000) {
		args[0].Set = append(args[0].Set, scalar.Integer(2*n))
		args[1].Set = append(args[1].Set, scalar.Text("w"+strconv.FormatInt(2*n, 10)))
	}
	var even, odd []string
	for n := 0; n < 2000; n += 2 {
		even, odd = append(even, strconv.Itoa(n)), append(odd, strconv.Itoa(n+1))
	}
	n, word := column("n"), column("word")
	ns, words := query.Param{Index: 0, Of: catalog.BigInt.Type(), IsSet: true}, query.Param{Index: 1, Of: stringType, IsSet: true}
	for _, operands := range [][]query.Expr{{n, ns}, {word, words}, {n, word, ns, words}} {
		test := query.Test(query.OpIn, operands...)
		c.expectWith(args, query.Where(scan, test), Refs(n), even...)
		c.expectWith(args, query.Where(scan, query.Not(test)), Refs(n), odd...)
	}
}
