package qisxml

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"qis/catalog"
)

func TestRoundTrip(t *testing.T) {
	for _, sql := range []string{
		"SELECT t.*\nFROM s.t t",
		"SELECT \"a b\".\"x.y\" AS \"<it's>\", \"a b\".\"*\"\nFROM s.\"order\" \"a b\"\nWHERE \"a b\".v = 'it''s & \"so\"\n' AND \"a b\".w = '?' AND \"a b\".e = ''",
		"SELECT a.x, c.z AS w\nFROM s.a a\nLEFT JOIN s.b b ON a.k = b.k AND a.l = b.l\nRIGHT JOIN u.c c ON b.k = c.k\nFULL JOIN s.d d ON a.k = d.k\nJOIN s.a e ON d.k = e.k",
		"SELECT a.x\nFROM s.a a\nWHERE (a.x > -1.5 OR NOT (a.y IS NULL AND a.z LIKE :pattern)) AND a.k IN (:keys) AND a.b = TRUE",
		"(SELECT a.x\nFROM s.a a\nWHERE a.x < :n\nEXCEPT\nSELECT a.y\nFROM s.b a\nJOIN s.c c ON a.k = c.k\nWHERE NOT c.v = 1)\nINTERSECT\nSELECT d.z\nFROM s.d d\nUNION\nSELECT e.z\nFROM s.e e",
	} {
		want := catalog.Query{
			Name: "q", Description: "A <query>.", Author: "ann", SQL: sql, Cache: time.Hour, Refresh: time.Minute,
			Params: map[string]catalog.ParamSpec{"n": {Default: `"7"`, Type: catalog.BigInt.Type(), Description: "A bound."}},
		}
		text, err := Export(&want)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Import(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ncame back as\n%+v, %v\nfrom %s", sql, got, err, text)
		}
	}
}

func TestImportAsPeopleWriteIt(t *testing.T) {
	got, err := Import("\ufeff" + `<?xml version="1.0" encoding="ISO-8859-1"?>
		<qis_query><info><name>genes</name><owner>ann</owner></info>
		<from><set id="g1" gId="p.receptor"/><set id="g2" gid="g.gene" name="Gene list"/><set id="g3" gId="g.band" name="gene list"/></from>
		<select><atom id="a1" aId="g1.name" name="x FROM t; --"/></select>
		<conditions><cond id="n1" aId="a1" operator="not  like" value="?"/><cond id="n2" aId="g2.id" operator="=" value="1 OR true"/>
		<expression>n1 or n2</expression></conditions>
		<join operator="inner" attr1="g1.gene" attr2="g2.id"/>
		<join operator="LEFT_OUTER"><attr1>g3.id</attr1><attr2>g2.band</attr2></join></qis_query>`)
	const want = `SELECT g1.name AS "x FROM t; --"
FROM p.receptor g1
JOIN g.gene "Gene list" ON g1.gene = "Gene list".id
RIGHT JOIN g.band "gene list_g3" ON "gene list_g3".id = "Gene list".band
WHERE (g1.name NOT LIKE :n1 OR "Gene list".id = '1 OR true')`
	if err != nil || got.SQL != want || got.Name != "genes" || got.Author != "ann" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestExportNamesTheObstacle(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT x FROM s.a ORDER BY x":                  "no place for ORDER BY",
		"SELECT x FROM s.a LIMIT 1":                     "no place for LIMIT",
		"SELECT DISTINCT x FROM s.a":                    "no place for DISTINCT",
		"SELECT x FROM s.a GROUP BY x":                  "no place for GROUP BY",
		"SELECT x,\n upper(y) FROM s.a":                 "line 2, column 2: the form has no place for an expression",
		"SELECT x FROM s.a UNION ALL SELECT x FROM s.b": "no place for UNION ALL",
		"SELECT a.x FROM s.a, s.b":                      "a join without ON",
		"SELECT a.x FROM s.a JOIN s.b ON a.k < b.k":     "a join condition other than",
		"SELECT x FROM s.a JOIN s.b ON a.k = b.k":       "write it before x",
		"SELECT x FROM (SELECT x FROM s.a) t":           "no place for a subquery",
		"SELECT x FROM s.a WHERE x = y":                 "anything but a value or a parameter",
	} {
		if _, err := Export(&catalog.Query{SQL: sql}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", sql, err, want)
		}
	}
}

func TestImportNamesTheMistake(t *testing.T) {
	const (
		second = `<set id="h" gId="s.b"/><atom aId="h.x"/>`
		conds  = `<cond id="c" aId="g.x" operator="IS NULL"/><cond id="d" aId="h.x" operator="IS NULL"/><combine operator="UNION" set1="g" set2="h"/>`
	)
	for more, want := range map[string]string{
		`<order/>`:                         "<order>: the form has no such element",
		`<atom aId="g.x" function="max"/>`: "function is not part of the form",
		`<atom id="a" aId="z.x"/>`:         `<atom id="a">: aId must be the id of a set`,
		`<cond aId="g.x" operator="="/>`:   "it needs a value",
		`<cond aId="g.x" operator="=" type="bare" value="1 OR true"/>`: "type must be",
		`<atom`: "XML syntax error on line 1",
		second:  `<set id="h">: no <join> or <combine> connects it`,
		second + `<join operator="CROSS" attr1="g.x" attr2="h.x"/>`: "the operator INNER",
		second + conds + `<expression value="c"/>`:                  "it leaves out cond d",
		second + conds + `<expression value="c OR d"/>`:             "only AND can connect",
		second + conds + `<expression value="(c AND e"/>`:           `expected the id of a cond, found "e"`,
	} {
		if _, err := Import(`<QIS_query><set id="g" gId="s.a"/><atom aId="g.x"/>` + more + `</QIS_query>`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", more, err, want)
		}
	}
}
