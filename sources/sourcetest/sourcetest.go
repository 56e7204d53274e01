// Package sourcetest is the suite that every connector must pass. A connector may decline any tree
// but a bare scan; it may never give another answer than package query defines.
package sourcetest

import (
	"strings"
	"testing"

	"qis/catalog"
	"qis/sources"
	"qis/sources/sqlgen"
)

// Source is an empty source that one test has to itself, and closes.
type Source struct {
	Connector sources.Connector
	// Write creates a table, in place of any of the same name.
	Write func(Table)
	// Drop removes a table. It is needed only by Run.
	Drop func(name string)
	// Lacks lists the kinds that the source has no column type for.
	Lacks []catalog.Kind
	// CannotHold lists the values, in canonical text, that its columns have no room for.
	CannotHold []string
	// NoKeys is set for a source that has no primary or foreign keys.
	NoKeys bool
	// NoForeignKeys is set for one that has only primary keys.
	NoForeignKeys bool
	// Trees is how many random trees to try, where the usual number would take too long.
	Trees int
	// HoldsRows is set for a source that may read all the rows of a statement before it gives a column of the first.
	HoldsRows bool
	// Complete is set for a source that must run every tree in the suite's list of cases.
	Complete bool
}

// Open makes a Source.
type Open func(t *testing.T) Source

// Table is a fixture.
type Table struct {
	Name        string
	Columns     []Column
	Key         []string
	ForeignKeys []catalog.ForeignKey
	// Rows holds canonical text, or Null.
	Rows [][]string
}

// Column is a column of a fixture. A Decimal has three places.
type Column struct {
	Name string
	Kind catalog.Kind
}

// Null stands for a null in fixtures and results, and Unreadable for a cell that was declared so.
const (
	Null       = "NULL"
	Unreadable = "?"
)

// Run runs the whole suite.
func Run(t *testing.T, open Open) {
	RunReads(t, open)
	runAll(t, open, []test{
		{"keys", testKeys}, {"fingerprint", testFingerprint}, {"drift", testDrift},
	})
}

// RunWrites runs the suite for a sources.Writer.
func RunWrites(t *testing.T, open Open) {
	runAll(t, open, []test{
		{"changes", testChanges}, {"written values", testWrittenValues}, {"long insert", testLongInsert},
		{"checks", testChecks}, {"rollback", testRollback}, {"write after drift", testWriteAfterDrift},
	})
}

// RunReads runs the part of the suite in which the source does not change once it has been captured.
func RunReads(t *testing.T, open Open) {
	runAll(t, open, []test{
		{"names", testNames}, {"wide", testWide}, {"values", testValues}, {"text", testText},
		{"queries", testQueries}, {"large sets", testLargeSets}, {"random trees", testRandomTrees},
		{"declined", testDeclined}, {"sink error", testSinkError}, {"cancellation", testCancellation},
		{"concurrency", testConcurrency}, {"operators that never fail", testOperatorsThatNeverFail},
	})
}

type test struct {
	name string
	run  func(*testing.T, Source)
}

func runAll(t *testing.T, open Open, tests []test) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := open(t)
			defer source.Connector.Close()
			test.run(t, source)
		})
	}
}

// SQL writes the table in standard SQL, given the source's column types and literals.
func (table Table) SQL(columnType func(catalog.Kind) string, literal func(catalog.Kind, string) string) string {
	name := sqlgen.QuoteIdentifier(table.Name)
	var parts, rows []string
	for _, column := range table.Columns {
		parts = append(parts, sqlgen.QuoteIdentifier(column.Name)+" "+columnType(column.Kind))
	}
	if table.Key != nil {
		parts = append(parts, "PRIMARY KEY "+nameList(table.Key))
	}
	for _, key := range table.ForeignKeys {
		parts = append(parts, "FOREIGN KEY "+nameList(key.Columns)+" REFERENCES "+sqlgen.QuoteIdentifier(key.Target.Name)+nameList(key.TargetColumns))
	}
	for _, row := range table.Rows {
		cells := make([]string, len(row))
		for i, text := range row {
			if cells[i] = "NULL"; text != Null {
				cells[i] = literal(table.Columns[i].Kind, text)
			}
		}
		rows = append(rows, sqlgen.Function("", cells...))
	}
	sql := "DROP TABLE IF EXISTS " + name + "; CREATE TABLE " + name + sqlgen.Function("", parts...)
	if rows != nil {
		sql += "; INSERT INTO " + name + " VALUES " + strings.Join(rows, ", ")
	}
	return sql
}

// Quoted is a string literal of standard SQL.
func Quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func nameList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = sqlgen.QuoteIdentifier(name)
	}
	return sqlgen.Function("", quoted...)
}

// rows splits each line at its bars.
func rows(lines ...string) [][]string {
	split := make([][]string, len(lines))
	for i, line := range lines {
		split[i] = strings.Split(line, "|")
	}
	return split
}
