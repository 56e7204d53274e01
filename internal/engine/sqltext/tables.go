package sqltext

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

type sourceCandidate struct {
	candidate
	source *catalog.Source
}

type tableCandidate struct {
	candidate
	source *catalog.Source
	table  *catalog.Table
}

func (t tableCandidate) fullName() []string {
	if t.source.HoldsViews() {
		return []string{t.name}
	}
	if t.table.Name.Schema == "" {
		return []string{t.source.Name, t.name}
	}
	return []string{t.source.Name, t.table.Name.Schema, t.name}
}

func (t tableCandidate) String() string { return Spell(t.fullName()...) }

// namedTable resolves a name in FROM. A bare one is a WITH query, a stored query, a view or a table, in that order.
func (b *binder) namedTable(parsed *syntax.TableName, s *scope) (query.Node, *relation) {
	name := parsed.Path
	if len(name) == 1 && parsed.Args == nil {
		if common := b.commonTable(name[0], s); common != nil {
			return common.read(b).relation(name.Pos(), common.name)
		}
		if stored := b.storedQuery(name[0]); stored != nil {
			return b.readStored(stored, name.Pos()).relation(name.Pos(), stored.Name)
		}
	}
	if b.given != nil {
		return b.givenTable(name)
	}
	if b.describesCatalog(name) {
		return b.catalogTable(name)
	}
	if service := b.serviceNamed(name); service != nil {
		return b.rootField(service, parsed)
	}
	found := b.table(name, s)
	scan, columns := b.scanCalled(found, parsed)
	return scan, &relation{at: name.Pos(), name: found.fullName(), columns: columns}
}

func (b *binder) table(name syntax.Path, s *scope) tableCandidate {
	const maxParts = 3
	if len(name) > maxParts {
		panic(name.Pos().Errorf("%s has too many parts: write source.table or source.schema.table", name))
	}
	sources := b.sources()
	if len(name) > 1 {
		sources = []sourceCandidate{b.source(name[0], sources)}
	} else {
		b.await(name[0])
	}
	found := lookUp(b, name.Last(), only(b.tablesOf(sources, name.Last().Matches), func(t tableCandidate) bool {
		schema := t.table.Name.Schema
		return len(name) == 1 || (len(name) == 2 && schema == "") || (len(name) == 3 && name[1].Matches(schema))
	}))
	found = prefer(found, func(t tableCandidate) bool { return t.source.HoldsViews() && !t.gone })
	if len(name) == maxParts {
		found = prefer(found, func(t tableCandidate) bool { return t.table.Name.Schema == name[1].Text })
	}
	switch len(found) {
	case 0:
		panic(b.unknownTable(name, b.tablesOf(sources, anyName), s))
	case 1:
		return found[0]
	}
	panic(name.Pos().Errorf("the table %s is ambiguous: it could be %s", name, strings.Join(each(found, tableCandidate.String), " or ")))
}

func (b *binder) unknownTable(name syntax.Path, tables []tableCandidate, s *scope) *Error {
	tables = only(tables, func(t tableCandidate) bool { return !t.gone })
	known, spellings := namesOf(tables), each(tables, tableCandidate.String)
	if len(name) == 1 {
		for _, other := range slices.Concat(namesOf(s.commonTables()), namesOf(b.storedQueries())) {
			known = append(known, other)
			spellings = append(spellings, Spell(other))
		}
	}
	err := name.Last().Errorf("unknown table %s%s", name, syntax.Suggest(syntax.Closest(name.Last().Text, known), spellings))
	err.UnknownTable = name.String()
	return err
}

func (b *binder) sources() []sourceCandidate {
	var sources []sourceCandidate
	for _, source := range b.catalog.Sources {
		if c, ok := b.candidate(source.Name, source.Element); ok && !source.Detached && source.Service == nil {
			sources = append(sources, sourceCandidate{c, source})
		}
	}
	return sources
}

func (b *binder) source(id syntax.Identifier, sources []sourceCandidate) sourceCandidate {
	found := lookUp(b, id, sources)
	switch len(found) {
	case 0:
		if source := b.catalog.Source(id.Text); source != nil && source.Service != nil {
			panic(id.Errorf("source %s is a GraphQL service, of which SQL can read only the root fields that list objects", source.Name))
		}
		err := id.Errorf("unknown source %s%s", Spell(id.Text), didYouMeanName(id.Text, namesOf(sources)))
		err.UnknownSource = id.Text
		panic(err)
	case 1:
		return found[0]
	}
	panic(id.Errorf("the source %s is ambiguous: it could be %s", id.Text, strings.Join(namesOf(found), " or ")))
}

func anyName(string) bool { return true }

func (b *binder) tablesOf(sources []sourceCandidate, wanted func(name string) bool) []tableCandidate {
	var tables []tableCandidate
	for _, s := range sources {
		for _, table := range s.source.Tables {
			if c, ok := b.candidate(table.Name.Name, table.Element); ok && wanted(c.name) {
				tables = append(tables, tableCandidate{c, s.source, table})
			}
		}
	}
	return tables
}

// scan starts a Scan with no columns, and lists those that it can have.
func (b *binder) scan(table *catalog.Table) (*query.Scan, []*column) {
	scan := &query.Scan{Table: table.ID, Granted: b.granted || len(b.within) > 0, Baseline: b.baseline}
	var columns []*column
	for _, element := range table.Columns {
		c, ok := b.candidate(element.Name, element.Element)
		if !ok {
			continue
		}
		switch {
		case element.Status == catalog.Restored && element.Left.Version <= b.baseline:
			c.added = element.ExpressionAt // when it returned to *
		case c.added <= table.Added:
			c.added = 0
		}
		read := b.reader(scannedColumn{scan, table, element})
		if b.sourceNames && (element.Original != "" || element.Superseded()) {
			columns = append(columns, b.bySourceName(table, element, c, read)...)
		} else {
			columns = append(columns, &column{candidate: c, read: read})
		}
	}
	return scan, columns
}

// bySourceName lists the names of a column that has had several meanings. The source's own goes to the meaning that it had at the baseline.
func (b *binder) bySourceName(table *catalog.Table, element *catalog.Column, c candidate, read func() query.Expr) (names []*column) {
	if element.Original != "" {
		names = append(names, &column{candidate: c, read: read})
	}
	newer := func(other *catalog.Column) bool {
		return other.SourceName() == element.SourceName() && other.Added > element.Added && other.Added <= b.baseline
	}
	if !slices.ContainsFunc(table.Columns, newer) && (element.Original == "" || element.Added <= b.baseline) {
		c.name = element.SourceName()
		names = append(names, &column{candidate: c, read: read})
	}
	return names
}

func (b *binder) reader(c scannedColumn) func() query.Expr {
	t := c.column.FieldAt(b.baseline).Type
	if b.currentTypes && len(b.within) == 0 {
		t = c.column.Current().Type
		if c.column.Superseded() && c.column.Status == catalog.Renamed {
			t = c.table.Holder(c.column.Def.Name).Current().Type
		}
	}
	var read query.Expr
	return func() query.Expr {
		if read == nil {
			ref := b.slots.New(t)
			c.scan.Columns = append(c.scan.Columns, query.ScanColumn{Ref: ref, Column: c.column.ID})
			b.scanned[ref.Slot], read = c, ref
		}
		return read
	}
}
