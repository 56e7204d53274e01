package versioning_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/versioning"
)

// schemaOf reads tables written as "name#origin(column#origin:Type/native! *>target.column, ...)", where ! marks
// NOT NULL, * a part of the key and > a foreign key. All but the names is optional, and the default type is Int.
func schemaOf(epoch string, tables ...string) *catalog.Schema {
	schema := &catalog.Schema{Epoch: epoch}
	for _, text := range tables {
		head, columns, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
		name, origin, _ := strings.Cut(head, "#")
		table := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: catalog.TableName{Name: name}, Origin: origin}}
		if first, second, ok := strings.Cut(name, "."); ok {
			table.Name = catalog.TableName{Schema: first, Name: second}
		}
		for column := range strings.SplitSeq(columns, ", ") {
			if column != "" {
				addColumn(table, column)
			}
		}
		schema.Tables = append(schema.Tables, table)
	}
	return schema
}

func addColumn(table *catalog.CapturedTable, text string) {
	def := catalog.ColumnDef{Type: catalog.Int.Type()}
	text, target, refers := strings.Cut(text, ">")
	text, key := strings.CutSuffix(text, "*")
	text, def.NotNull = strings.CutSuffix(text, "!")
	text, def.Native, _ = strings.Cut(text, "/")
	text, kind, typed := strings.Cut(text, ":")
	def.Name, def.Origin, _ = strings.Cut(text, "#")
	if typed {
		def.Type, _ = catalog.ParseType(kind)
	}
	if key {
		table.Key = append(table.Key, def.Name)
	}
	if name, column, _ := strings.Cut(target, "."); refers {
		table.ForeignKeys = append(table.ForeignKeys, catalog.ForeignKey{
			Columns: []string{def.Name}, Target: catalog.TableName{Name: name}, TargetColumns: []string{column}, Enforced: true,
		})
	}
	table.Columns = append(table.Columns, def)
}

// history is a catalog that a test takes through versions. Its main source is s, with no prefix.
type history struct {
	*testing.T
	catalog *catalog.Catalog
	options versioning.SourceOptions
	deltas  []versioning.Delta
}

func start(t *testing.T, tables ...string) *history {
	h := &history{T: t, catalog: &catalog.Catalog{}, options: versioning.SourceOptions{Prefix: new("")}}
	if len(tables) > 0 {
		h.capture(tables...)
	}
	return h
}

func (h *history) try(change func(*versioning.Draft) error) error {
	draft := versioning.Next(h.catalog, time.Date(2026, 1, 1+h.catalog.Version, 0, 0, 0, 0, time.UTC))
	err := change(draft)
	h.catalog, h.deltas = draft.Finish()
	return err
}

func (h *history) do(change func(*versioning.Draft) error) {
	h.Helper()
	if err := h.try(change); err != nil {
		h.Fatal(err)
	}
}

// refuses checks that a change fails with a message, and makes no version.
func (h *history) refuses(message string, change func(*versioning.Draft) error) {
	h.Helper()
	before := h.catalog
	if err := h.try(change); err == nil || !strings.Contains(err.Error(), message) {
		h.Errorf("got error %v, want %q", err, message)
	}
	if h.catalog != before {
		h.Errorf("a version was made despite %q", message)
	}
}

func (h *history) capture(tables ...string) {
	h.Helper()
	h.captureSchema(schemaOf("e", tables...))
}

func (h *history) captureSchema(schema *catalog.Schema) {
	h.Helper()
	h.do(func(d *versioning.Draft) error { return d.Capture("s", h.options, schema) })
}

func (h *history) confirm(from, to string) {
	h.Helper()
	h.do(func(d *versioning.Draft) error { return d.ConfirmRename("s", from, to) })
}

func (h *history) retire(element string) {
	h.Helper()
	h.do(func(d *versioning.Draft) error { return d.Retire("s", element) })
}

func (h *history) find(element string) (*catalog.Table, *catalog.Column) {
	h.Helper()
	table, column, err := versioning.Resolve(h.catalog, "s", element)
	if err != nil {
		h.Fatal(err)
	}
	return table, column
}

func (h *history) table(name string) *catalog.Table {
	h.Helper()
	table, _ := h.find(name)
	return table
}

func (h *history) column(name string) *catalog.Column {
	h.Helper()
	_, column := h.find(name)
	return column
}

func (h *history) wantDeltas(want ...string) {
	h.Helper()
	var got []string
	for _, delta := range h.deltas {
		got = append(got, fmt.Sprint(delta.Kind, " ", delta.Element))
	}
	same(h.T, got, want)
}

// want compares all that is published, as "table(field, ...) relation:target ...". An alias
// is followed by =successor, and what is removed or lost by -, restored by +, retired by ~.
func (h *history) want(tables ...string) {
	h.Helper()
	var got []string
	for _, source := range h.catalog.Sources {
		for _, table := range source.Tables {
			got = append(got, h.describe(table))
		}
	}
	same(h.T, got, tables)
}

func (h *history) describe(table *catalog.Table) string {
	var columns []string
	for _, column := range table.Columns {
		var fields []string
		for _, field := range column.Fields {
			fields = append(fields, field.Name+mark(field.Retired, "~"))
		}
		columns = append(columns, strings.Join(fields, "|")+state(column.Element, column.Def.Name))
	}
	text := fmt.Sprintf("%s%s(%s)", table.Published, state(table.Element, table.Def.Name.Name), strings.Join(columns, ", "))
	for _, relation := range table.Relations {
		_, target := h.catalog.Table(relation.Target)
		text += " " + relation.Name + ":" + target.Published + mark(relation.Lost.Version != 0, "-") + mark(relation.Retired, "~")
	}
	return text
}

func state(element catalog.Element, successor string) string {
	marks := map[catalog.Status]string{catalog.Renamed: "=" + successor, catalog.Removed: "-", catalog.Restored: "+"}
	return marks[element.Status] + mark(element.Retired != 0, "~")
}

func mark(on bool, text string) string {
	if on {
		return text
	}
	return ""
}

func same(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// hashed is the name that a collision gives.
func hashed(wanted, original string) string {
	return catalog.FreeName(wanted, original, func(name string) bool { return name == catalog.Spell(wanted) })
}
