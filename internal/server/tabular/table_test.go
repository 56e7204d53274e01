package tabular_test

import (
	"testing"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/internal/server/tabular"
)

func tableOf(t *testing.T, data string, columns ...gateway.Column) *tabular.Table {
	t.Helper()
	table, err := tabular.Of(&gateway.Response{Data: []byte(data), Columns: columns})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestCSVCells(t *testing.T) {
	for _, c := range []struct {
		kind       catalog.Kind
		json, want string
	}{
		{catalog.String, `"=1+1"`, `'=1+1`},
		{catalog.String, `"+1+1"`, `'+1+1`},
		{catalog.String, `"-2+3"`, `'-2+3`},
		{catalog.String, `"@SUM(A1)"`, `'@SUM(A1)`},
		{catalog.String, `" \t=1"`, "\"' \t=1\""},
		{catalog.String, `"＝1"`, `'＝1`},
		{catalog.String, `"-5"`, `'-5`},
		{catalog.String, `"-"`, `-`},
		{catalog.String, `"a=b"`, `a=b`},
		{catalog.String, `"say \"a,b\"\n"`, "\"say \"\"a,b\"\"\n\""},
		{catalog.String, `""`, `""`},
		{catalog.String, `null`, `""`},
		{catalog.Int, `-5`, `-5`},
		{catalog.Float, `-1.5e-7`, `-1.5e-7`},
		{catalog.Decimal, `"-12345678901234567.890"`, `-12345678901234567.890`},
		{catalog.Bytes, `"+A1+"`, `'+A1+`},
		{catalog.JSON, `"=1"`, `'=1`},
		{catalog.JSON, `{"n":9007199254740993}`, `"{""n"":9007199254740993}"`},
	} {
		table := tableOf(t, `{"rows":[{"v":`+c.json+`}]}`, gateway.Column{Name: "v", Type: c.kind.Type()})
		if got := string(table.CSV()); got != "v\n"+c.want+"\n" {
			t.Errorf("%s %s: %q, want %q", c.kind, c.json, got, c.want)
		}
	}
}

func TestCSVShapes(t *testing.T) {
	for data, want := range map[string]string{
		`{"t":[{"z":null,"a":""},{"z":"-7","a":[1]}]}`: "z,a\n,\"\"\n-7,[1]\n",
		`{"t_by_pk":{"=id":1}}`:                        "'=id\n1\n",
		`{"t_by_pk":null}`:                             "",
		`{"__typename":"Query"}`:                       "__typename\nQuery\n",
	} {
		if got := string(tableOf(t, data).CSV()); got != want {
			t.Errorf("%s: %q, want %q", data, got, want)
		}
	}
	if got := string(tableOf(t, `{"rows":[]}`, gateway.Column{Name: "a"}, gateway.Column{Name: "b"}).CSV()); got != "a,b\n" {
		t.Errorf("no rows: %q", got)
	}
	if _, err := tabular.Of(&gateway.Response{Data: []byte(`{"a":[],"b":[]}`)}); err == nil {
		t.Error("two root fields made one table")
	}
}

func TestText(t *testing.T) {
	got := string(tableOf(t, `{"t":[{"name":"价格","n":1},{"name":"a\n\u001b","n":null}]}`).Text())
	want := `name       n
---------  ----
价格       1
"a\n\x1b"  null
(2 rows)
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
