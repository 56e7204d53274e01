package format_test

import (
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
	f.Fuzz(func(t *testing.T, content []byte) { expectTablesOrFault(t, "t."+extension, content) })
}

func expectTablesOrFault(t *testing.T, name string, content []byte) {
	c := testkit.Open(t, testkit.Write(t, t.TempDir(), name, string(content)), files.Options{Limits: files.Limits{Unzipped: 1 << 20}})
	schema, err := c.Capture(t.Context(), nil)
	if err == nil {
		testkit.ShowAll(t, c, schema)
	} else if fault.Find(err) == nil || sources.FailureOf(err) != sources.Unavailable {
		t.Errorf("the error is no fault of the file: %v", err)
	}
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

func FuzzTabbed(f *testing.F) {
	fuzzReader(f, "txt", "a\tb\n1\t\"\n2\t\"\n", "\"a\" \"b\"\n\"1\" 2 \"\\\"\"\n", "!Series_a\n!series_matrix_table_begin\na\tb\n1\t2\n!series_matrix_table_end",
		"##fileformat=VCF\n#CHROM\tPOS\n1\t2\n", "##gff-version 3\n1\tx\ty\t1\t2\n##FASTA\n", "!gaf-version\n", "a\tb\n1.10\t<5\n1.1\t6\n\nNote: x y\n")
}

func FuzzBED(f *testing.F) {
	fuzzReader(f, "bed", "track a\nchr1 1 2\n", "chr1\t1\t2\ta\t0\t+\t1\t2\n")
}

func FuzzOldWorkbook(f *testing.F) { fuzzReader(f, "xls") }

// fuzzWithin varies what a container holds, which changes to the bytes of a whole file seldom reach.
func fuzzWithin(f *testing.F, name string, wrap func(t *testing.T, content []byte) string, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) { expectTablesOrFault(t, name, []byte(wrap(t, content))) })
}

func FuzzSheet(f *testing.F) {
	fuzzWithin(f, "t.xlsx", func(t *testing.T, rows []byte) string { return workbookOf(t, "", `name="t"`, string(rows)) },
		sheetRow("id", "A", "", "", "k", "w")+sheetRow("", "m", "s", "", "1", "2")+sheetRow("x", styled(1, "2"), "1.50")+`<mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/>`)
}

func FuzzOpenDocument(f *testing.F) {
	fuzzWithin(f, "t.ods", func(t *testing.T, content []byte) string { return filetest.OpenDocument(t, string(content)) },
		`<table name="t"><table-row number-rows-repeated="2"><table-cell number-columns-repeated="2" number-rows-spanned="2"><p>a<s c="2"/></p></table-cell>`+
			`<table-cell value-type="float" value="1" number-columns-spanned="2"/></table-row></table>`)
}

func FuzzOldRecords(f *testing.F) {
	record := filetest.Record
	fuzzWithin(f, "t.xls", func(_ *testing.T, records []byte) string { return filetest.OldWorkbook("t", records, records) },
		string(record(0x00FC, uint32(1), uint32(1), uint16(1), uint8(0), []byte("a")))+string(record(0x00FD, [5]uint16{}))+
			string(record(0x00E5, []uint16{1, 0, 1, 0, 1}))+string(record(0x00BD, []uint16{1, 0, 0, 6, 0, 0})))
}
