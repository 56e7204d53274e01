package format_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"

	"golang.org/x/text/encoding/unicode"

	"qis/catalog"
	"qis/sources"
	"qis/sources/files/format"
)

func TestSavedInAnyWayGivesTheSameTable(t *testing.T) {
	const clean = "id,name,mass,seen\n1,Zoë,1234.5,2024-01-31\n2,Bo,-0.25,2024-02-03\n"
	const want = "id:Int|name:String|mass:Float|seen:Date / 1|Zoë|1234.5|2024-01-31 / 2|Bo|-0.25|2024-02-03"
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	dates := func(a, b string) string { return swap("2024-01-31", a, "2024-02-03", b) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":              clean,
		"tabs":               swap(",", "\t"),
		"pipes":              swap(",", "|"),
		"decimal commas":     swap("1234.5", "1.234,5", ",", ";", ".", ","),
		"commas in TSV":      swap(",", "\t", ".", ","),
		"thousands":          swap("1234.5", `"1,234.5"`),
		"exponents":          swap("1234.5", "1.2345E3", "-0.25", "−25e-2"),
		"CRLF":               swap("\n", "\r\n"),
		"CR":                 swap("\n", "\r"),
		"no last newline":    strings.TrimSpace(clean),
		"BOM":                "\ufeff" + clean,
		"UTF-16":             utf16,
		"padding":            swap(",", " , ", "Bo", ` "Bo"`),
		"trailing separator": swap("\n", ",\n"),
		"blank rows":         "\n" + swap("\n", "\n\n,,,\n  \n"),
		"title":              "Weights\n" + clean,
		"padded title":       "Weights,,,\n,,,\n" + clean,
		"notes":              "Exported,2024-03-01\nBy,Ann\n\n" + clean,
		"comments":           "# a,\"b\n!c\n# one, two, three, four\n" + clean + "# end\n",
		"commented header":   "## version 2\n#" + clean,
		"sep line":           "sep=^\n" + swap(",", "^"),
		"day first":          dates("31/01/2024", "03/02/2024"),
		"month first":        dates("1/31/2024", "2/3/2024"),
		"dots":               dates("31.01.2024", "3.2.2024"),
		"year first":         dates("2024/01/31", "2024/2/3"),
		"month names":        dates("31-JAN-2024", `"February 3, 2024"`),
	} {
		t.Run(name, func(t *testing.T) { testkit.Expect(t, testkit.Loaded(t, "t.csv", content, files.Options{}), want) })
	}
	testkit.Expect(t, testkit.Loaded(t, "t.CSV.gz", testkit.Zipped(t, clean), files.Options{}), want)
	testkit.Expect(t, testkit.Loaded(t, "t.csv", swap("ë", "\xeb"), files.Options{Encoding: "windows-1252"}), want)
	testkit.Expect(t, testkit.Loaded(t, "t.csv", "a,b,c,d\nx,\"y\n"+clean, files.Options{HeaderRow: new(3)}), want)
	testkit.Expect(t, testkit.Loaded(t, "t.csv", dates("45322", "20240203"), testkit.Typed("seen", catalog.Date)), want)
	testkit.Expect(t, testkit.Loaded(t, "t.csv", dates("31/1/24", "3/2/24"), files.Options{DateOrder: "dmy"}), want)
}

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		content string
		options files.Options
		want    string
	}{
		{"a,A,a,,a_2,_rowid_\n1,2,3,4,5,6\n", files.Options{}, "a:Int|A:Int|a_3:Int|column_4:Int|a_2:Int|_rowid_:Int / 1|2|3|4|5|6"},
		{"\"x\"\"); --\",价格\na,1\n", files.Options{}, `x"); --:String|价格:Int / a|1`},
		{"a\n\"\"\n\nx\n", files.Options{}, "a:String / ∅ / x"},
		{"a,b\n", files.Options{}, "a:String|b:String"},
		{",v\n0,5\n1,6\n", files.Options{}, "column_1:Int|v:Int / 0|5 / 1|6"},
		{"1,Ann\n2,Bo\n", files.Options{}, "column_1:Int|column_2:String / 1|Ann / 2|Bo"},
		{"a,b\nc,d\n", files.Options{HeaderRow: new(0)}, "column_1:String|column_2:String / a|b / c|d"},
		{"land,2019,2020\nNO,1,2\n", files.Options{}, "land:String|2019:Int|2020:Int / NO|1|2"},
		{"color,name\n#fff,white\n", files.Options{}, "color:String|name:String / #fff|white"},
		{"alias\na|b\nc\nd\n", files.Options{}, "alias:String / a|b / c / d"},
		{"a\tb\n\"Big\" gene\t5\" disk\n", files.Options{}, `a:String|b:String / "Big" gene|5" disk`},
		{"a,b\n\" x\r\ny \",\" 1 \"\n", files.Options{}, "a:String|b:Int /  x\r\ny |1"},
		{"a,b\n1,NA\nNA,x\n", files.Options{Nulls: []string{"NA"}}, "a:Int|b:String / 1|∅ / ∅|x"},
		{"a,b,c\n1, x,\n", files.Options{AllText: true}, "a:String|b:String|c:String / 1| x|"},
		{"a,b\n007,x\n12.0,y\n", testkit.Typed("a", catalog.BigInt), "a:BigInt|b:String / 7|x / 12|y"},
		{"a,b\n-inf,x\nNaN,y\n", testkit.Typed("a", catalog.Float), "a:Float|b:String / -Infinity|x / NaN|y"},
		{"a,b\n1.50,x\n", testkit.Typed("a", catalog.Decimal), "a:Decimal|b:String / 1.50|x"},
		{"a,b\n01/02/2024,x\n", testkit.Typed("a", catalog.String), "a:String|b:String / 01/02/2024|x"},
		{"a,b\n01/02/2024,13/02/2024\n", files.Options{}, "a:Date|b:Date / 2024-02-01|2024-02-13"},
		{"a,b\n01/02/2024,x\n", files.Options{DateOrder: "mdy"}, "a:Date|b:String / 2024-01-02|x"},
		{"a;b\n1.234;0,5\n", files.Options{}, "a:Int|b:Float / 1234|0.5"},
		{"a;b\n1.234;x\n", files.Options{DecimalMark: ","}, "a:Int|b:String / 1234|x"},
		{"a,b\n\"1,2\",0.5\n", files.Options{}, "a:String|b:Float / 1,2|0.5"},
	} {
		testkit.Expect(t, testkit.Loaded(t, "t.csv", c.content, c.options), c.want)
	}
}

