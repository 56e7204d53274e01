package format_test

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"qis/internal/testkit/filetest"
	"qis/sources/files"
	"qis/sources/files/testkit"
)

// gridOf is a workbook with one sheet, whose rows are lines and whose cells are parted by "|". A number is stored as one, unless it follows an apostrophe.
func gridOf(t *testing.T, grid string, merges ...string) string {
	rows := ""
	for line := range strings.SplitSeq(grid, "\n") {
		cells := strings.Split(line, "|")
		for i, cell := range cells {
			cells[i] = strings.TrimPrefix(cell, "'")
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				cells[i] = styled(0, cell)
			}
		}
		rows += sheetRow(cells...)
	}
	for _, merge := range merges {
		rows += `<mergeCell ref="` + merge + `"/>`
	}
	return workbookOf(t, "", `name="t"`, rows)
}

func TestSheetsAsPeopleLayThemOut(t *testing.T) {
	const journal = "Table S1. Sizes of the samples\n\nid|Size||Dose|\n|h|w|1|5\na|1|2|3|4\nb|5|6|7|8\n\nValues are the means of three.\n* Not measured"
	testkit.Check(t, "b.xlsx", map[string]testkit.Case{
		"a journal's": {Content: gridOf(t, journal, "A1:E1", "A3:A4", "B3:C3", "D3:E3"),
			Want: "id:String|Size_h:Int|Size_w:Int|Dose_1:Int|Dose_5:Int / a|1|2|3|4 / b|5|6|7|8"},
		"one group":     {Content: gridOf(t, "|Size|\nid|h|w\n1|2|3", "B1:C1"), Want: "id:Int|Size_h:Int|Size_w:Int / 1|2|3"},
		"a wide name":   {Content: gridOf(t, "Name||age\nAnn|Lee|5", "A1:B1"), Want: "Name:String|column_2:String|age:Int / Ann|Lee|5"},
		"merged down":   {Content: gridOf(t, "group|v\na|1\n|2\n|3\nb|4", "A2:A3"), Want: "group:String|v:Int / a|1 / a|2 / ∅|3 / b|4"},
		"only an id":    {Content: gridOf(t, "id|v\n1|2\n\n3"), Want: "id:Int|v:Int / 1|2 / 3|∅"},
		"side by side":  {Content: gridOf(t, "id|v||k|w\n1|2||a|5\n3|4"), Want: "id:Int|v:Int / 1|2 / 3|4\nt_2 = k:String|w:Int / a|5"},
		"spaced groups": {Content: gridOf(t, "id|A|||B|\n|m|s||m|s\nx|1|2||3|4", "A1:A2", "B1:C1", "E1:F1"), Want: "id:String|A_m:Int|A_s:Int|B_m:Int|B_s:Int / x|1|2|3|4"},
		"of one length": {Content: gridOf(t, "id|v||k|w\n1|2||a|5"), Want: "id:Int|v:Int / 1|2\nt_2 = k:String|w:Int / a|5", Asked: "t:sides",
			Answered: answers{"together": "id:Int|v:Int|k:String|w:Int / 1|2|a|5"}},
		"codes as text":   {Content: gridOf(t, "dx\n'250.10\n'250.1\n'401.9"), Want: "dx:String / 250.10 / 250.1 / 401.9"},
		"numbers as text": {Content: gridOf(t, "v\n'12\n7.5\nNA"), Want: "v:Float / 12 / 7.5 / ∅"},
		"some as text":    {Content: gridOf(t, "v\n'1.50\n12"), Want: "v:String / 1.50 / 12", Asked: "t.v:type", Answered: answers{"numbers": "v:Float / 1.5 / 12"}},
		"a value and a text": {Content: workbookOf(t, "", `name="t"`, sheetRow("v")+sheetRow(`<c t="inlineStr"><v>1.0</v><is><t>1.</t></is></c>`)),
			Want: "v:String / 1."},
	})
}

