package format_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"

	"golang.org/x/text/encoding/unicode"
)

func selecting(table, path string) files.Options {
	return files.Options{Tables: map[string]string{table: path}}
}

func TestXML(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?><r><g><n>é</n></g></r>`)
	const shop = `<r><a k="x"><g id="1"><g id="2"/></g></a><a k="y"><g id="3"/></a></r>`
	for name, c := range map[string]struct {
		content, want string
		options       files.Options
	}{
		"attributes and nested values": {content: `<r>
			<g id="007"> <n> A </n> <at chr="1"><band>2</band></at> </g>
			<g id="8"><n><![CDATA[<B>]]> &amp; c</n><at/></g></r>`,
			want: "g = id:String|n:String|at_chr:Int|at_band:Int / 007|A|1|2 / 8|<B> & c|∅|∅"},
		"repeated children": {content: `<r><g><n>A</n></g><g><n>B</n><x><alias k="1">p</alias><alias>q</alias></x></g><g><x><alias>s</alias></x></g></r>`,
			want: "g = _row:Int|n:String / 1|A / 2|B / 3|∅\nalias in g = _row:Int|_parent_id:Int|value:String|k:Int / 1|2|p|1 / 2|2|q|∅ / 3|3|s|∅"},
		"a list of one": {content: `<r><g><tags><tag>a</tag></tags><n>1</n></g></r>`, options: files.Options{Repeated: []string{"n"}},
			want: "g = _row:Int / 1\ntag in g = _row:Int|_parent_id:Int|value:String / 1|1|a\nn in g = _row:Int|_parent_id:Int|value:Int / 1|1|1"},
		"one name in two places": {content: `<r><a><x>1</x><x>2</x></a><b><x>3</x><x>4</x></b></r>`,
			want: "a = _row:Int / 1\na_x in a = _row:Int|_parent_id:Int|value:Int / 1|1|1 / 2|1|2\n" +
				"b = _row:Int / 1\nb_x in b = _row:Int|_parent_id:Int|value:Int / 1|1|3 / 2|1|4"},
		"values outside records": {content: `<r v="2"><made>2024-01-31</made><g a="1"/></r>`, want: "g = a:Int / 1\nt_document = v:Int|made:Date / 2|2024-01-31"},
		"the root is the record": {content: `<g><n>A</n></g>`, want: "g = n:String / A"},
		"markup within text": {content: `<r><g><t>H<sub>2</sub>O in <i>E.</i> <i>coli</i></t></g><g><t><i>All</i></t></g></r>`,
			want: "g = t:String / H2O in E. coli / All"},
		"namespaces": {content: `<r xmlns="u" xmlns:p="v" xmlns:i="http://www.w3.org/2001/XMLSchema-instance" i:schemaLocation="s">
			<g><p:n>1</p:n><n>2</n></g><q:g xmlns:q="u"><n xmlns="v">3</n><n i:nil="true"/></q:g></r>`,
			want: "g = p_n:Int|n:Int / 1|2 / 3|∅"},
		"contested names":  {content: `<r><g id="1"><a><b>2</b></a><id>3</id><a_b>4</a_b></g></r>`, want: "g = id_2:Int|a_b_2:Int|id:Int|a_b:Int / 1|2|3|4"},
		"entities":         {content: `<!DOCTYPE r [<!ENTITY a "x&#233;"><!ENTITY b '&a;y'>]><r><g n="&b;&copy;"/></r>`, want: "g = n:String / xéy©"},
		"Latin-1":          {content: "<?xml version='1.0' encoding='ISO-8859-1'?><r><g><n>\xe9</n></g></r>", want: "g = n:String / é"},
		"UTF-16":           {content: utf16, want: "g = n:String / é"},
		"gzip":             {content: testkit.Zipped(t, `<r><g a="1"/></r>`), want: "g = a:Int / 1"},
		"nulls":            {content: `<r><g><x>1</x><x>2</x></g></r>`, options: files.Options{Nulls: []string{"1"}, AllText: true}, want: "g = _row:Int / 1\nx in g = _row:Int|_parent_id:Int|value:String / 1|1|∅ / 2|1|2"},
		"a plain path":     {content: shop, options: selecting("t", "//g"), want: "t = id:Int|g_id:Int / 1|2 / 2|∅ / 3|∅"},
		"an ancestor test": {content: shop, options: selecting("t", "/r/a[@k='y']/g"), want: "t = id:Int / 3"},
		"any XPath":        {content: shop, options: selecting("t", "//a[last()]/g | //g[@id > 1][not(../@k)]"), want: "t = _name:String|id:Int / g|2 / g|3"},
		"with a prefix":    {content: `<r xmlns:p="u"><p:g a="1"/><g a="2"/></r>`, options: selecting("t", "//p:g"), want: "t = a:Int / 1"},
		"with no prefix":   {content: `<r xmlns:p="u"><p:g a="1"/><g a="2"/></r>`, options: selecting("t", "//g"), want: "t = a:Int / 1 / 2"},
	} {
		t.Run(name, func(t *testing.T) { testkit.Expect(t, testkit.LoadedAll(t, "t.xml", c.content, c.options), c.want) })
	}
}

func TestJSON(t *testing.T) {
	const two = "t = a:Int|b_c:String / 1|x / 2|∅"
	for name, c := range map[string]struct {
		content, want string
		options       files.Options
	}{
		"an array":          {content: "\ufeff" + `[{"a":1,"b":{"c":"x"}},{"b":null,"a":2}]`, want: two},
		"lines":             {content: "{\"a\":1,\"b\":{\"c\":\"x\"}}\r\n\r\n{\"a\":2}", want: two},
		"pages":             {content: `[{"a":1,"b":{"c":"x"}}] [{"a":2}]`, want: two},
		"a wrapped array":   {content: `{"errors":[],"data":{"hits":[{"a":1,"b":{"c":"x"}},{"a":2}]}}`, want: two},
		"several arrays":    {content: `{"x":[{"a":1}],"y":[{"a":2}],"page":3}`, want: "x = a:Int / 1\ny = a:Int / 2\nt_document = page:Int / 3"},
		"one record":        {content: `{"a":1,"b":{"c":true}}`, want: "t = a:Int|b_c:Boolean / 1|t"},
		"records by key":    {content: `{"7":{"a":1},"bo":{"b":0,"a":2}}`, want: "t = _name:String|a:Int|b:Int / 7|1|∅ / bo|2|0"},
		"a path":            {content: `{"x":[{"a":1},{"a":5}],"y":[{"a":2}]}`, options: selecting("big", "/x[a > 1]"), want: "big = a:Int / 5"},
		"strings stay text": {content: `[{"a":"12","b":"","c":" x ","d":"true"},{"a":3,"b":null}]`, want: "t = a:String|b:String|c:String|d:String / 12|| x |true / 3|∅|∅|∅"},
		"numbers stay exact": {content: `[{"a":9007199254740993,"b":1E5,"c":12345678901234567.890,"d":1.234},{"a":"","b":"NA"}]`,
			options: files.Options{DecimalMark: ",", Nulls: []string{"NA"}},
			want:    "t = a:BigInt|b:Float|c:Decimal|d:Float / 9007199254740993|100000|12345678901234567.890|1.234 / ∅|∅|∅|∅"},
		"dates": {content: `[{"a":"2024-01-31","b":"2024-01-31T10:00:00+01:00"}]`, want: "t = a:Date|b:DateTime / 2024-01-31|2024-01-31 09:00:00+00"},
		"arrays": {content: `[{"tags":[]},{"tags":["a",null],"m":[[1],[2]]}]`,
			want: "t = _row:Int / 1 / 2\ntags in t = _row:Int|_parent_id:Int|value:String / 1|2|a / 2|2|∅\n" +
				"m in t = _row:Int|_parent_id:Int / 1|2 / 2|2\nm_item in m = _row:Int|_parent_id:Int|value:Int / 1|1|1 / 2|2|2"},
	} {
		t.Run(name, func(t *testing.T) { testkit.Expect(t, testkit.LoadedAll(t, "t.json", c.content, c.options), c.want) })
	}
}

func TestNestedFaults(t *testing.T) {
	laughs := `<!DOCTYPE r [<!ENTITY e0 "ha">`
	for i := 1; i < 10; i++ {
		laughs += fmt.Sprintf(`<!ENTITY e%d "%s">`, i, strings.Repeat(fmt.Sprintf("&e%d;", i-1), 10))
	}
	for _, c := range [][3]string{
		{"t.xml", "", "the file is empty"},
		{"t.xml", "<r/>", "holds no records"},
		{"t.xml", "<r>\n<g><n>1</n>", "line 2: the file ends within <g>"},
		{"t.xml", "<r>\n\n<g></n></r>", "line 3: <g> is closed by </n>"},
		{"t.xml", "<g a='1'/>\n<g a='2'/>", "line 2: <g> is a second root"},
		{"t.xml", "<r><g>a & b</g></r>", "&amp;"},
		{"t.xml", "<r><g a='1' a='2'/></r>", "given twice"},
		{"t.xml", "<r><g>\xe9</g></r>", "set encoding"},
		{"t.xml", laughs + "]><r><g>&e9;</g></r>", "never loaded"},
		{"t.xml", strings.Repeat("<a>", 101), "max_depth"},
		{"t.xml", "<r>\n<g d='01/02/2024'/></r>", "line 2: \"01/02/2024\" in column \"d\""},
		{"t.json", " ", "the file is empty"},
		{"t.json", `[{"a":NaN}]`, "write null"},
		{"t.obo", "[Term]", "under ontologies"},
		{"t.json", "7", "no records"},
		{"t.json", "[\n{\"a\":1},\n{\"a\":", "line 3: the file ends"},
		{"t.json", "[\n{\"a\":1,\"a\":2}]", `line 2: an object has the member "a" twice`},
		{"t.json", "[{\"a\":\"\xe9\"}]", "set encoding"},
		{"t.jsonl", "{\"a\":1}\n{\"a\":NaN}\n", "line 2: this is not valid JSON"},
		{"t.json", strings.Repeat("[", 101), "max_depth"},
	} {
		testkit.ExpectError(t, testkit.RefusalOf(t, c[0], c[1], files.Options{}), c[0], c[2])
	}
	testkit.ExpectError(t, testkit.RefusalOf(t, "t.xml", "<r><g a='1'/></r>", selecting("t", "//G")), "//G matches nothing", "r, g")
	testkit.ExpectError(t, testkit.RefusalOf(t, "t.xml", "<r><g a='1'/></r>", selecting("t", "//@a")), "must select elements")
	_, err := files.New("t.xml", selecting("t", "//["))
	testkit.ExpectError(t, err, "not an XPath")
}

func TestExternalEntitiesAreNeverLoaded(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("an entity was fetched") }))
	defer server.Close()
	doctype := fmt.Sprintf(`<!DOCTYPE r SYSTEM %[1]q [<!ENTITY %% p SYSTEM %[1]q> %%p; <!ENTITY web SYSTEM %[1]q> <!ENTITY file SYSTEM "file://%s">]>`,
		server.URL, testkit.Write(t, t.TempDir(), "secret", "x"))
	testkit.Expect(t, testkit.LoadedAll(t, "t.xml", doctype+`<r><g a="1"/></r>`, files.Options{}), "g = a:Int / 1")
	for _, entity := range []string{"&web;", "&file;"} {
		testkit.ExpectError(t, testkit.RefusalOf(t, "t.xml", doctype+"<r><g>"+entity+"</g></r>", files.Options{}), entity, "never loaded")
	}
}

func TestNestedTablesKeepTheirNamesAndShapes(t *testing.T) {
	for _, c := range [][4]string{
		{"t.xml", `<r><g><x>1</x><x>2</x></g></r>`, `<r><g><x>3</x></g></r>`, "g = _row:Int / 1\nx in g = _row:Int|_parent_id:Int|value:Int / 1|1|3"},
		{"t.xml", `<r><g id="1"/></r>`, `<r><g id="1"><id>2</id></g></r>`, "g = id:Int|id_2:Int / 1|2"},
		{"t.xml", `<r><g a="1"><x>1</x><x>2</x></g></r>`, `<r/>`, "g = _row:Int|a:Int\nx in g = _row:Int|_parent_id:Int|value:Int"},
		{"t.json", `[{"a":1}]`, `[]`, "t = a:Int"},
		{"t.json", `[{"x":[{"a":1}]}]`, `[{"x":[]}]`, "t = _row:Int / 1\nx in t = _row:Int|_parent_id:Int|a:Int"},
		{"t.json", `{"x":[{"a":1}]}`, `{"y":[{"a":2}],"x":[{"a":1}]}`, "y = a:Int / 2\nt = a:Int / 1"},
	} {
		folder := t.TempDir()
		connector := testkit.Open(t, testkit.Write(t, folder, c[0], c[1]), files.Options{})
		first := testkit.Capture(t, connector, nil)
		testkit.Write(t, folder, c[0], c[2])
		testkit.Expect(t, testkit.ShowAll(t, connector, testkit.Capture(t, connector, first)), c[3])
	}
}

func TestFilesOfAFolderShareNoNames(t *testing.T) {
	folder := t.TempDir()
	testkit.Write(t, folder, "b.xml", `<r><g a="2"/><h a="0"/></r>`)
	testkit.Write(t, folder, "h.csv", "a\n3\n")
	first := testkit.Capture(t, testkit.Open(t, folder, files.Options{}), nil)
	testkit.Write(t, folder, "a.xml", `<r><g a="1"/></r>`)
	restarted := testkit.Open(t, folder, files.Options{})
	testkit.Expect(t, testkit.ShowAll(t, restarted, testkit.Capture(t, restarted, first)), "a_g = a:Int / 1\ng = a:Int / 2\nb_h = a:Int / 0\nh = a:Int / 3")
}

func TestRowsSpanTheChunksOfTheSpool(t *testing.T) {
	var content, parents, children strings.Builder
	for i := 1; i <= 3000; i++ {
		note := strings.Repeat("x", i%7*i%11)
		fmt.Fprintf(&content, "{\"note\":%q,\"k\":[%d,%d]}\n", note, i, -i)
		fmt.Fprintf(&parents, " / %d|%s", i, note)
		fmt.Fprintf(&children, " / %d|%d|%[2]d / %d|%[2]d|-%[2]d", 2*i-1, i, 2*i)
	}
	want := "t = _row:Int|note:String" + parents.String() + "\nk in t = _row:Int|_parent_id:Int|value:Int" + children.String()
	testkit.Expect(t, testkit.LoadedAll(t, "t.jsonl", content.String(), files.Options{}) == want, true)
}
