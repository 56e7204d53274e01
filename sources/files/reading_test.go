package files

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources"
)

func zipped(t testing.TB, content string) string {
	t.Helper()
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	if _, err := writer.Write([]byte(content)); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

func loaded(t *testing.T, fileName, content string, options Options) string {
	t.Helper()
	c := open(t, write(t, t.TempDir(), fileName, content), options)
	return show(t, c, capture(t, c, nil), "t")
}

func typed(column string, kind catalog.Kind) Options {
	return Options{Types: map[string]catalog.Type{"t." + column: kind.Type()}}
}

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
		t.Run(name, func(t *testing.T) { expect(t, loaded(t, "t.csv", content, Options{}), want) })
	}
	expect(t, loaded(t, "t.CSV.gz", zipped(t, clean), Options{}), want)
	expect(t, loaded(t, "t.csv", swap("ë", "\xeb"), Options{Encoding: "windows-1252"}), want)
	expect(t, loaded(t, "t.csv", "a,b,c,d\nx,\"y\n"+clean, Options{HeaderRow: new(3)}), want)
	expect(t, loaded(t, "t.csv", dates("45322", "20240203"), typed("seen", catalog.Date)), want)
	expect(t, loaded(t, "t.csv", dates("31/1/24", "3/2/24"), Options{DateOrder: "dmy"}), want)
}

func TestTypesComeFromTheWholeColumn(t *testing.T) {
	for cells, want := range map[string]string{
		"1|-2147483648|":                        "Int / 1 / -2147483648 / ∅",
		"1|2147483648":                          "BigInt / 1 / 2147483648",
		"9007199254740993":                      "BigInt / 9007199254740993",
		"9007199254740993|1.5":                  "Decimal / 9007199254740993 / 1.5",
		"99999999999999999999":                  "Decimal / 99999999999999999999",
		"12345678901234567.890|1":               "Decimal / 12345678901234567.890 / 1",
		"0.12345678901234567891":                "Decimal / 0.12345678901234567891",
		"0.30000000000000004|2|1e-300":          "Float / 0.30000000000000004 / 2 / 1e-300",
		"1.234|5.678":                           "Float / 1.234 / 5.678",
		"7|007":                                 "String / 7 / 007",
		"1E5|2310009E13|12":                     "String / 1E5 / 2310009E13 / 12",
		"1E5|0.5":                               "Float / 100000 / 0.5",
		"+4930123|+4420123":                     "String / +4930123 / +4420123",
		"SEPT2|MARCH1|2-Sep":                    "String / SEPT2 / MARCH1 / 2-Sep",
		"10.100.200.123":                        "String / 10.100.200.123",
		"1|NA":                                  "String / 1 / NA",
		"TRUE|false":                            "Boolean / t / f",
		"true|1":                                "String / true / 1",
		"2024-02-30":                            "String / 2024-02-30",
		"31/01/2024|01/31/2024":                 "String / 31/01/2024 / 01/31/2024",
		"2024-03-10T02:30:00.123456|2024-03-11": "LocalDateTime / 2024-03-10 02:30:00.123456 / 2024-03-11 00:00:00",
		"2024-03-10 02:30+05:30|1/31/2024 1:05 PM": "String / 2024-03-10 02:30+05:30 / 1/31/2024 1:05 PM",
		"2024-03-10T02:30:00+0530":                 "DateTime / 2024-03-09 21:00:00+00",
		"2024-03-10T02:30:00.123456789":            "String / 2024-03-10T02:30:00.123456789",
		"14:30|12:05:09 AM":                        "Time / 14:30:00 / 00:05:09",
		"|":                                        "String / ∅ / ∅",
	} {
		content := "k\tv\nx\t" + strings.ReplaceAll(cells, "|", "\nx\t") + "\n"
		got := strings.ReplaceAll(loaded(t, "t.tsv", content, Options{}), "x|", "")
		expect(t, strings.TrimPrefix(got, "k:String|v:"), want)
	}
	late := loaded(t, "t.csv", "v\n"+strings.Repeat("1\n", 5000)+"x\n", Options{})
	expect(t, late[:len("v:String")], "v:String")
}

