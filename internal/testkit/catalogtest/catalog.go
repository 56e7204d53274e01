// Package catalogtest builds catalogs from short descriptions, for tests that need no source and no server.
// It also lowers requests against them, prints query trees, and compares text with golden files.
package catalogtest

import (
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/versioning"
	"qis/versioning/evidence"
)

// History is a catalog that a test takes through versions. Version n is made on day n of 2026.
type History struct {
	Catalog *catalog.Catalog
	// Deltas are those of the last change.
	Deltas []versioning.Delta
	t      testing.TB
}

// New starts with an empty catalog.
func New(t testing.TB) *History {
	return &History{Catalog: &catalog.Catalog{}, t: t}
}

// Change makes the next version. An error fails the test.
func (h *History) Change(change func(*versioning.Draft) error) *History {
	h.t.Helper()
	draft := versioning.Next(h.Catalog, time.Date(2026, 1, 1+h.Catalog.Version, 0, 0, 0, 0, time.UTC))
	if err := change(draft); err != nil {
		h.t.Fatal(err)
	}
	h.Catalog, h.Deltas = draft.Finish()
	return h
}

// Capture makes a version in which a source has just these tables, written as for Schema.
// The source is writable, and its tables are published with no prefix.
func (h *History) Capture(source string, tables ...string) *History {
	h.t.Helper()
	return h.Change(func(draft *versioning.Draft) error {
		draft.Consult(noRows{})
		if err := draft.Capture(source, versioning.SourceOptions{Prefix: new("")}, Schema(h.t, tables...)); err != nil {
			return err
		}
		draft.SetUse(source, true, false)
		return nil
	})
}

// noRows is the witness of a source that gives no samples. With no witness at all, a capture would not record takeovers.
type noRows struct{}

func (noRows) Due(catalog.ID, *catalog.CapturedTable) bool { return false }
func (noRows) Unexplained() bool                           { return false }
func (noRows) History(catalog.ID) evidence.History         { return nil }
func (noRows) Rows(*catalog.CapturedTable) *evidence.Rows  { return nil }
func (noRows) Spell(column string) string                  { return column }

// Link makes a version whose only link joins two columns, each written "source.table.column".
func (h *History) Link(from, to, name, reverse string) *History {
	h.t.Helper()
	link := versioning.Link{From: []string{from}, To: []string{to}, Name: name, Reverse: reverse}
	return h.Change(func(draft *versioning.Draft) error { return draft.SetLinks([]versioning.Link{link}, nil) })
}

// Find returns the element of a "table" or a "table.column". The column is nil for a table.
func (h *History) Find(source, element string) (*catalog.Table, *catalog.Column) {
	h.t.Helper()
	table, column, err := versioning.Resolve(h.Catalog, source, element)
	if err != nil {
		h.t.Fatal(err)
	}
	return table, column
}

// Schema reads tables such as "book#1(id*, title#2:String!, author_id>author.id)". After a name may come, in this order:
//
//	#1             the source's own id for the table or column, which proves a rename
//	:String        the type, which is otherwise Int
//	! or *         NOT NULL, or a part of the primary key
//	>table.column  an enforced foreign key
func Schema(t testing.TB, tables ...string) *catalog.Schema {
	t.Helper()
	schema := &catalog.Schema{Epoch: "test"}
	for _, text := range tables {
		head, columns, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
		table := &catalog.CapturedTable{}
		table.Name.Name, table.Origin, _ = strings.Cut(head, "#")
		for column := range strings.SplitSeq(columns, ",") {
			if err := addColumn(table, strings.TrimSpace(column)); err != nil {
				t.Fatalf("%s: %v", text, err)
			}
		}
		schema.Tables = append(schema.Tables, table)
	}
	return schema
}

func addColumn(table *catalog.CapturedTable, text string) (err error) {
	text, target, refers := strings.Cut(text, ">")
	text, inKey := strings.CutSuffix(text, "*")
	text, notNull := strings.CutSuffix(text, "!")
	text, typeName, typed := strings.Cut(text, ":")
	column := catalog.ColumnDef{Type: catalog.Int.Type(), NotNull: notNull || inKey}
	column.Name, column.Origin, _ = strings.Cut(text, "#")
	if typed {
		column.Type, err = catalog.ParseType(typeName)
	}
	if inKey {
		table.Key = append(table.Key, column.Name)
	}
	if refers {
		targetTable, targetColumn, _ := strings.Cut(target, ".")
		table.ForeignKeys = append(table.ForeignKeys, catalog.ForeignKey{
			Columns: []string{column.Name}, Target: catalog.TableName{Name: targetTable}, TargetColumns: []string{targetColumn}, Enforced: true,
		})
	}
	table.Columns = append(table.Columns, column)
	return err
}
