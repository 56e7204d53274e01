package versioning

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
)

// Link is a relation that qis.yaml or a curator declares.
type Link struct {
	// From and To are columns, each written "source.table.column".
	From, To []string
	// Name is the field on From's table; by default it is named as for a foreign key.
	// Reverse is the list field on To's table. Without it there is none.
	Name, Reverse string
	// Cast compares the keys as text.
	Cast bool
	// Many makes the field on From's table a list.
	Many bool
	// Via is the root field that finds a service's object by the key, where that is not an entity's.
	Via string `json:",omitempty"`
	// Place, such as "qis.yaml:12", goes before error messages.
	Place string

	curated   bool
	curatedIn int
}

// errWaiting marks a link to something that exists, but has not been captured yet.
var errWaiting = errors.New("not captured yet")

// linkField is one field that a link asks for.
type linkField struct {
	edge
	link *Link
	name string // empty for the default
	// inherited marks a field on another name of the table that the link names. It is left out where it does not fit.
	inherited bool
}

// SetLinks makes the links of the catalog those given, and the curators'. A link waits while a configured source, or a table, that
// it names has not been captured. Links that are at fault are all reported, and the others are set regardless.
func (d *Draft) SetLinks(links []Link, configured []string) error {
	l := d.linker(configured)
	for i := range links {
		if err := l.declare(&links[i]); err != nil && !errors.Is(err, errWaiting) {
			l.fault(&links[i], err)
		}
	}
	l.askForCurated()
	for _, source := range l.catalog.Sources {
		if source.Detached {
			continue
		}
		e := d.edit(source)
		for i, table := range source.Tables {
			l.setServiceLinks(e, i)
			if l.fields[table.ID] != nil || slices.ContainsFunc(table.Relations, func(r *catalog.Relation) bool { return r.Link }) {
				l.set(source.Name, e.table(i))
			}
		}
		e.commit()
	}
	return errors.Join(l.faults...)
}

type linker struct {
	catalog    *catalog.Catalog
	configured []string
	finders    map[string]*finder
	fields     map[catalog.ID][]linkField // by the table that holds them
	faults     []error

	draft *Draft
	// serviceLinks are by the table that holds them too.
	serviceLinks map[catalog.ID][]catalog.ServiceLink
}

func (d *Draft) linker(configured []string) *linker {
	return &linker{
		catalog: d.Catalog(), configured: configured, finders: map[string]*finder{}, fields: map[catalog.ID][]linkField{},
		draft: d, serviceLinks: map[catalog.ID][]catalog.ServiceLink{},
	}
}

func (l *linker) fault(link *Link, err error) {
	l.faults = append(l.faults, placed(link.Place, fmt.Errorf("link: %w", err)))
}

func (l *linker) declare(link *Link) error {
	if len(link.From) == 0 || len(link.From) != len(link.To) {
		return fmt.Errorf("from and to must name the same number of columns, not %d and %d", len(link.From), len(link.To))
	}
	for _, name := range []string{link.Name, link.Reverse} {
		if name != "" && !catalog.Legal(name) {
			return fmt.Errorf("%q is not a GraphQL name: use letters, digits and _, with neither a digit nor __ first", name)
		}
	}
	from, fromErr := l.resolve(link.From)
	to, toErr := l.resolve(link.To)
	if fromErr != nil && (toErr == nil || !errors.Is(fromErr, errWaiting)) {
		return fromErr
	}
	if toErr != nil {
		return toErr
	}
	if l.catalog.Source(from.source).Service != nil || l.catalog.Source(to.source).Service != nil {
		return l.declareServiceLink(link, from, to)
	}
	if link.Via != "" {
		return errors.New("via is for a link to a GraphQL service")
	}
	forward := edge{from: from, to: to, many: link.Many}
	if !link.Cast && !l.published(forward) {
		if err := checkComparable(link, forward); err != nil {
			return err
		}
	}
	l.ask(linkField{edge: forward, link: link, name: link.Name})
	if link.Reverse != "" {
		l.ask(linkField{edge: forward.reversed(), link: link, name: link.Reverse})
	}
	return nil
}

func (l *linker) resolve(columns []string) (end, error) {
	var e end
	for _, dotted := range columns {
		parts := catalog.SplitName(dotted)
		if len(parts) == 2 && l.catalog.Source(catalog.ViewSource) != nil && !slices.Contains(l.configured, parts[0]) {
			parts = append([]string{catalog.ViewSource}, parts...)
		}
		if len(parts) < 3 {
			return end{}, fmt.Errorf("%q is not of the form source.table.column", dotted)
		}
		f, err := l.finder(parts[0])
		if err != nil {
			return end{}, err
		}
		table, column, err := f.column(parts[1:])
		switch {
		case err != nil && (f.unreadable(parts[1:]) || f.source.Service != nil && f.source.Service.Rejected):
			return end{}, errWaiting
		case err != nil:
			return end{}, err
		case e.table != nil && e.table != table:
			return end{}, fmt.Errorf("%s and %s are not in one table", columns[0], dotted)
		}
		e = end{f.source.Name, table, append(e.columns, column)}
	}
	return e, nil
}

