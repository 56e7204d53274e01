package files

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/sources/sourcetest"
	"qis/sources/sqlgen"
)

// The suite's drift test does not apply: a loaded copy changes only when it is captured again.
func TestConformance(t *testing.T) {
	sourcetest.RunReads(t, func(t *testing.T) sourcetest.Source {
		folder := t.TempDir()
		c := open(t, folder, Options{AllText: true, Nulls: []string{sourcetest.Null}, HeaderRow: new(1), Keys: map[string][]string{}})
		return sourcetest.Source{Connector: c, Write: func(table sourcetest.Table) {
			var header []string
			types := map[string]catalog.Type{}
			for _, column := range table.Columns {
				header, types[column.Name] = append(header, column.Name), column.Kind.Type()
			}
			if c.settings.types[table.Name] = types; table.Key != nil {
				c.settings.Keys[table.Name] = table.Key
			}
			var content strings.Builder
			for _, row := range append([][]string{header}, table.Rows...) {
				cells := make([]string, len(row))
				for i, cell := range row {
					cells[i] = sqlgen.QuoteIdentifier(cell) // quotes just as CSV does
				}
				content.WriteString(strings.Join(cells, ",") + "\n")
			}
			write(t, folder, table.Name+".csv", content.String())
		}}
	})
}
