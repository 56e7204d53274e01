package sqltext

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
)

// commonTable is a query that WITH names.
type commonTable struct {
	candidate
	parsed syntax.NamedQuery
	// scope is that of its definition, which holds the WITH queries before it.
	scope *scope
	used  bool
}

func withScope(queries []syntax.NamedQuery, outer *scope) *scope {
	var tables []*commonTable
	for _, q := range queries {
		if slices.ContainsFunc(tables, func(t *commonTable) bool { return q.Name.Matches(t.name) }) {
			panic(q.Name.Errorf("WITH names %s twice", Spell(q.Name.Text)))
		}
		earlier := &scope{outer: outer, with: slices.Clip(tables)}
		tables = append(tables, &commonTable{candidate: candidate{name: q.Name.Text}, parsed: q, scope: earlier})
	}
	return &scope{outer: outer, with: tables}
}

func (t *commonTable) read(b *binder) *result {
	t.used = true
	rows := b.columnsOf(t.parsed.Query, t.scope)
	rename(b, rows.outputs, t.parsed.Alias, func(output *term, name string) { output.name = name })
	return rows
}

// checkUnused binds the WITH queries that nothing read, only to report their errors.
func (b *binder) checkUnused(tables []*commonTable) {
	for _, table := range slices.Backward(tables) {
		if !table.used {
			table.read(b)
		}
	}
}

func (b *binder) commonTable(id syntax.Identifier, s *scope) *commonTable {
	for ; s != nil; s = s.outer {
		if found := lookUp(b, id, s.with); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

func (s *scope) commonTables() []*commonTable {
	if s == nil {
		return nil
	}
	return slices.Concat(s.with, s.outer.commonTables())
}

type storedCandidate struct {
	candidate
	query *catalog.Query
}

// storedUse is a place where a text names a stored query.
type storedUse struct {
	at   syntax.Position
	name string
}

func (b *binder) storedQueries() []storedCandidate {
	return each(b.catalog.Queries, func(q *catalog.Query) storedCandidate { return storedCandidate{candidate{name: q.Name}, q} })
}

func (b *binder) storedQuery(id syntax.Identifier) *catalog.Query {
	found := lookUp(b, id, b.storedQueries())
	switch len(found) {
	case 0:
		return nil
	case 1:
		return found[0].query
	}
	panic(id.Errorf("the stored query %s is ambiguous: it could be %s", id.Text, strings.Join(namesOf(found), " or ")))
}

// readStored binds a stored query at its own baseline. An error in it is reported where it is named.
func (b *binder) readStored(stored *catalog.Query, at syntax.Position) *result {
	chain := each(b.within, func(use storedUse) string { return use.name })
	if i := slices.Index(chain, stored.Name); i >= 0 {
		panic(at.Errorf("stored queries form a cycle: %s -> %s", strings.Join(chain[i:], " -> "), stored.Name))
	}
	part, baseline, within := b.catalog, b.baseline, b.within
	b.catalog, b.baseline = part.Whole(), versionOrNow(stored.Baseline)
	b.within = append(b.within, storedUse{at, stored.Name})
	var rows *result
	inner := syntax.Catch(func() { rows = b.columnsOf(b.parseStored(stored).Query, nil) })
	b.catalog, b.baseline, b.within = part, baseline, within
	if inner != nil && part != part.Whole() {
		panic(at.Errorf("the stored query %s cannot be read here", stored.Name)) // the reason may name what the reader may not see
	}
	if inner != nil {
		panic(at.Around(inner, "in the stored query %s,", stored.Name))
	}
	return rows
}

func (b *binder) parseStored(stored *catalog.Query) *syntax.Statement {
	if b.parsed[stored] == nil {
		text := syntax.Parse(stored.SQL)
		for _, found := range text.Placeholders {
			b.params.add(found.Name, b.within[0].at)
		}
		b.params.declare(stored.Params)
		b.parsed[stored] = text
	}
	return b.parsed[stored]
}