func TestThePartsOfAWorkbookMayLieAnywhere(t *testing.T) {
	usual := gridOf(t, "v\n1")
	parts, _ := zip.NewReader(strings.NewReader(usual), int64(len(usual)))
	var moved bytes.Buffer
	archive := zip.NewWriter(&moved)
	root, _ := archive.Create(`_rels\.rels`)
	_, _ = io.WriteString(root, `<Relationships><Relationship Type="x/officeDocument" Target="/my/workbook.xml"/></Relationships>`)
	for _, part := range parts.File {
		part.Name = strings.NewReplacer("xl/", `my\`, "/", `\`).Replace(part.Name)
		testkit.Expect(t, archive.Copy(part), nil)
	}
	testkit.Expect(t, archive.Close(), nil)
	testkit.Expect(t, testkit.Loaded(t, "b.xlsx", moved.String(), files.Options{}), "v:Int / 1")
}

func TestCellsOfAnOpenDocument(t *testing.T) {
	text := func(content string) string { return `<table-cell value-type="string">` + content + `</table-cell>` }
	book := filetest.OpenDocument(t, `<style name="h"><table-properties display="false"/></style>
		<table name="hidden" style-name="h"><table-row>`+text("<p>x</p>")+`</table-row></table>
		<table name="t"><table-row><table-cell value-type="string" number-columns-repeated="5"><p>a</p></table-cell></table-row>
		<table-row number-rows-repeated="2"><table-cell value-type="percentage" value="0.15"><p>15%</p></table-cell>
			<table-cell value-type="date" date-value="2024-01-31"/><table-cell value-type="time" time-value="PT9H30M00S"/>
			<table-cell value-type="boolean" boolean-value="true"/>`+text(`<annotation><p>note</p></annotation><p>x<s c="2"/><span>y</span></p><p>z</p>`)+`</table-row>
		<table-row number-rows-repeated="1048000"><table-cell number-columns-repeated="16384"/></table-row></table>`)
	const row = " / 0.15|2024-01-31|09:30:00|t|x  y\nz"
	testkit.Check(t, "b.ods", map[string]testkit.Case{"kinds": {Content: book, Want: "a:Float|a_2:Date|a_3:Time|a_4:Boolean|a_5:String" + row + row}})
}

func TestCellsOfAnOldWorkbook(t *testing.T) {
	record := filetest.Record
	at := func(row, column, style uint16) []uint16 { return []uint16{row, column, style} }
	globals := slices.Concat(record(0x00E0, uint16(0), uint16(0)), record(0x00E0, uint16(0), uint16(14)),
		record(0x00FC, uint32(1), uint32(1), uint16(3), uint8(0), []byte("ab")), record(0x003C, uint8(1), uint16('é')))
	var cells []byte
	for column := range uint16(6) {
		cells = append(cells, record(0x00FD, at(0, column, 0), uint32(0))...)
	}
	cells = slices.Concat(cells,
		record(0x00BD, uint16(1), uint16(0), uint16(0), uint32(1234<<2|3), uint16(1), uint32(45322<<2|2), uint16(1)),
		record(0x0006, at(1, 2, 0), 2.5), record(0x0006, at(1, 3, 0), uint64(0xFFFF)<<48), record(0x0207, uint16(1), uint8(0), []byte("x")),
		record(0x0205, at(1, 4, 0), uint8(1), uint8(0)), record(0x0205, at(1, 5, 0), uint8(7), uint8(1)))
	book := filetest.OldWorkbook("t", globals, cells)
	testkit.Check(t, "b.xls", map[string]testkit.Case{"kinds": {Content: book,
		Want: "abé:Float|abé_2:Date|abé_3:Float|abé_4:String|abé_5:Boolean|abé_6:String / 12.34|2024-01-31|2.5|x|t|#DIV/0!"}})
	testkit.ExpectError(t, testkit.RefusalOf(t, "b.xls", book[:1700], files.Options{}), "cut short")
}
