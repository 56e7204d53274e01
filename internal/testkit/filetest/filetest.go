// Package filetest saves a table in each format of data file, for tests.
package filetest

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// Table is what is saved.
type Table struct {
	Name   string
	Header []string
	Rows   [][]string
	// Null is the cell that has no value. A format with no null saves it as it is.
	Null string
}

// Format saves tables, or skips a test whose table it cannot hold.
type Format struct {
	Extension string
	Save      func(testing.TB, Table) string
}

// Formats has one of each reader.
var Formats = []Format{
	{"csv", asCSV}, {"tsv.gz", asZippedTSV}, {"json", asJSON}, {"jsonl", asJSONLines}, {"xml", asXML}, {"parquet", asParquet},
	{"xlsx", asWorkbook}, {"xls", asOldWorkbook}, {"ods", asOpenDocument},
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (table Table) delimited(separator string) string {
	var text strings.Builder
	for _, row := range append([][]string{table.Header}, table.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		text.WriteString(strings.Join(cells, separator) + "\n")
	}
	return text.String()
}

func asCSV(_ testing.TB, table Table) string { return table.delimited(",") }

func asZippedTSV(t testing.TB, table Table) string {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, err := zipper.Write([]byte(table.delimited("\t")))
	check(t, err)
	check(t, zipper.Close())
	return out.String()
}

func isInteger(cell string) bool {
	n, err := strconv.ParseInt(cell, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == cell
}

func (table Table) needRows(t testing.TB) {
	if len(table.Rows) == 0 {
		t.Skip("the format cannot show the columns of a table with no rows")
	}
}

func (table Table) objects(t testing.TB) (objects []string) {
	table.needRows(t)
	quoted := func(text string) string {
		encoded, err := json.Marshal(text)
		check(t, err)
		return string(encoded)
	}
	for _, row := range table.Rows {
		members := make([]string, len(row))
		for i, cell := range row {
			if cell == table.Null {
				cell = "null"
			} else if !isInteger(cell) {
				cell = quoted(cell)
			}
			members[i] = quoted(table.Header[i]) + ":" + cell
		}
		objects = append(objects, "{"+strings.Join(members, ",")+"}")
	}
	return objects
}

func asJSON(t testing.TB, table Table) string {
	return "[" + strings.Join(table.objects(t), ",\n") + "]"
}

func asJSONLines(t testing.TB, table Table) string {
	return strings.Join(table.objects(t), "\n") + "\n"
}

func escaped(t testing.TB, text string) string {
	var out strings.Builder
	check(t, xml.EscapeText(&out, []byte(text)))
	return out.String()
}

var xmlName = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)

func asXML(t testing.TB, table Table) string {
	table.needRows(t)
	element := func(name, content string) string {
		if !xmlName.MatchString(name) {
			t.Skipf("%q is no name in XML", name)
		}
		return "<" + name + ">" + content + "</" + name + ">"
	}
	var records strings.Builder
	for _, row := range table.Rows {
		var fields strings.Builder
		for i, cell := range row {
			fields.WriteString(element(table.Header[i], escaped(t, cell)))
		}
		records.WriteString(element(table.Name, fields.String()) + "\n")
	}
	return element("data", records.String())
}

func asWorkbook(t testing.TB, table Table) string {
	var sheet strings.Builder
	for _, row := range append([][]string{table.Header}, table.Rows...) {
		sheet.WriteString("<row>")
		for _, cell := range row {
			if isInteger(cell) {
				fmt.Fprintf(&sheet, "<c><v>%s</v></c>", cell)
			} else {
				fmt.Fprintf(&sheet, `<c t="inlineStr"><is><t>%s</t></is></c>`, escaped(t, cell))
			}
		}
		sheet.WriteString("</row>")
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range [][2]string{
		{"workbook.xml", `<workbook xmlns:r="r"><sheets><sheet name="` + escaped(t, table.Name) + `" r:id="a"/></sheets></workbook>`},
		{"_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="sheet.xml"/></Relationships>`},
		{"sheet.xml", "<worksheet><sheetData>" + sheet.String() + "</sheetData></worksheet>"},
	} {
		content, err := archive.Create("xl/" + part[0])
		check(t, err)
		_, err = content.Write([]byte(part[1]))
		check(t, err)
	}
	check(t, archive.Close())
	return out.String()
}

// orderedGroup keeps the order of its fields, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// asParquet saves a column as integers where all its values are, and otherwise as text.
func asParquet(t testing.TB, table Table) string {
	group, rows := orderedGroup{Group: parquet.Group{}}, make([]parquet.Row, len(table.Rows))
	for i, name := range table.Header {
		integers := true
		for _, row := range table.Rows {
			integers = integers && (row[i] == table.Null || isInteger(row[i]))
		}
		if group.Group[name] = parquet.Optional(parquet.String()); integers {
			group.Group[name] = parquet.Optional(parquet.Int(64))
		}
		group.fields = append(group.fields, parquet.Group{name: group.Group[name]}.Fields()[0])
		for r, row := range table.Rows {
			value := parquet.ByteArrayValue([]byte(row[i])).Level(0, 1, i)
			if number, _ := strconv.ParseInt(row[i], 10, 64); row[i] == table.Null {
				value = parquet.NullValue().Level(0, 0, i)
			} else if integers {
				value = parquet.Int64Value(number).Level(0, 1, i)
			}
			rows[r] = append(rows[r], value)
		}
	}
	var out bytes.Buffer
	writer := parquet.NewWriter(&out, parquet.NewSchema("table", group))
	_, err := writer.WriteRows(rows)
	check(t, err)
	check(t, writer.Close())
	return out.String()
}
