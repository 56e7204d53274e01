package format_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"
)

// The styles of a test workbook, by index.
const testStyles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-407]dd\.mm\.yyyy\ hh:mm;@"/><numFmt numFmtId="165" formatCode="00000"/>
	<numFmt numFmtId="166" formatCode="[Red]0.0&quot; days&quot;"/></numFmts>
	<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="21"/><xf numFmtId="46"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></styleSheet>`

// workbookOf takes the attributes and the rows of each sheet in turn.
func workbookOf(t testing.TB, properties string, sheets ...string) string {
	t.Helper()
	parts := map[string]string{
		"styles.xml":        testStyles,
		"sharedStrings.xml": `<sst><si><r><t>a</t></r><r><t>b_x000A_c</t></r><rPh><t>guide</t></rPh></si></sst>`,
	}
	entries := ""
	related := `<Relationship Id="a" Type="x/styles" Target="styles.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/>`
	for i := 0; i < len(sheets); i += 2 {
		entries += fmt.Sprintf(`<sheet %s r:id="%d"/>`, sheets[i], i)
		related += fmt.Sprintf(`<Relationship Id="%d" Type="x/worksheet" Target="%[1]d.xml"/>`, i)
		parts[fmt.Sprint(i, ".xml")] = "<worksheet><sheetData>" + sheets[i+1] + "</sheetData></worksheet>"
	}
	parts["workbook.xml"] = `<workbook xmlns:r="r"><workbookPr ` + properties + `/><sheets>` + entries + `</sheets></workbook>`
	parts["_rels/workbook.xml.rels"] = "<Relationships>" + related + "</Relationships>"
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		part, _ := archive.Create("xl/" + name)
		_, err := part.Write([]byte(content))
		testkit.Expect(t, err, nil)
	}
	testkit.Expect(t, archive.Close(), nil)
	return out.String()
}

// sheetRow takes cells of text, or whole cells in XML.
func sheetRow(cells ...string) string {
	row := "<row>"
	for _, cell := range cells {
		if !strings.HasPrefix(cell, "<c") {
			cell = `<c t="inlineStr"><is><t>` + html.EscapeString(cell) + `</t></is></c>`
		}
		row += cell
	}
	return row + "</row>"
}

func styled(style int, value string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value)
}

func TestCellsOfAWorkbook(t *testing.T) {
	for cell, want := range map[string]string{
		styled(0, "4.4000000000000004"):         "Float / 4.4",
		styled(0, "9007199254740993"):           "BigInt / 9007199254740993",
		styled(0, "1E5"):                        "Int / 100000",
		styled(0, "1.234"):                      "Float / 1.234",
		styled(1, "45322"):                      "Date / 2024-01-31",
		styled(1, "59"):                         "Date / 1900-02-28",
		styled(1, "45322.5"):                    "LocalDateTime / 2024-01-31 12:00:00",
		styled(2, "45322"):                      "LocalDateTime / 2024-01-31 00:00:00",
		styled(3, "0.60416666666666663"):        "Time / 14:30:00",
		styled(4, "1.5"):                        "String / 36:00:00",
		styled(5, "501"):                        "String / 00501",
		styled(6, "45322"):                      "Int / 45322",
		`<c t="b"><v>1</v></c>`:                 "Boolean / t",
		`<c t="s"><v>0</v></c>`:                 "String / ab\nc",
		`<c><f>1+1</f><v>2</v></c>`:             "Int / 2",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`: "String / #DIV/0!",
		" 007 ":                                 "String / 007",
		"31 Jan 2024":                           "Date / 2024-01-31",
	} {
		testkit.Expect(t, testkit.Loaded(t, "b.xlsx", workbookOf(t, "", `name="t"`, sheetRow("a")+sheetRow(cell)), files.Options{}), "a:"+want)
	}
	oldMac := workbookOf(t, `date1904="1"`, `name="t"`, sheetRow("a", "b")+sheetRow(styled(1, "43860"), styled(0, "1.234"))+sheetRow("", "2,5"))
	testkit.Expect(t, testkit.Loaded(t, "b.xlsx.gz", testkit.Zipped(t, oldMac), files.Options{DecimalMark: ","}), "a:Date|b:Float / 2024-01-31|1.234 / ∅|2.5")
}

func TestSheetsOfAWorkbook(t *testing.T) {
	const gap = `<c r="B1"/>`
	titled := sheetRow(gap, "Stock, 2024") + `<row r="4"/>` + sheetRow(gap, "id", "name") + sheetRow(gap, "1") + "<row/>" + sheetRow(gap, "2", "Bo")
	unsaved := sheetRow("a") + sheetRow(`<c><f>1+1</f><v/></c>`)
	folder, ambiguous := t.TempDir(), sheetRow("a")+sheetRow("01/02/2024")
	book := workbookOf(t, "", `name="stock"`, titled, `name="blank"`, "", `name="h" state="hidden"`, titled, `name="f"`, unsaved, `name="d"`, ambiguous)
	c := testkit.Open(t, testkit.Write(t, folder, "b.xlsx", book), files.Options{})
	first := testkit.Capture(t, c, nil)
	testkit.Expect(t, testkit.ShowAll(t, c, first), "stock = id:Int|name:String / 1|∅ / 2|Bo")
	testkit.ExpectError(t, errors.New(fmt.Sprint(first.Problems)), `b.xlsx: sheet "f": line 2: cell 1 has a formula`, `sheet "d": line 2`, "date_order")

	testkit.Write(t, folder, "b.xlsx", workbookOf(t, "", `name="stock"`, unsaved, `name="f"`, titled))
	_, err := c.Capture(t.Context(), first)
	testkit.ExpectError(t, err, `sheet "stock": line 2`)
	testkit.Expect(t, testkit.Show(t, c, first, "stock"), "id:Int|name:String / 1|∅ / 2|Bo")

	testkit.ExpectError(t, testkit.RefusalOf(t, "b.xlsx", book[:len(book)/2], files.Options{}), "cut short")
	testkit.ExpectError(t, testkit.RefusalOf(t, "b.xlsx", workbookOf(t, "", `name="t"`, "<row>"), files.Options{}), "damaged")
	testkit.ExpectError(t, testkit.RefusalOf(t, "b.xlsx", workbookOf(t, "", `name="t"`, ambiguous), files.Options{}), `b.xlsx: sheet "t": line 2`)
}
