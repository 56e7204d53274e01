package eav

import (
	"slices"
	"sync/atomic"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// model is one capture: the tables that are served, and how each is made of the inner source's. It is immutable.
type model struct {
	inner
	schema *catalog.Schema
	pivots map[catalog.TableName]*pivot
	// surveys holds what the facts of each table of the plain form were found to be, by its name.
	surveys map[string]surveys
	// finders recall, by the prefix of an Origin, what the options stood for, also where that made no table.
	finders map[string]*finder
	// classNames names the classes of the full form, or is nil.
	classNames *metadata
}

// pivot is a table that is made of others.
type pivot struct {
	catalog.CapturedTable
	// rows is the inner table that has the entities: those of its rows in which owner, if it is set, is ownerID.
	rows    *catalog.CapturedTable
	owner   *column
	ownerID string
	// repeats is set where rows is a table of facts, in which an entity has many rows.
	repeats bool
	key     []*column
	// own holds the columns that rows has itself, and fields those that come from facts, by their served names.
	own    map[string]*column
	fields map[string]field
	// basis are the rows of metadata that the table itself stands on.
	basis []metadataRow
	// attributes names its attributes. It is nil where the facts themselves do.
	attributes *metadata
}

// field is a column that shows the values of an attribute, or their units.
type field struct {
	*attribute
	unit bool
}

// store is a table of facts.
type store struct {
	table                         *catalog.CapturedTable
	entity                        []*column
	attribute, value, unit, order *column
	// unique is set where the source admits only one fact for an attribute of an entity.
	unique bool
}

type attribute struct {
	store *store
	// id is what the store's attribute column holds.
	id string
	of catalog.Type
	// kindFound and countFound mark what was inferred from the facts, and so changes with them.
	kindFound, countFound bool
	// basis is the attribute's row of metadata. Without one, it exists while it has a fact, as the entity witness last had.
	basis   *metadataRow
	witness atomic.Pointer[[]scalar.Value]
}

// parsed reports whether values are read out of text.
func (a *attribute) parsed() bool { return a.of.Kind != a.store.value.Type.Kind }

func (f field) stored() *column {
	if f.unit {
		return f.store.unit
	}
	return f.store.value
}

func (f field) served() catalog.Type {
	if f.unit {
		return catalog.Type{Kind: f.store.unit.Type.Kind, List: f.of.List}
	}
	return f.of
}

// exact reports whether a join with the facts shows the field as it is, with no cell that would have to be declared.
func (f field) exact() bool { return f.store.unique && !f.of.List && (f.unit || !f.parsed()) }

func newPivot(name catalog.TableName, origin string, rows *catalog.CapturedTable, key []*column) *pivot {
	p := &pivot{rows: rows, key: key, own: map[string]*column{}, fields: map[string]field{}}
	p.Name, p.Origin, p.View = name, originMark+origin, true
	return p
}

func (p *pivot) has(name string) bool {
	_, isField := p.fields[name]
	return isField || p.own[name] != nil
}

// addOwn serves a column of the table of entities, and gives its definition until the next is added.
func (p *pivot) addOwn(name string, c *column, origin string) *catalog.ColumnDef {
	def := *c.ColumnDef
	def.Name, def.Origin, def.Reading = name, origin, ""
	p.own[name] = c
	p.Columns = append(p.Columns, def)
	return &p.Columns[len(p.Columns)-1]
}

// addOwnRest serves those columns of the table of entities that are not served yet, but for the owner.
func (p *pivot) addOwnRest(in inner) {
	for i, def := range p.rows.Columns {
		if p.servedName(def.Name) != "" || p.has(def.Name) || (p.owner != nil && p.owner.Name == def.Name) {
			continue
		}
		origin := def.Origin
		if origin != "" {
			origin = "column " + origin
		}
		p.addOwn(def.Name, in.column(p.rows, &p.rows.Columns[i]), origin)
	}
}

// addAttribute serves an attribute, and gives the name that it got. Where its own is taken, the suffix is added.
func (p *pivot) addAttribute(a *attribute, name, suffix string, def catalog.ColumnDef) string {
	add := func(f field, name string, def catalog.ColumnDef) string {
		for p.has(name) {
			name += suffix
		}
		def.Name, def.Type = name, f.served()
		if f.exact() {
			def.Comparison = f.stored().Comparison
		}
		p.fields[name] = f
		p.Columns = append(p.Columns, def)
		return name
	}
	name = add(field{attribute: a}, name, def)
	if a.store.unit != nil {
		var unit catalog.ColumnDef
		if def.Origin != "" {
			unit.Origin = "unit of " + def.Origin
		}
		add(field{a, true}, name+"_unit", unit)
	}
	return name
}

// servedName is the name under which a column of the table of entities is served, or "".
func (p *pivot) servedName(stored string) string {
	for name, c := range p.own {
		if c.Name == stored {
			return name
		}
	}
	return ""
}

func (p *pivot) servedNames(stored []string) ([]string, bool) {
	names := make([]string, len(stored))
	for i, name := range stored {
		names[i] = p.servedName(name)
	}
	return names, len(names) > 0 && !slices.Contains(names, "")
}

// inheritKeys takes over those keys of the table of entities whose columns are all served.
func (p *pivot) inheritKeys(hidden map[catalog.TableName]bool) {
	if key, ok := p.servedNames(p.rows.Key); ok && p.Key == nil {
		p.Key, p.KeyAssumed = key, p.rows.KeyAssumed
	}
	for _, unique := range p.rows.Uniques {
		if names, ok := p.servedNames(unique); ok {
			p.Uniques = append(p.Uniques, names)
		}
	}
	for _, key := range p.rows.ForeignKeys {
		if names, ok := p.servedNames(key.Columns); ok && !hidden[key.Target] {
			key.Columns = names
			p.ForeignKeys = append(p.ForeignKeys, key)
		}
	}
}

// storeScan is a scan of a store. unit and order are set only where the store has them.
type storeScan struct {
	*query.Scan
	entity                        []query.Ref
	attribute, value, unit, order query.Ref
}

func (s *store) scan(slots *query.Slots) storeScan {
	scan := storeScan{Scan: &query.Scan{Def: &s.table.TableDef}}
	scan.entity = readAll(slots, scan.Scan, s.entity)
	scan.attribute, scan.value = read(slots, scan.Scan, s.attribute), read(slots, scan.Scan, s.value)
	if s.unit != nil {
		scan.unit = read(slots, scan.Scan, s.unit)
	}
	if s.order != nil {
		scan.order = read(slots, scan.Scan, s.order)
	}
	return scan
}

// idIn is an id as a column holds it, or false if the column cannot hold it.
func idIn(c *column, id string) (string, bool) {
	value, err := scalar.Parse(c.Type, id)
	return string(value), err == nil
}