func TestShapes(t *testing.T) {
	for _, c := range []struct {
		content string
		options Options
		want    string
	}{
		{"a,A,a,,a_2,_rowid_\n1,2,3,4,5,6\n", Options{}, "a:Int|A:Int|a_3:Int|column_4:Int|a_2:Int|_rowid_:Int / 1|2|3|4|5|6"},
		{"\"x\"\"); --\",价格\na,1\n", Options{}, `x"); --:String|价格:Int / a|1`},
		{"a\n\"\"\n\nx\n", Options{}, "a:String / ∅ / x"},
		{"a,b\n", Options{}, "a:String|b:String"},
		{",v\n0,5\n1,6\n", Options{}, "column_1:Int|v:Int / 0|5 / 1|6"},
		{"1,Ann\n2,Bo\n", Options{}, "column_1:Int|column_2:String / 1|Ann / 2|Bo"},
		{"a,b\nc,d\n", Options{HeaderRow: new(0)}, "column_1:String|column_2:String / a|b / c|d"},
		{"land,2019,2020\nNO,1,2\n", Options{}, "land:String|2019:Int|2020:Int / NO|1|2"},
		{"color,name\n#fff,white\n", Options{}, "color:String|name:String / #fff|white"},
		{"alias\na|b\nc\nd\n", Options{}, "alias:String / a|b / c / d"},
		{"a\tb\n\"Big\" gene\t5\" disk\n", Options{}, `a:String|b:String / "Big" gene|5" disk`},
		{"a,b\n\" x\r\ny \",\" 1 \"\n", Options{}, "a:String|b:Int /  x\r\ny |1"},
		{"a,b\n1,NA\nNA,x\n", Options{Nulls: []string{"NA"}}, "a:Int|b:String / 1|∅ / ∅|x"},
		{"a,b,c\n1, x,\n", Options{AllText: true}, "a:String|b:String|c:String / 1| x|"},
		{"a,b\n007,x\n12.0,y\n", typed("a", catalog.BigInt), "a:BigInt|b:String / 7|x / 12|y"},
		{"a,b\n-inf,x\nNaN,y\n", typed("a", catalog.Float), "a:Float|b:String / -Infinity|x / NaN|y"},
		{"a,b\n1.50,x\n", typed("a", catalog.Decimal), "a:Decimal|b:String / 1.50|x"},
		{"a,b\n01/02/2024,x\n", typed("a", catalog.String), "a:String|b:String / 01/02/2024|x"},
		{"a,b\n01/02/2024,13/02/2024\n", Options{}, "a:Date|b:Date / 2024-02-01|2024-02-13"},
		{"a,b\n01/02/2024,x\n", Options{DateOrder: "mdy"}, "a:Date|b:String / 2024-01-02|x"},
		{"a;b\n1.234;0,5\n", Options{}, "a:Int|b:Float / 1234|0.5"},
		{"a;b\n1.234;x\n", Options{DecimalMark: ","}, "a:Int|b:String / 1234|x"},
		{"a,b\n\"1,2\",0.5\n", Options{}, "a:String|b:Float / 1,2|0.5"},
	} {
		expect(t, loaded(t, "t.csv", c.content, c.options), c.want)
	}
}

func TestFaultsNameTheLineAndTheOption(t *testing.T) {
	keyed := Options{Keys: map[string][]string{"t": {"a"}}}
	for _, c := range []struct {
		content string
		options Options
		want    []string
	}{
		{"", Options{}, []string{"line 1", "empty"}},
		{"# nothing\n", Options{}, []string{"only comments"}},
		{"id,na", Options{}, []string{"line 1", "cut short"}},
		{"a,b\n\"1\n\",2\n3", Options{}, []string{"line 4", "1 cells", "separator"}},
		{"a,b\n1,2,3\n4,5,6\n", Options{}, []string{"line 2", "3 cells", "header_row"}},
		{"a,b\n1,\"x\n2,y\n", Options{}, []string{"line 2", "never closed"}},
		{"a,b\n1,\"x\"y\n", Options{}, []string{"line 2", "closing quote"}},
		{"a,b\n1,\xeb\n", Options{}, []string{"line 2", "encoding"}},
		{"a\x00,\x00b\x00", Options{}, []string{"line 1", "utf-16le"}},
		{"a,b\n1,01/01/2024\n2,01/02/2024\n", Options{}, []string{"line 3", `"01/02/2024"`, "date_order"}},
		{"a,b\n45322,x\n01/02/2024,y\n", typed("a", catalog.Date), []string{"line 3", "date_order"}},
		{"a,b\nx,\"1,234\"\n", Options{}, []string{"line 2", `"1,234"`, "decimal"}},
		{"a;b\nx;1.234\n", Options{}, []string{"line 2", "decimal"}},
		{"gene,6,12\nA,1,2\nB,3,4\n", Options{}, []string{"line 1", "header_row"}},
		{"name\nSmith, J\nDoe, K\n", Options{}, []string{"line 1", "header_row", "separator"}},
		{"Who,,Size,\nid,name,h,w\n1,a,2,3\n", Options{}, []string{"line 2", "header_row"}},
		{"a,b\n1,2\n", Options{HeaderRow: new(9)}, []string{"line 9", "header_row"}},
		{"a,b\n1,2\nx,3\n", typed("a", catalog.Int), []string{"line 3", `"x"`, "nulls"}},
		{"a,b\n1,x\n\n2,y\n1,z\n", keyed, []string{"line 5", `a = "1"`, "line 2"}},
		{"a,b\n1.00000000000000000001,x\n1.000000000000000000010,y\n", keyed, []string{"line 3", "line 2"}},
		{"a,b\n1,x\n,y\n", keyed, []string{"line 3", "key"}},
		{"A,b\n1,x\n1,y\n", keyed, []string{"line 3", `A = "1"`}},
		{strings.Repeat("a,", maxColumns) + "a\n", Options{Separator: ","}, []string{"line 1", "limit"}},
		{"a\n" + strings.Repeat("x", maxRecordBytes+1), Options{}, []string{"line 2", "limit"}},
	} {
		_, err := open(t, write(t, t.TempDir(), "t.csv", c.content), c.options).Capture(t.Context(), nil)
		expectError(t, err, append(c.want, "t.csv")...)
		expect(t, sources.FailureOf(err), sources.Unavailable)
	}
}

