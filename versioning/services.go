package versioning

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"qis/catalog"
)

// captureService records a service's schema. It is not served, and gives no deltas, until Compose.
func (d *Draft) captureService(name string, options SourceOptions, schema catalog.ServiceSchema) error {
	e := d.editSource(name)
	if e.before.Service == nil && len(e.before.Tables) > 0 {
		return errors.New("the catalog has it as a source of tables: give the service another name")
	}
	service := catalog.Service{}
	switch {
	case e.before.Service != nil:
		service = *e.before.Service
	case options.Prefix != nil || schema.Dialect == catalog.Plain:
		service.Prefix = options.overrides(name).Prefix
		if service.Prefix != "" {
			service.Prefix = catalog.Spell(service.Prefix)
		}
	}
	if service.Latest != schema {
		service.Earlier = service.InUse()
		service.Latest = schema
		service.Rejected = true
	}
	e.source.Detached = false
	e.source.Service = &service
	e.commit()
	return nil
}

// Wanted is what a service's schema would like to be called.
type Wanted struct {
	// Types says of each type whether it is the same as qis's own of that name, and so can be shared with it.
	Types map[string]bool
	// RootFields are written "Query.field".
	RootFields []string
}

// NameService gives the service's prefix to the names that are new in it, and that a table or qis itself has already.
// Subgraphs that share a name go on sharing the one that it gets.
func (d *Draft) NameService(name string, wanted Wanted) {
	e := d.editSource(name)
	service := *e.before.Service
	service.Names = maps.Clone(service.Names)
	taken := d.namesOfTables()
	claim := func(key, own string, isFree bool) {
		for _, other := range d.sources {
			if other.Service != nil && other.Service.Prefix == service.Prefix && other.Service.Names[key] != "" {
				own = other.Service.Names[key]
				service.Names = with(service.Names, key, own)
				return
			}
		}
		if !isFree {
			service.Names = with(service.Names, key, d.rootNames().claim(name+"_"+own, name+"."+key))
		}
	}
	for _, own := range slices.Sorted(maps.Keys(wanted.Types)) {
		if published := service.Prefix + own; !d.servicesHave(published, "") {
			claim(own, own, wanted.Types[own] && service.Prefix == "" || !taken.taken(published) || published == pageInfo && !hasTables(d.sources))
		}
	}
	for _, key := range wanted.RootFields {
		root, own, _ := strings.Cut(key, ".")
		if published := service.Prefix + own; !d.servicesHave(root, published) {
			claim(key, own, !taken.taken(published) && (root != catalog.MutationType || !taken.taken(writtenTable(published))))
		}
	}
	e.source.Service = &service
	e.commit()
}

const pageInfo = "PageInfo"

func with(names map[string]string, key, name string) map[string]string {
	if names == nil {
		names = map[string]string{}
	}
	names[key] = name
	return names
}

// writtenTable is the name of the table that a mutation would write, if it were one of qis's.
func writtenTable(mutation string) string {
	for _, verb := range []string{"insert_", "update_", "delete_"} {
		if table, found := strings.CutPrefix(mutation, verb); found {
			return table
		}
	}
	return mutation
}

func hasTables(sources []*catalog.Source) bool {
	return slices.ContainsFunc(sources, func(s *catalog.Source) bool { return s.Service == nil && len(s.Tables) > 0 })
}

// servicesHave reports whether any service has published a type, or a member of it.
func (d *Draft) servicesHave(typeName, member string) bool {
	if d.published == nil {
		d.published = map[[2]string][]*catalog.Column{}
		for _, source := range d.sources {
			for _, table := range source.Tables {
				if source.Service == nil {
					break
				}
				d.published[[2]string{table.Published, ""}] = table.Columns
				for _, column := range table.Columns {
					at := [2]string{table.Published, source.Service.MemberName(table.Name.Name, column.Name)}
					d.published[at] = append(d.published[at], column)
				}
			}
		}
	}
	return d.published[[2]string{typeName, member}] != nil
}

// HasPublished reports whether the API has, or has had, a field of a service.
func (d *Draft) HasPublished(typeName, field string) bool { return d.servicesHave(typeName, field) }

// Composition is how one service has fared in composing.
type Composition struct {
	Source  string
	Service catalog.Service
	// Elements is what it gives to the API, as package published describes that.
	Elements *catalog.Schema
}

// Compose binds the elements of all services to what they give now. A service's first composition has no deltas.
func (d *Draft) Compose(all []Composition) error {
	d.servicesHave("", "") // what each service publishes is named by what was there before any of them
	defer func() { d.published, d.roots = nil, nil }()
	for _, composed := range all {
		e := d.editSource(composed.Source)
		if !reflect.DeepEqual(*e.before.Service, composed.Service) {
			e.source.Service = &composed.Service
		}
		if err := e.evolve(composed.Elements); err != nil {
			return fmt.Errorf("source %s: %w", composed.Source, err)
		}
		e.commit()
		if len(e.before.Tables) == 0 {
			continue
		}
		for _, delta := range diff(e.before, e.source) {
			d.report(composed.Source, delta)
		}
	}
	return nil
}

