package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"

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
	c := testkit.Open(t, folder, files.Options{AllText: true, Nulls: []string{sourcetest.Null}, HeaderRow: new(1), Keys: map[string][]string{}})
	typesByTable, keys := c.Declared()
	return sourcetest.Source{
		Connector:  c,
		CannotHold: map[string][]string{"xml": {""}, "xlsx": {""}, "xls": {""}, "ods": {""}}[format.Extension],
		Write: func(table sourcetest.Table) {
			saved, types := filetest.Table{Name: table.Name, Rows: table.Rows, Null: sourcetest.Null}, map[string]catalog.Type{}
			for _, column := range table.Columns {
				saved.Header, types[column.Name] = append(saved.Header, column.Name), column.Kind.Type()
			}
			typesByTable[table.Name] = types
			if table.Key != nil {
				keys[table.Name] = table.Key
			}
			testkit.Write(t, folder, table.Name+"."+format.Extension, format.Save(t, saved))
		},
		Drop: func(name string) {
			delete(typesByTable, name)
			testkit.Expect(t, os.Remove(filepath.Join(folder, name+"."+format.Extension)), nil)
		},
	}
}
