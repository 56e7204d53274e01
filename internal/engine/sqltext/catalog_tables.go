package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// describesCatalog reports whether a name is in the source `catalog`, which a real one of that name hides.
func (b *binder) describesCatalog(name syntax.Path) bool {
	return len(name) == 2 && name[0].Matches("catalog") && len(lookUp(b, name[0], b.sources())) == 0
}

// catalogTable writes out catalog.tables or catalog.columns: what the sources have now, and the views.
func (b *binder) catalogTable(name syntax.Path) (query.Node, *relation) {
	ofColumns := name[1].Matches("columns")
	if !ofColumns && !name[1].Matches("tables") {
		panic(name[1].Errorf("unknown table %s: the catalog has tables and columns", name))
	}
	describe := func(source *catalog.Source, table *catalog.Table, column *catalog.Column) []*term {
		if ofColumns {
			return columnFacts(source, table, column)
		}
		return tableFacts(source, table)
	}
	values, rows := &query.Values{}, &result{}
	for _, fact := range describe(&catalog.Source{}, &catalog.Table{}, &catalog.Column{Fields: []catalog.Field{{}}}) {
		ref := b.slots.New(fact.expr.Type())
		values.Columns, rows.outputs = append(values.Columns, ref), append(rows.outputs, newTerm(fact.name, ref))
	}
	for _, t := range b.tablesOf(b.sources(), anyName) {
		columns := only(t.table.Columns, func(c *catalog.Column) bool {
			return c.Status == catalog.Live && t.table.Status == catalog.Live && !c.Withheld
		})
		slices.SortFunc(columns, func(a, b *catalog.Column) int { return a.Position - b.Position })
		if !ofColumns {
			columns = columns[:min(len(columns), 1)]
		}
		for _, c := range columns {
			values.Rows = append(values.Rows, each(describe(t.source, t.table, c), func(fact *term) query.Expr { return fact.expr }))
		}
	}
	rows.node = values
	return rows.relation(name.Pos(), "catalog", name[1].Text)
}

// textFact is null for empty text.
func textFact(name, text string) *term {
	if text == "" {
		return newTerm(name, query.Null(stringType))
	}
	return newTerm(name, query.Literal(stringType, text))
}

func placeFacts(source *catalog.Source, table *catalog.Table) []*term {
	name := source.Name
	if source.HoldsViews() {
		name = ""
	}
	return []*term{textFact("source", name), textFact("schema_name", table.Name.Schema), textFact("table_name", table.Name.Name)}
}

func tableFacts(source *catalog.Source, table *catalog.Table) []*term {
	return append(placeFacts(source, table),
		textFact("field", table.Published), newTerm("is_view", query.Bool(table.Def.View)), textFact("description", table.Def.Comment))
}

func columnFacts(source *catalog.Source, table *catalog.Table, column *catalog.Column) []*term {
	return append(placeFacts(source, table),
		textFact("column_name", column.Name), textFact("field", column.Current().Name), newTerm("ordinal", integer(column.Position+1)),
		textFact("type", column.Current().Type.String()), textFact("native_type", column.Def.Native),
		newTerm("nullable", query.Bool(!column.Def.NotNull)), newTerm("in_key", query.Bool(slices.Contains(table.Def.Key, column.Def.Name))),
		textFact("description", column.Def.Comment))
}