func TestFilesThatCannotBeRead(t *testing.T) {
	folder := t.TempDir()
	whole, huge := zipped(t, "a,b\n"+strings.Repeat("1,2\n", 100)), write(t, folder, "huge.csv", "")
	if err := os.Truncate(huge, DefaultMaxSize+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		huge:                    "limit",
		folder + "/missing.csv": "no such file",
		t.TempDir():             "no data files",
		write(t, folder, "cut.csv.gz", whole[:len(whole)-4]):                                     "cut short",
		write(t, folder, "book.xls", "PK"):                                                       "save the workbook",
		write(t, folder, "bomb.csv.gz", zipped(t, strings.Repeat("a", 1000)+"\n"+bombContent())): "max_unzipped",
	} {
		_, err := open(t, path, Options{}).Capture(t.Context(), nil)
		expectError(t, err, path, want)
	}
}

func bombContent() string { return strings.Repeat(strings.Repeat("a", 1<<20-1)+"\n", bombBytes>>20+1) }

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"separator":  {Separator: "ab"},
		"encoding":   {Encoding: "klingon"},
		"decimal":    {DecimalMark: ";"},
		"date_order": {DateOrder: "ydm"},
		"header_row": {HeaderRow: new(-1)},
		"keys":       {Keys: map[string][]string{"t": {"a", "a"}}},
		"types":      {Types: map[string]catalog.Type{"a": catalog.Int.Type()}},
	} {
		_, err := New("t.csv", options)
		expectError(t, err, want+":")
	}
}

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
	c := open(t, write(t, t.TempDir(), "t.csv", content.String()), Options{AllText: true})
	schema := capture(t, c, nil)
	if !reflect.DeepEqual(rowsOf(t, compile(t, c, schema, scanOf(t, schema, "t"))), want) {
		t.Error("the rows differ from those written")
	}
}

func TestTheFastDatesAgreeWithScalarParse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 20000 {
		cell, kind := fmt.Sprintf("%s-%02d-%02d", pick("0000", "1900", "2024", "9999"), random.IntN(14), random.IntN(33)), catalog.Date
		if random.IntN(4) > 0 {
			kind = catalog.LocalDateTime
			cell += fmt.Sprintf("%s%02d:%02d:%02d", pick("T", " "), random.IntN(25), random.IntN(62), random.IntN(62))
			cell += pick("", ".", ".000", ".120", ".123456", ".1234567")
			if zone := pick("", "Z", "+00:00", "-05:30", "+0100"); zone != "" {
				cell, kind = cell+zone, catalog.DateTime
			}
		}
		want, err := scalar.Parse(kind.Type(), cell)
		if got, ok := readISO(cell); ok != (err == nil) || string(got.value) != string(want) || (ok && got.kind != kind) {
			t.Fatalf("%s: got %s, want %s, %v", cell, got.value, want, err)
		}
	}
}

func TestValuesAreTheSameBelowTheSampledRows(t *testing.T) {
	const row, want = "7;-3;999999999;1.234,5;0,1;-99\n", " / 7|-3|999999999|1234.5|0.1|∅"
	got := loaded(t, "t.csv", "a;b;c;d;e;f\n"+strings.Repeat(row, 100), Options{Nulls: []string{"-99"}})
	expect(t, strings.Count(got, want), 100)
}