func (l *linker) finder(name string) (*finder, error) {
	if l.finders[name] == nil {
		source := l.catalog.Source(name)
		switch {
		case source == nil && slices.Contains(l.configured, name):
			return nil, errWaiting
		case source == nil:
			return nil, fmt.Errorf("there is no source %s%s", name, didYouMean(name, l.configured))
		}
		l.finders[name] = newFinder(source, preferOldest)
	}
	return l.finders[name], nil
}

// keyOf is what a published relation joins now.
func (l *linker) keyOf(source string, table *catalog.Table, relation *catalog.Relation) edgeKey {
	return l.edgeOf(source, table, relation).key()
}

func (l *linker) edgeOf(source string, table *catalog.Table, relation *catalog.Relation) edge {
	targetSource, target := l.catalog.Table(relation.Target)
	return edge{
		from: endByID(source, table, relation.Columns),
		to:   endByID(targetSource.Name, target, relation.TargetColumns),
		many: relation.Many,
	}
}

// published reports whether a link was accepted before with no cast, after which its types are free to drift.
func (l *linker) published(e edge) bool {
	return slices.ContainsFunc(e.from.table.Relations, func(r *catalog.Relation) bool {
		return r.Link && !r.Cast && l.keyOf(e.from.source, e.from.table, r) == e.key()
	})
}

func checkComparable(link *Link, e edge) error {
	for i, column := range e.from.columns {
		from, to := column.Current().Type, e.to.columns[i].Current().Type
		if _, ok := catalog.Common(from, to); !ok {
			return fmt.Errorf("%s is %s and %s is %s, which cannot be compared: add `cast: text` to compare them as text",
				link.From[i], from, link.To[i], to)
		}
	}
	return nil
}

// ask puts a field on its table under each of that table's names, so that clients
// may move to a new name before or after qis.yaml does.
func (l *linker) ask(field linkField) {
	named := field.from
	l.fields[named.table.ID] = append(l.fields[named.table.ID], field)
	field.inherited = true
	for _, table := range l.catalog.Source(named.source).Tables {
		if table == named.table || table.Def.Name != named.table.Def.Name {
			continue
		}
		var ok bool
		field.from, ok = endByName(named.source, table, named.presentColumns())
		if ok {
			l.fields[table.ID] = append(l.fields[table.ID], field)
		}
	}
}

// set keeps the table's links that are still asked for, drops the others, and then adds the new ones.
func (l *linker) set(source string, table *catalog.Table) {
	kept := map[*catalog.Relation]bool{}
	var missing []linkField
	for _, field := range l.fields[table.ID] {
		key := field.key()
		i := slices.IndexFunc(table.Relations, func(r *catalog.Relation) bool {
			named := r.Name == field.name || field.name == "" && r.Link && !kept[r]
			return named && l.keyOf(source, table, r) == key
		})
		if i < 0 {
			missing = append(missing, field)
			continue
		}
		relation := table.Relations[i]
		if kept[relation] && field.link.curated {
			continue // qis.yaml has taken it over
		}
		kept[relation], relation.Curated = true, relation.Curated && field.link.curated
		// A link may repeat a foreign key, and takes over from one that is dropped.
		if relation.Lost.Version != 0 || relation.Link && relation.Cast != field.link.Cast {
			aggregate := relation.Aggregate
			*relation = *field.linkRelation(relation.Name)
			relation.Aggregate = aggregate
		}
	}
	table.Relations = slices.DeleteFunc(table.Relations, func(r *catalog.Relation) bool { return r.Link && !kept[r] })
	if len(table.Relations) == 0 {
		table.Relations = nil
	}
	l.add(table, missing)
}

func (l *linker) add(table *catalog.Table, fields []linkField) {
	// Names that were given go before those that can give way.
	slices.SortStableFunc(fields, func(a, b linkField) int { return cmp.Compare(min(len(b.name), 1), min(len(a.name), 1)) })
	names := fieldNamesOf(table)
	first := len(table.Relations)
	for _, field := range fields {
		name := field.name
		defaults := inflector{}.names(field.edge, field.to.table.Name.Name)
		switch {
		case name != "" && names.taken(name):
			if !field.inherited {
				l.fault(field.link, fmt.Errorf("%s already has a field %s: choose another name", table.Published, name))
			}
			continue
		case name == "" && catalog.Legal(defaults.natural) && !names.taken(defaults.natural):
			name = defaults.natural
		case name == "":
			name = defaults.qualified
		}
		table.Relations = append(table.Relations, field.linkRelation(names.claim(name, defaults.original)))
	}
	for _, relation := range table.Relations[first:] {
		nameAggregate(relation, names)
	}
}

func (f linkField) linkRelation(name string) *catalog.Relation {
	relation := f.relation(name)
	relation.Link, relation.Curated, relation.Cast = true, f.link.curated, f.link.Cast
	relation.CuratedIn = f.link.curatedIn
	if relation.Cast {
		relation.KeyTypes = slices.Repeat([]catalog.Type{catalog.String.Type()}, len(relation.KeyTypes))
	}
	return relation
}
