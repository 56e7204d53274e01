package sqltext

import (
	"slices"
	"strings"

	"qis/catalog"
)

// commonTable is a query that WITH names.
type commonTable struct {
	candidate
	syntax namedQuery
	// scope is that of its definition, which holds the WITH queries before it.
	scope *scope
	used  bool
}

func withScope(queries []namedQuery, outer *scope) *scope {
	var tables []*commonTable
	for _, q := range queries {
		if slices.ContainsFunc(tables, func(t *commonTable) bool { return q.name.matches(t.name) }) {
			panic(q.name.errorf("WITH names %s twice", dotted(q.name.text)))
		}
		earlier := &scope{outer: outer, with: slices.Clip(tables)}
		tables = append(tables, &commonTable{candidate: candidate{name: q.name.text}, syntax: q, scope: earlier})
	}
	return &scope{outer: outer, with: tables}
}

func (t *commonTable) read(b *binder) *result {
	t.used = true
	rows := b.columnsOf(t.syntax.query, t.scope)
	rename(b, rows.outputs, t.syntax.alias, func(output *term, name string) { output.name = name })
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

func (b *binder) commonTable(id identifier, s *scope) *commonTable {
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
	at   position
	name string
}

func (b *binder) storedQueries() []storedCandidate {
	return each(b.catalog.Queries, func(q *catalog.Query) storedCandidate { return storedCandidate{candidate{name: q.Name}, q} })
}

func (b *binder) storedQuery(id identifier) *catalog.Query {
	found := lookUp(b, id, b.storedQueries())
	switch len(found) {
	case 0:
		return nil
	case 1:
		return found[0].query
	}
	panic(id.errorf("the stored query %s is ambiguous: it could be %s", id.text, strings.Join(namesOf(found), " or ")))
}

// readStored binds a stored query at its own baseline. An error in it is reported where it is named.
func (b *binder) readStored(stored *catalog.Query, at position) *result {
	chain := each(b.within, func(use storedUse) string { return use.name })
	if i := slices.Index(chain, stored.Name); i >= 0 {
		panic(at.errorf("stored queries form a cycle: %s -> %s", strings.Join(chain[i:], " -> "), stored.Name))
	}
	part, baseline, within := b.catalog, b.baseline, b.within
	b.catalog, b.baseline = part.Whole(), versionOrNow(stored.Baseline)
	b.within = append(b.within, storedUse{at, stored.Name})
	var rows *result
	inner := catch(func() { rows = b.columnsOf(b.parseStored(stored).query, nil) })
	b.catalog, b.baseline, b.within = part, baseline, within
	if inner != nil && part != part.Whole() {
		panic(at.errorf("the stored query %s cannot be read here", stored.Name)) // the reason may name what the reader may not see
	}
	if inner != nil {
		panic(at.around(inner, "in the stored query %s,", stored.Name))
	}
	return rows
}

func (b *binder) parseStored(stored *catalog.Query) *parsedStatement {
	if b.parsed[stored] == nil {
		text := parseStatement(stored.SQL)
		for _, found := range text.placeholders {
			b.params.add(found.name, b.within[0].at)
		}
		b.params.declare(stored.Params)
		b.parsed[stored] = text
	}
	return b.parsed[stored]
}
