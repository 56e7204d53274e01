package sqlgen

import (
	"strconv"
	"strings"

	"qis/query"
)

// Traits are the shapes of statement that a database has or lacks.
type Traits struct {
	// Windows, Collects and Intervals are for a database that has PostgreSQL's window functions, string_agg and array_agg, and intervals.
	Windows, Collects, Intervals bool
	// Values is for one in which a subquery can stand for a value. With LaxValues a second row is no error there.
	Values, LaxValues bool
	NoFullJoin        bool
	// NoHaving filters groups in a block around them, for a database whose HAVING cannot read a computed key.
	NoHaving bool
	// NoValues writes rows as a union, for a database whose VALUES has other names for its columns.
	NoValues bool
	// NoLateral is for a database in which a subquery in FROM cannot read an enclosing row.
	NoLateral bool
	// UnsignedRowNumbers is for a database in which a row's number less an offset cannot be negative.
	UnsignedRowNumbers bool
}

// Limited is a Dialect whose database has some of the Traits.
type Limited interface{ Traits() Traits }

// NullsByKey is a Dialect whose database has no clause for the place of nulls.
type NullsByKey interface {
	// NullsKey is a term of ORDER BY that goes before a key and puts its nulls in their place, or "".
	NullsKey(t Term, key query.SortKey) string
}

func newGenerator(dialect Dialect) *generator {
	g := &generator{dialect: dialect}
	if limited, ok := dialect.(Limited); ok {
		g.traits = limited.Traits()
	}
	return g
}

// needsLateral reports whether a subquery might read an enclosing row from a block within its FROM.
func needsLateral(n query.Node) bool {
	if isFlat(n) {
		return false
	}
	if filter, ok := n.(*query.Filter); ok {
		n = filter.Input
	}
	return len(query.OuterReads(n)) > 0
}

// isFlat reports whether a tree is sure to be one block.
func isFlat(n query.Node) bool {
	switch n := n.(type) {
	case *query.Scan:
		return true
	case *query.Filter, *query.Project:
		return isFlat(query.Inputs(n)[0])
	case *query.Join:
		return n.Kind == query.InnerJoin && isFlat(n.Left) && isFlat(n.Right)
	}
	return false
}

func valuesColumn(index int) string { return "column" + strconv.Itoa(index+1) }

// valuesOf writes rows of at least one cell as a query.
func (g *generator) valuesOf(rows [][]string) string {
	written := make([]string, len(rows))
	if !g.traits.NoValues {
		for i, cells := range rows {
			written[i] = Function("", cells...)
		}
		return "VALUES " + strings.Join(written, ", ")
	}
	for i, cells := range rows {
		for column := range cells {
			cells[column] += " AS " + valuesColumn(column)
		}
		written[i] = "SELECT " + strings.Join(cells, ", ")
	}
	return strings.Join(written, " UNION ALL ")
}
