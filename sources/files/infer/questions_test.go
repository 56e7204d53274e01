package infer_test

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/sources/files"
	"qis/sources/files/testkit"
)

type answers = map[string]string

func TestMarkersAreNullAmongNumbersAndDates(t *testing.T) {
	testkit.Check(t, "t.csv", map[string]testkit.Case{
		"numbers":  {Content: "v\n9\nNA\nN/A\n#N/A\nNaN\nnull\n.\n-\n100\n", Want: "v:Int / 9 / ∅ / ∅ / ∅ / ∅ / ∅ / ∅ / ∅ / 100"},
		"dates":    {Content: "v\n2024-01-31\nNA\n", Want: "v:Date / 2024-01-31 / ∅"},
		"Booleans": {Content: "v\nTRUE\nNA\n", Want: "v:Boolean / t / ∅"},
		"text":     {Content: "v\nNO\nNA\n-\n", Want: "v:String / NO / NA / -"},
		"alone":    {Content: "k,v\n1,NA\n", Want: "k:Int|v:String / 1|NA"},
		"declared": {Content: "v\n007\nNA\n", Options: testkit.Typed("v", catalog.Int), Want: "v:Int / 7 / ∅"},
		"all text": {Content: "v\n1\nNA\n", Options: files.Options{AllText: true}, Want: "v:String / 1 / NA"},
		"infinity": {Content: "v\n1\n-Inf\ninf\n", Want: "v:Float / 1 / -Infinity / Infinity"},
	})
	testkit.Check(t, "t.json", map[string]testkit.Case{
		"among literals": {Content: `[{"v":9,"w":"NA"},{"v":"NA","w":"NO"}]`, Want: "v:Int|w:String / 9|NA / ∅|NO"},
		"quoted numbers": {Content: `[{"v":"9"},{"v":"100"}]`, Want: "v:String / 9 / 100"},
		"some quoted":    {Content: `[{"v":9},{"v":"100"}]`, Want: "v:String / 9 / 100", Asked: "t.v:type", Answered: answers{"numbers": "v:Int / 9 / 100"}},
	})
}

func TestDoubtsOfAColumnAreQuestions(t *testing.T) {
	testkit.Check(t, "t.csv", map[string]testkit.Case{
		"a bound": {Content: "v\n9\n100\n<5\n", Want: "v:String / 9 / 100 / <5", Asked: "t.v:type",
			Answered: answers{"numbers": "v:Int / 9 / 100 / ∅", "text": "v:String / 9 / 100 / <5"}},
		"units":       {Content: "id,v\n,kg\n1,1\n2,2\n", Want: "id:Int|v:String / ∅|kg / 1|1 / 2|2", Asked: "t.v:type"},
		"among dates": {Content: "v\n31/1/2024\nunknown\n", Want: "v:String / 31/1/2024 / unknown", Asked: "t.v:type", Answered: answers{"dates": "v:Date / 2024-01-31 / ∅"}},
		"amounts":     {Content: "v\n$1.50\n(2)\n3%\n", Want: "v:String / $1.50 / (2) / 3%", Asked: "t.v:type", Answered: answers{"numbers": "v:Float / 1.5 / -2 / 3"}},
		"two orders":  {Content: "v\n31/01/2024\n01/31/2024\n", Want: "v:String / 31/01/2024 / 01/31/2024", Asked: "t.v:type"},
		"short years": {Content: "v\n1/2/24\n", Want: "v:String / 1/2/24", Asked: "t.v:year", Answered: answers{"mdy": "v:Date / 2024-01-02", "dmy": "v:Date / 2024-02-01"}},
		"serials": {Content: "start_date,zip\n45322,45322\n", Want: "start_date:Int|zip:Int / 45322|45322", Asked: "t.start_date:serial",
			Answered: answers{"dates": "start_date:Date|zip:Int / 2024-01-31|45322", "numbers": "start_date:Int|zip:Int / 45322|45322"}},
		"zeros": {Content: "v\n250.10\n250.1\n401.9\n", Want: "v:Float / 250.1 / 250.1 / 401.9", Asked: "t.v:zeros",
			Answered: answers{"text": "v:String / 250.10 / 250.1 / 401.9", "numbers": "v:Float / 250.1 / 250.1 / 401.9"}},
		"commas": {Content: "k,v\n0.5,\"1,54\"\n1,\"2,5\"\n", Want: "k:Float|v:String / 0.5|1,54 / 1|2,5", Asked: "t.v:comma",
			Answered: answers{"numbers": "k:Float|v:Float / 0.5|1.54 / 1|2.5"}},
		"pairs": {Content: "variant\tAD\nrs1\t12,8\nrs2\t7,10\nrs3\t7,1\n", Want: "variant:String|AD:String / rs1|12,8 / rs2|7,10 / rs3|7,1", Asked: "t.AD:comma"},

		"diagnoses":    {Content: "dx\n250.10\n250.1\n401.9\n", Want: "dx:String / 250.10 / 250.1 / 401.9"},
		"padded":       {Content: "v\n1.50\n2.25\n1.5e0\n3.5\n", Want: "v:Float / 1.5 / 2.25 / 1.5 / 3.5"},
		"from pandas":  {Content: "code\n1.0\n12.0\n", Want: "code:Float / 1 / 12"},
		"codes":        {Content: "v\n100\n007\n200\n", Want: "v:String / 100 / 007 / 200"},
		"chromosomes":  {Content: "chr\n1\n2\n10\nX\n", Want: "chr:String / 1 / 2 / 10 / X"},
		"versions":     {Content: "v\n1.2.10\n", Want: "v:String / 1.2.10"},
		"few numbers":  {Content: "v\na\nb\nc\n5\n", Want: "v:String / a / b / c / 5"},
		"set by types": {Content: "day,v\n45322,1\n", Options: testkit.Typed("day", catalog.Date), Want: "day:Date|v:Int / 2024-01-31|1"},
	})
	late := "v\n" + strings.Repeat("Not Available\n", 500) + strings.Repeat("12\n7\n", 200)
	testkit.Expect(t, testkit.Asked(testkit.Capture(t, testkit.Open(t, testkit.Write(t, t.TempDir(), "t.csv", late), files.Options{}), nil)), "t.v:type")
}

