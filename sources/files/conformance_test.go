package files

import (
	"os"
	"path/filepath"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/filetest"
	"qis/sources/sourcetest"
)

func TestConformance(t *testing.T) {
	for _, format := range filetest.Formats {
		t.Run(format.Extension, func(t *testing.T) {
			t.Parallel()
			sourcetest.RunCopied(t, func(t *testing.T) sourcetest.Source { return folderOf(t, format) })
		})
	}
}

// folderOf states each fixture's types and key as options, since a file has no place for them.
func folderOf(t *testing.T, format filetest.Format) sourcetest.Source {
	folder := t.TempDir()
	c := open(t, folder, Options{AllText: true, Nulls: []string{sourcetest.Null}, HeaderRow: new(1), Keys: map[string][]string{}})
	return sourcetest.Source{
		Connector:  c,
		CannotHold: map[string][]string{"xml": {""}, "xlsx": {""}}[format.Extension],
		Write: func(table sourcetest.Table) {
			saved, types := filetest.Table{Name: table.Name, Rows: table.Rows, Null: sourcetest.Null}, map[string]catalog.Type{}
			for _, column := range table.Columns {
				saved.Header, types[column.Name] = append(saved.Header, column.Name), column.Kind.Type()
			}
			if c.settings.types[table.Name] = types; table.Key != nil {
				c.settings.Keys[table.Name] = table.Key
			}
			write(t, folder, table.Name+"."+format.Extension, format.Save(t, saved))
		},
		Drop: func(name string) {
			delete(c.settings.types, name)
			expect(t, os.Remove(filepath.Join(folder, name+"."+format.Extension)), nil)
		},
	}
}