// evolveService is evolve for the types of a service, which have no rows to examine, and take the names that they have.
func (c *capture) evolveService() {
	c.bindTables()
	for i, captured := range c.bindings {
		if captured == nil {
			continue
		}
		c.defineTable(i)
		if table := c.source.Tables[i]; table.Published == "" {
			table.Published = c.source.Service.TypeName(table.Name.Name)
		}
		for j, column := range c.source.Tables[i].Columns {
			if fields := c.memberFields(c.source.Tables[i], column); column.Status == catalog.Live && !slices.Equal(fields, column.Fields) {
				c.table(i).Columns[j].Fields = fields
			}
		}
	}
}

// memberFields is the history of a member, with the type that it has now. The names follow all services, since a field may move.
func (c *capture) memberFields(table *catalog.Table, column *catalog.Column) []catalog.Field {
	member := c.source.Service.MemberName(table.Name.Name, column.Name)
	owner, name := "", member
	if field, argument, isArgument := strings.Cut(member, "("); isArgument && field != "" {
		owner, name = field, strings.TrimSuffix(argument, ":)")
	}
	now := catalog.Field{Name: name, Type: column.Def.Type, Since: c.draft.stamp, GraphQL: column.Def.Native}
	isInput := now.GraphQL != "" && !table.IsField(column)
	// An input that is new must be optional, or the requests that were written without it would no longer be valid.
	isLate := c.draft.servicesHave(table.Published, owner) && !c.draft.servicesHave(table.Published, member)
	if column.Def.NotNull && (!isInput || !isLate) {
		now.GraphQL += "!"
	}

	shapes := map[string]bool{}
	for _, other := range c.draft.published[[2]string{table.Published, member}] {
		for _, past := range other.Fields {
			shapes[catalog.Shape(past.GraphQL)] = true
			if catalog.Shape(past.GraphQL) != catalog.Shape(now.GraphQL) {
				continue
			}
			now.Name = past.Name
			if isInput {
				now.GraphQL = leastStrict(now.GraphQL, past.GraphQL)
			}
		}
	}
	if len(shapes) > 0 && !shapes[catalog.Shape(now.GraphQL)] {
		for n := len(shapes) + 1; now.Name == name || table.Column(now.Name) != nil || c.draft.servicesHave(table.Published, now.Name); n++ {
			now.Name = fmt.Sprintf("%s_v%d", name, n)
		}
	}

	fields := slices.Clone(column.Fields)
	if last := len(fields) - 1; last >= 0 && fields[last].Name == now.Name {
		fields[last].GraphQL = now.GraphQL
		return fields
	}
	return append(slices.DeleteFunc(fields, func(f catalog.Field) bool { return f.Name == now.Name }), now)
}

// leastStrict takes two GraphQL types of one shape, and keeps each ! that both have.
func leastStrict(a, b string) string {
	var loose []byte
	for a != "" && b != "" {
		switch a[0] {
		case b[0]:
			loose = append(loose, a[0])
			a, b = a[1:], b[1:]
		case '!':
			a = a[1:]
		default:
			b = b[1:]
		}
	}
	return string(loose)
}

// liftRestrictions ends those of an element that its service has dropped. It is false if there are none.
func (d *Draft) liftRestrictions(source, element string) bool {
	found, err := findSource(d.sources, source)
	if err != nil || found.Service == nil {
		return false
	}
	service := *found.Service
	service.Restrictions = slices.DeleteFunc(slices.Clone(service.Restrictions), func(r catalog.Restriction) bool { return r.Lifted && r.Element == element })
	if len(service.Restrictions) == len(found.Service.Restrictions) {
		return false
	}
	e := d.edit(found)
	e.source.Service = &service
	e.commit()
	d.report(source, Delta{Kind: Accepted, Element: element, Message: "An admin accepted that " + element + " is less restricted than it was."})
	return true
}

// pendingRestrictions lists those that wait for an admin.
func pendingRestrictions(service *catalog.Service) (pending []Pending) {
	for _, r := range service.Restrictions {
		if r.Lifted && !slices.ContainsFunc(pending, func(p Pending) bool { return p.Element == r.Element }) {
			message := "The schema has dropped a restriction on " + r.Element + ". It holds until an admin accepts that."
			pending = append(pending, Pending{Kind: PendingRights, Element: r.Element, Message: message})
		}
	}
	return pending
}