func TestFaultsNameTheLineAndTheOption(t *testing.T) {
	keyed := files.Options{Keys: map[string][]string{"t": {"a"}}}
	for _, c := range []struct {
		content string
		options files.Options
		want    []string
	}{
		{"", files.Options{}, []string{"line 1", "empty"}},
		{"# nothing\n", files.Options{}, []string{"only comments"}},
		{"id,na", files.Options{}, []string{"line 1", "cut short"}},
		{"a,b\n\"1\n\",2\n3", files.Options{}, []string{"line 4", "1 cells", "separator"}},
		{"a,b\n1,2\n4,5,6\n", files.Options{}, []string{"line 3", "3 cells", "header_row"}},
		{"a,b\n1,\"x\n2,y\n", files.Options{}, []string{"line 2", "never closed"}},
		{"a,b\n1,\"x\"y\n", files.Options{}, []string{"line 2", "closing quote"}},
		{"a,b\n1,\xeb\n", files.Options{}, []string{"line 2", "encoding"}},
		{"a\x00,\x00b\x00", files.Options{}, []string{"line 1", "utf-16le"}},
		{"a,b\n1,01/01/2024\n2,01/02/2024\n", files.Options{}, []string{"line 3", `"01/02/2024"`, "date_order"}},
		{"a,b\n45322,x\n01/02/2024,y\n", testkit.Typed("a", catalog.Date), []string{"line 3", "date_order"}},
		{"a,b\nx,\"1,234\"\n", files.Options{}, []string{"line 2", `"1,234"`, "decimal"}},
		{"a;b\nx;1.234\n", files.Options{}, []string{"line 2", "decimal"}},
		{"gene,6,12\nA,1,2\nB,3,4\n", files.Options{}, []string{"line 1", "header_row"}},
		{"name\nSmith, J\nDoe, K\n", files.Options{}, []string{"line 1", "header_row", "separator"}},
		{"Who,,Size,\nid,name,h,w\n1,a,2,3\n", files.Options{}, []string{"line 2", "header_row"}},
		{"a,b\n1,2\n", files.Options{HeaderRow: new(9)}, []string{"line 9", "header_row"}},
		{"a,b\n1,2\nx,3\n", testkit.Typed("a", catalog.Int), []string{"line 3", `"x"`, "nulls"}},
		{"a,b\n1,x\n\n2,y\n1,z\n", keyed, []string{"line 5", `a = "1"`, "line 2"}},
		{"a,b\n1.00000000000000000001,x\n1.000000000000000000010,y\n", keyed, []string{"line 3", "line 2"}},
		{"a,b\n1,x\n,y\n", keyed, []string{"line 3", "key"}},
		{"A,b\n1,x\n1,y\n", keyed, []string{"line 3", `A = "1"`}},
		{strings.Repeat("a,", 2000) + "a\n", files.Options{Separator: ","}, []string{"line 1", "limit"}},
		{"a\n" + strings.Repeat("x", 16<<20+1), files.Options{}, []string{"line 2", "limit"}},
	} {
		_, err := testkit.Open(t, testkit.Write(t, t.TempDir(), "t.csv", c.content), c.options).Capture(t.Context(), nil)
		testkit.ExpectError(t, err, append(c.want, "t.csv")...)
		testkit.Expect(t, sources.FailureOf(err), sources.Unavailable)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	folder := t.TempDir()
	whole, huge := testkit.Zipped(t, "a,b\n"+strings.Repeat("1,2\n", 100)), testkit.Write(t, folder, "huge.csv", "")
	if err := os.Truncate(huge, format.DefaultMaxSize+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		huge:                    "limit",
		folder + "/missing.csv": "no such file",
		t.TempDir():             "no data files",
		testkit.Write(t, folder, "cut.csv.gz", whole[:len(whole)-4]):                                             "cut short",
		testkit.Write(t, folder, "book.xlsb", "PK"):                                                              "save the workbook",
		testkit.Write(t, folder, "bomb.csv.gz", testkit.Zipped(t, strings.Repeat("a", 1000)+"\n"+bombContent())): "max_unzipped",
	} {
		_, err := testkit.Open(t, path, files.Options{}).Capture(t.Context(), nil)
		testkit.ExpectError(t, err, path, want)
	}
}

// bombContent is just past the size from which the ratio of unzipping is checked.
func bombContent() string { return strings.Repeat(strings.Repeat("a", 1<<20-1)+"\n", 33) }

func TestReadsWhatEncodingCSVWrites(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "é", ",", ";", "\t", `"`, "\n", "\r\n", " ", "#", "1"}
	want := make([][]string, 3000)
	for i := range want {
		want[i] = []string{fmt.Sprint(i), "", ""}
		for range random.IntN(20) {
			want[i][1+random.IntN(2)] += pieces[random.IntN(len(pieces))]
		}
	}
	var content strings.Builder
	if err := csv.NewWriter(&content).WriteAll(append([][]string{{"n", "a", "b"}}, want...)); err != nil {
		t.Fatal(err)
	}
	c := testkit.Open(t, testkit.Write(t, t.TempDir(), "t.csv", content.String()), files.Options{AllText: true})
	schema := testkit.Capture(t, c, nil)
	if !reflect.DeepEqual(testkit.RowsOf(t, testkit.Compile(t, c, schema, testkit.ScanOf(t, schema, "t"))), want) {
		t.Error("the rows differ from those written")
	}
}
