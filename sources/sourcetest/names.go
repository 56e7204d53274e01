package sourcetest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
)

func testNames(t *testing.T, source Source) {
	names := []string{"unit cost", "价格", "9-a", "__v", "order", "a b", "a_b", "a-b", `say "hi"`, "c1", "t1", "value", "true", "$1", "?1", "x.y"}
	table := Table{Name: `odd "table"; --`, Rows: [][]string{nil, nil}}
	for i, name := range names {
		table.Columns = append(table.Columns, Column{name, catalog.Int})
		table.Rows[0], table.Rows[1] = append(table.Rows[0], fmt.Sprint(100+i)), append(table.Rows[1], fmt.Sprint(i))
	}
	log := Table{Name: "log", Columns: []Column{{"m", catalog.String}}, Rows: rows("same", "same")}
	c := source.capture(t, table, log)
	scan, column := c.Scan(table.Name)
	for i, name := range names {
		low, high, ref := fmt.Sprint(i), fmt.Sprint(100+i), column(name)
		c.Expect(scan, Refs(ref), low, high)
		c.Expect(query.Where(scan, Compare(ref, query.OpEq, high)), Refs(ref), high)
		c.Expect(query.Where(scan, In(ref, low)), Refs(ref), low)
		c.Expect(Ascending(&query.Limit{Input: scan, Count: integer(5)}, ref), Refs(ref), low, high)
	}
	scan, column = c.Scan("log")
	c.Expect(scan, Refs(column("m")), "same", "same")
	c.Expect(scan, nil, "", "")
	if scan.Def.Key != nil {
		t.Errorf("log has the key %q", scan.Def.Key)
	}
}

func testWide(t *testing.T, source Source) {
	table := Table{Name: "wide", Rows: [][]string{nil}}
	for i := range 120 {
		table.Columns = append(table.Columns, Column{fmt.Sprint(strings.Repeat("n", 60), i), catalog.Int})
		table.Rows[0] = append(table.Rows[0], fmt.Sprint(i))
	}
	c := source.capture(t, table)
	scan, _ := c.Scan("wide")
	columns, cells := query.Outputs(scan), slices.Clone(table.Rows[0])
	slices.Reverse(columns)
	slices.Reverse(cells)
	columns, cells = append(columns, columns[0]), append(cells, cells[0])
	c.Expect(scan, columns, strings.Join(cells, "|"))
	c.Expect(Ascending(&query.Limit{Input: scan, Count: integer(1)}, columns[0]), columns, strings.Join(cells, "|"))
}

func testKeys(t *testing.T, source Source) {
	if source.NoKeys {
		t.Skip("the source has no keys")
	}
	integers := func(names ...string) (columns []Column) {
		for _, name := range names {
			columns = append(columns, Column{name, catalog.Int})
		}
		return columns
	}
	refers := func(columns, target, targetColumns string) catalog.ForeignKey {
		return catalog.ForeignKey{Columns: strings.Fields(columns), Target: catalog.TableName{Name: target}, TargetColumns: strings.Fields(targetColumns)}
	}
	tables := []Table{
		{Name: "city", Columns: integers("id"), Key: []string{"id"}},
		{Name: "cell", Columns: integers("x", "y"), Key: []string{"y", "x"}},
		{Name: "emp", Columns: integers("id", "boss"), Key: []string{"id"}, ForeignKeys: []catalog.ForeignKey{refers("boss", "emp", "id")}},
		{Name: "trip", Columns: integers("src", "dst", "x1", "y1", "x2", "y2"), ForeignKeys: []catalog.ForeignKey{
			refers("dst", "city", "id"), refers("src", "city", "id"), refers("x1 y1", "cell", "x y"), refers("y2 x2", "cell", "y x"),
		}},
	}
	c := source.capture(t, tables...)
	for _, want := range tables {
		if source.NoForeignKeys {
			want.ForeignKeys = nil
		}
		got := c.Table(want.Name)
		keys := slices.Clone(got.ForeignKeys)
		for i := range keys {
			keys[i].Enforced = false
		}
		slices.SortFunc(keys, func(a, b catalog.ForeignKey) int { return slices.Compare(a.Columns, b.Columns) })
		if !slices.Equal(got.Key, want.Key) || !reflect.DeepEqual(keys, want.ForeignKeys) {
			t.Errorf("%s has %q and %v, want %q and %v", want.Name, got.Key, keys, want.Key, want.ForeignKeys)
		}
	}
}