func TestATotalIsAQuestion(t *testing.T) {
	const summed, without, with = "n,v\na,1\nb,2\nTotal,3\n", "n:String|v:Int / a|1 / b|2", "n:String|v:Int / a|1 / b|2 / Total|3"
	testkit.Check(t, "t.csv", map[string]testkit.Case{
		"a sum":        {Content: summed, Want: without, Asked: "t:total", Answered: answers{"total": without, "row": with}},
		"rounded":      {Content: "id;n;v\n1;a;1,51\n2;b;2,26\n;SUM:;3,8\n", Want: "id:Int|n:String|v:Float / 1|a|1.51 / 2|b|2.26", Asked: "t:total"},
		"no sum":       {Content: "n,v\nShell,1\nBP,2\nTotal,4\n", Want: "n:String|v:Int / Shell|1 / BP|2 / Total|4", Asked: "t:total"},
		"not the last": {Content: "n,v\nShell,1\nTotal,1\nBP,2\n", Want: "n:String|v:Int / Shell|1 / Total|1 / BP|2"},
		"by its line":  {Content: summed, Options: files.Options{LastRow: "3"}, Want: without},
		"as a row":     {Content: summed, Options: files.Options{LastRow: "4"}, Want: with},
		"to the end":   {Content: summed, Options: files.Options{LastRow: "end"}, Want: with},
		"above it":     {Content: summed, Options: files.Options{LastRow: "above_total"}, Want: without},
		"all text":     {Content: summed, Options: files.Options{AllText: true}, Want: "n:String|v:String / a|1 / b|2 / Total|3"},
	})
}

func TestTextThatFormat4PublishedStaysBesideItsBetterType(t *testing.T) {
	folder := t.TempDir()
	c := testkit.Open(t, testkit.Write(t, folder, "t.csv", "v\n1.50\nNA\n"), files.Options{})
	schema := &catalog.Schema{Tables: []*catalog.CapturedTable{{
		TableDef: catalog.TableDef{Name: catalog.TableName{Name: "t"}},
		Columns:  []catalog.ColumnDef{{Name: "v", Type: catalog.String.Type()}},
	}}}
	for range 2 {
		schema = testkit.Capture(t, c, schema)
		testkit.Expect(t, testkit.Show(t, c, schema, "t"), "v:String|v_v2:Float / 1.50|1.5 / NA|∅")
		testkit.Expect(t, testkit.Asked(schema), "t.v:type")
		testkit.Write(t, folder, "t.csv", "v\n1.50\nNA\n\n")
	}
}
