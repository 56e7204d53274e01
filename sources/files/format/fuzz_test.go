package format_test

import (
	"os"
	"path/filepath"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"

	"qis/internal/testkit/filetest"
	"qis/sources"
	"qis/sources/files/fault"
)

// fuzzReader expects any content to be refused as a fault of the file, or else to give tables that can be read.
func fuzzReader(f *testing.F, extension string, seeds ...string) {
	for _, format := range filetest.Formats {
		whole := format.Save(f, filetest.Table{Name: "t", Header: []string{"id", "v"}, Rows: [][]string{{"1", "é\n"}, {"2", ""}}})
		seeds = append(seeds, whole)
		if format.Extension == extension {
			seeds = append(seeds, whole[:len(whole)/2], whole[:len(whole)-1], whole[1:], whole+whole, testkit.Zipped(f, whole))
		}
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		path := filepath.Join(t.TempDir(), "t."+extension)
		testkit.Expect(t, os.WriteFile(path, content, 0o600), nil)
		c := testkit.Open(t, path, files.Options{Limits: files.Limits{Unzipped: 1 << 20}})
		schema, err := c.Capture(t.Context(), nil)
		if err == nil {
			testkit.ShowAll(t, c, schema)
		} else if fault.Find(err) == nil || sources.FailureOf(err) != sources.Unavailable {
			t.Errorf("the error is no fault of the file: %v", err)
		}
	})
}

func FuzzDelimited(f *testing.F) {
	fuzzReader(f, "csv", "", "\ufeffsep=;\r\nTitle\r\n\r\na;a;\r\n1.234,5;31.01.2024;\r\nTotal;1;\r\n", "# c\n\"a\"\"\",b\n1e999,\"\n", "\xff\xfea\x00\n\x00",
		"1,2\n3,4\n", "rowid,_rowid_,ROWID\n1,2,3\n", "d\n1/31/2024 2:30 PM\n2024-01-31T10:00:00.5+01\n", ",\n,\n1,\n")
}

func FuzzXML(f *testing.F) {
	fuzzReader(f, "xml", "<r/>", `<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r xmlns:p="u"><g p:n="&b;">t<i>1</i><i/></g><G><_row>1</_row></G></r>`,
		"<?xml version='1.0' encoding='latin1'?><r><g>\xe9<![CDATA[<]]></g><g/></r>", "<a><a><a></a>")
}

func FuzzJSON(f *testing.F) {
	fuzzReader(f, "json", "[]", "[{}]", `{"a":[{"b":[[1],[]],"":null}],"A":[{"_row":1e400}]}`, `{"x":{"a":1},"y":{"a":"\u0000"}}`, `[1,"a",{"b":[]},[null]] {}`,
		`[{"a\u0000":1," ":2}]`, `{"a\u0000":[{"b":1}],"c":[{"b":1}]}`, `{"a":[{"b":1}],"qis/manifest":[{"b":1}]}`)
}

func FuzzWorkbook(f *testing.F) {
	fuzzReader(f, "xlsx", workbookOf(f, `date1904="1"`, `name="t"`, sheetRow("a", "b")+sheetRow(styled(2, "1e300"), `<c r="XFD2" t="s"><v>9</v></c>`)),
		workbookOf(f, "", `name=""`, sheetRow("a_x0000_")+sheetRow(styled(4, "NaN"))))
}

func FuzzParquet(f *testing.F) {
	type nested struct {
		Tags []string `parquet:",list"`
		Map  map[string]*int32
	}
	fuzzReader(f, "parquet", "PAR1PAR1", "PAR1\xff\xff\xff\x7fPAR1", parquetOf(f, nested{Tags: []string{"a"}}, nested{Map: map[string]*int32{"k": nil}}))
}
