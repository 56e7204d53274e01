package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"qis/query"
)

// scope finds the term for a slot. Asking for one makes the subqueries below select it.
type scope func(query.Slot) (Term, bool)

func (s scope) or(other scope) scope {
	return func(slot query.Slot) (Term, bool) {
		if term, ok := s(slot); ok {
			return term, true
		}
		return other(slot)
	}
}

func (s scope) nullable() scope {
	return func(slot query.Slot) (Term, bool) {
		term, ok := s(slot)
		term.NotNull = false
		return term, ok
	}
}

func scopeOf(terms map[query.Slot]Term) scope {
	return func(slot query.Slot) (Term, bool) {
		term, ok := terms[slot]
		return term, ok
	}
}

// block is one SELECT that nodes are still being merged into.
type block struct {
	scope scope
	// from is called last, when it is known which columns of its subqueries are used.
	from   func() string
	joined bool
	where  []string

	grouped    bool
	groupBy    []string
	aggregates []string
	having     []string

	order []sortKey
	limit string
	// computed is set where a term of the scope might not turn null in an outer join.
	computed bool
}

type sortKey struct {
	query.SortKey
	term Term
}

// render writes a block with a select list, under the given names if there are any.
func (g *generator) render(b *block, items, names []string) string {
	list := slices.Clone(items)
	for i, name := range names {
		list[i] += " AS " + name
	}
	switch {
	case b.needsCount(items):
		list = append(list, "count(*)")
	case len(list) == 0:
		list = []string{"1"}
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + b.from() +
		clause(" WHERE ", shallow(query.OpAnd, b.where), " AND ") +
		clause(" GROUP BY ", b.groupBy, ", ") +
		clause(" HAVING ", b.having, " AND ") +
		g.orderBy(b.order) + b.limit
}

// needsCount reports whether nothing in a select list would make one row of all.
func (b *block) needsCount(items []string) bool {
	isAggregate := func(item string) bool { return slices.Contains(b.aggregates, item) }
	return b.grouped && len(b.groupBy) == 0 && !slices.ContainsFunc(items, isAggregate)
}

func clause(keyword string, items []string, separator string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + strings.Join(items, separator)
}

func (g *generator) orderBy(keys []sortKey) string {
	items := make([]string, len(keys))
	for i, key := range keys {
		items[i] = g.dialect.Form(key.term, Ordering(key.CodePoint))
		if key.Desc {
			items[i] += " DESC"
		}
		items[i] += g.dialect.Nulls(key.term, key.SortKey)
		if dialect, ok := g.dialect.(NullsByKey); ok {
			if first := dialect.NullsKey(key.term, key.SortKey); first != "" {
				items[i] = first + ", " + items[i]
			}
		}
	}
	return clause(" ORDER BY ", items, ", ")
}

// subquery is the select list of a block in FROM. It grows as the block around it reads columns.
type subquery struct {
	alias string
	items []string
}

// export selects a term, and gives the term that reads it from outside.
func (s *subquery) export(term Term) Term {
	index := slices.Index(s.items, term.SQL)
	if index < 0 {
		index = len(s.items)
		s.items = append(s.items, term.SQL)
	}
	term.SQL = s.alias + "." + columnName(index)
	term.Row = Row{}
	return term
}

func columnName(index int) string { return "c" + strconv.Itoa(index+1) }

func columnNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = columnName(i)
	}
	return names
}

// nest starts a new block that reads inner, in no order.
func (g *generator) nest(inner *block) (*block, *subquery) {
	inner.dropNeedlessOrder()
	sub := &subquery{alias: g.alias()}
	return &block{
		scope: func(slot query.Slot) (Term, bool) {
			term, ok := inner.scope(slot)
			if ok {
				term = sub.export(term)
			}
			return term, ok
		},
		from: func() string {
			return "(" + g.render(inner, sub.items, columnNames(len(sub.items))) + ") " + sub.alias
		},
	}, sub
}

// dropNeedlessOrder is for a block whose reader does not care for the order of its rows.
func (b *block) dropNeedlessOrder() {
	if b.limit == "" {
		b.order = nil
	}
}

// unordered gives the rows of b in no order, from a new block if wrap is set or b has a limit.
func (g *generator) unordered(b *block, wrap bool) *block {
	if wrap || b.limit != "" {
		b, _ = g.nest(b)
	}
	b.order = nil
	return b
}

// ordered gives the rows of b in their order, from a new block if wrap is set.
func (g *generator) ordered(b *block, wrap bool) *block {
	if !wrap {
		return b
	}
	order := b.order
	outer, sub := g.nest(b)
	for _, key := range order {
		outer.order = append(outer.order, sortKey{key.SortKey, sub.export(key.term)})
	}
	return outer
}
