package impact

import (
	"cmp"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// StoredQuery is a stored query as one catalog version finds it.
type StoredQuery struct {
	*catalog.Query
	Grade   repair.Grade
	Reasons []string
	// Signature and Uses are nil, and Err is set, where the text does not bind.
	Signature *schema.Stored
	Uses      []repair.Use
	Err       error
}

func unbound(definition *catalog.Query, err error) *StoredQuery {
	return &StoredQuery{Query: definition, Grade: repair.Broken, Reasons: []string{err.Error()}, Err: err}
}

// ExamineAll examines the stored queries of a catalog.
func ExamineAll(c *catalog.Catalog) []*StoredQuery {
	queries := make([]*StoredQuery, len(c.Queries))
	for i, definition := range c.Queries {
		queries[i] = Examine(c, definition)
	}
	return queries
}

// Examine binds and repairs a query, for its signature and its grade.
func Examine(c *catalog.Catalog, definition *catalog.Query) *StoredQuery {
	slots := &query.Slots{}
	statement, err := lower.Bind(c, definition, slots)
	if err != nil {
		return unbound(definition, err)
	}
	_, report := Assess(c, SelectAll(statement), slots)

	signature := &schema.Stored{Query: definition, Columns: storedColumns(c.Whole(), statement.Columns), Ordered: statement.Ordered}
	if len(report.Errors) > 0 {
		signature.Deprecation = "The query is obsolete: " + report.Errors[0].Cause.Error() + "."
	}
	for _, parameter := range statement.Params {
		if !catalog.Legal(parameter.Name) {
			return unbound(definition, fmt.Errorf("parameter :%s needs a name of ASCII letters, digits and _", parameter.Name))
		}
		signature.Arguments = append(signature.Arguments,
			schema.StoredArgument{Name: parameter.Name, Type: parameter.Type, IsSet: parameter.IsSet, Spec: parameter.Spec})
	}
	stored := &StoredQuery{Query: definition, Signature: signature, Uses: report.Uses}
	stored.Grade, stored.Reasons = report.Grade()
	return stored
}

func storedColumns(c *catalog.Catalog, outputs []sqltext.Output) []schema.StoredColumn {
	columns := make([]schema.StoredColumn, len(outputs))
	// Older columns choose their names first, so that one which `*` gains later cannot take another's.
	order := make([]int, len(outputs))
	rank := make([]int, len(outputs))
	for i, output := range outputs {
		order[i] = i
		columns[i] = schema.StoredColumn{Type: output.Ref.Of, NonNull: output.NonNull}
		if source, table := c.Table(output.Table); table != nil {
			column := table.ColumnByID(output.Column)
			rank[i] = 2 * column.Added
			columns[i].Description = schema.ColumnDescription(column, column.Name)
			// A rename is the business of the query's author, not of its clients.
			lost := column.Status == catalog.Removed || column.Status == catalog.Restored && column.InputLost
			if lost || column.Superseded() || column.Deprecation != "" || output.Ref.Of != column.Current().Type {
				columns[i].Deprecation = schema.ColumnDeprecation(source, table, column, output.Ref.Of)
			}
		}
		if !catalog.Legal(output.Name) {
			rank[i]++ // among columns of one age, a name that needs no respelling comes first
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	for _, i := range order {
		columns[i].Name = catalog.FreeName(outputs[i].Name, outputs[i].Name, func(name string) bool {
			return slices.ContainsFunc(columns, func(column schema.StoredColumn) bool { return column.Name == name })
		})
	}
	return columns
}

// Assess shows what a tree uses, and how it fares. Only access.Policy.Authorize gives one that can be run.
func Assess(c *catalog.Catalog, root *query.Object, slots *query.Slots) (*query.Object, *repair.Report) {
	return sqltext.Repair(c, root, slots, nil)
}

// SelectAll selects the columns of a statement, as the list "rows".
func SelectAll(statement *sqltext.Statement) *query.Object {
	row := &query.Object{}
	for _, column := range statement.Columns {
		row.Fields = append(row.Fields, query.Field{Name: column.Name, Value: column.Ref})
	}
	return &query.Object{Fields: []query.Field{{Name: "rows", Nest: &query.Nest{From: statement.Root, Object: row}}}}
}
