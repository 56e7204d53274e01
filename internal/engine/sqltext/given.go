package sqltext

import (
	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// Given is a table that is at hand, and in no source.
type Given struct {
	Name    string
	Columns []GivenColumn
	// Rows is called each time that the text names the table.
	Rows func() [][]query.Expr
}

// GivenColumn is a column of a Given.
type GivenColumn struct {
	Name string
	Type catalog.Type
}

type givenCandidate struct {
	candidate
	Given
}

// givenTable resolves a name where the text may read only the given tables.
func (b *binder) givenTable(name syntax.Path) (query.Node, *relation) {
	tables := each(b.given, func(table Given) givenCandidate { return givenCandidate{candidate{name: table.Name}, table} })
	found := lookUp(b, name[0], tables)
	if len(name) > 1 || len(found) != 1 {
		err := name.Pos().Errorf("unknown table %s%s", name, didYouMeanName(name.Last().Text, namesOf(tables)))
		err.UnknownTable = name.String()
		panic(err)
	}
	values := &query.Values{Rows: found[0].Rows()}
	rows := &result{node: values}
	for _, column := range found[0].Columns {
		ref := b.slots.New(column.Type)
		values.Columns, rows.outputs = append(values.Columns, ref), append(rows.outputs, newTerm(column.Name, ref))
	}
	return rows.relation(name.Pos(), found[0].Name)
}
