package eav

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query/scalar"
)

const classOrigin = "class "

// The cells of an attribute's row of metadata, after its id and name.
const (
	cellClass = iota + 2
	cellType
	cellMany
	cellReferences
)

// classBuilder makes the tables of the full form.
type classBuilder struct {
	*builder
	options   Classes
	finder    *finder
	objects   foundTable
	id, class *column
	// stores and kinds are by datatype, in lower case, and tables by the id of their class.
	stores map[string]*store
	kinds  map[string]catalog.Kind
	tables map[string]*pivot
}

func (b *builder) classes(ctx context.Context, options Classes) error {
	f, described := b.finder(classOrigin), options.Attributes
	classes := f.metadata(options.Classes)
	attributes := f.metadata(described.Names, described.Class, described.Type, described.Many, described.References)
	c := &classBuilder{
		builder: b, options: options, finder: f, objects: f.table(options.Objects.Table),
		stores: map[string]*store{}, kinds: map[string]catalog.Kind{}, tables: map[string]*pivot{},
	}
	c.id, c.class = f.column(c.objects, options.Objects.ID), f.column(c.objects, options.Objects.Class)
	// They stay hidden after a fault too: their rows are those of every class, whoever may see which.
	b.hidden[classes.table.Name], b.hidden[attributes.table.Name], b.hidden[c.objects.Name] = true, true, true
	for _, values := range options.Values {
		s, datatype := f.store(values.Facts), strings.ToLower(values.Datatype)
		f.match(s, c.objects, []*column{c.id})
		c.stores[datatype], c.kinds[datatype], b.hidden[s.table.Name] = s, s.value.Type.Kind, true
		if s.value.Type.Is(catalog.String) && values.Kind != 0 {
			c.kinds[datatype] = values.Kind
		}
	}
	if f.err != nil {
		return f.err
	}
	classRows, err := b.readMetadata(ctx, classes)
	if err != nil {
		return err
	}
	attributeRows, err := b.readMetadata(ctx, attributes)
	if err != nil {
		return err
	}
	for _, row := range classRows {
		c.addClass(row)
	}
	b.classNames = classes
	for _, p := range c.tables {
		p.attributes = attributes
	}
	for _, row := range attributeRows {
		if p := c.tables[row.Cells[cellClass]]; p != nil {
			c.addAttribute(p, row)
		}
	}
	return nil
}

// free reports whether a table may have a name, and makes a problem of it if not.
func (c *classBuilder) free(name catalog.TableName, what string) bool {
	taken := c.pivots[name] != nil || c.captured.Table(name) != nil && !c.hidden[name]
	if taken {
		c.problem("eav: %s is not served, since there is another table named %s", what, name)
	}
	return !taken
}

func (c *classBuilder) addClass(row metadataRow) {
	p := newPivot(catalog.TableName{Name: row.name()}, classOrigin+row.id(), c.objects.CapturedTable, []*column{c.id})
	id, ok := idIn(c.class, row.id())
	if !ok {
		c.problem("eav: the class %s is not served, since %s.%s cannot hold its id", row.name(), c.objects.Name, c.class.Name)
	}
	if !ok || !c.free(p.Name, "the class "+row.id()) {
		return
	}
	p.owner, p.ownerID, p.Comment, p.basis = c.class, id, row.description, []metadataRow{row}
	key := strings.ReplaceAll(cmp.Or(c.options.Key, c.id.Name), "{class}", row.name())
	p.addOwn(key, c.id, "key")
	p.Key, p.KeyAssumed = []string{key}, !c.objects.Unique([]string{c.id.Name})
	p.addOwnRest(c.inner)
	p.inheritKeys(c.hidden)
	c.tables[row.id()] = p
	c.add(p, c.finder)
}

func (c *classBuilder) addAttribute(p *pivot, row metadataRow) {
	name, datatype := row.name(), strings.ToLower(strings.TrimSpace(row.Cells[cellType]))
	s := c.stores[datatype]
	if s == nil {
		c.problem("eav: %s.%s is not served, since values has no table for its type %q", p.Name, name, row.Cells[cellType])
		return
	}
	id, ok := idIn(s.attribute, row.id())
	if !ok {
		c.problem("eav: %s.%s is not served, since %s.%s cannot hold its id", p.Name, name, s.table.Name, s.attribute.Name)
		return
	}
	many, _ := scalar.Parse(catalog.Boolean.Type(), strings.TrimSpace(row.Cells[cellMany]))
	a := &attribute{store: s, id: id, of: catalog.Type{Kind: c.kinds[datatype], List: many.IsTrue()}, basis: &row}
	target := c.tables[row.Cells[cellReferences]]
	served := name
	if target != nil && !a.of.List && !strings.HasSuffix(name, "_id") && !strings.HasSuffix(name, "Id") {
		served += "_id" // which leaves the attribute's own name to its relation
	}
	served = p.addAttribute(a, served, "_"+row.id(), catalog.ColumnDef{Origin: "attribute " + row.id(), Comment: row.description})
	switch {
	case a.of.List && !a.parsed():
		c.addItems(p, a, name, target)
	case target != nil && !a.of.List:
		p.refer(served, target)
	}
}

func (p *pivot) refer(column string, target *pivot) {
	p.ForeignKeys = append(p.ForeignKeys, catalog.ForeignKey{Columns: []string{column}, Target: target.Name, TargetColumns: target.Key})
}

// addItems serves a list as a table too, with a row for each item. That lets a filter on the items run
// in the source, and makes a relation of each reference.
func (c *classBuilder) addItems(owner *pivot, a *attribute, name string, target *pivot) {
	s := a.store
	p := newPivot(catalog.TableName{Name: owner.Name.Name + "_" + name}, classOrigin+"items "+a.basis.id(), s.table, s.entity)
	if !c.free(p.Name, "the table of the items of "+owner.Name.String()+"."+name) {
		return
	}
	p.owner, p.ownerID, p.Comment = s.attribute, a.id, a.basis.description
	p.basis = append(slices.Clone(owner.basis), *a.basis)
	from, to := owner.Name.Name+"_id", "value"
	if target != nil {
		to = target.Name.Name + "_id"
		if target == owner {
			to = "other_" + to
		}
	}
	p.addOwn(from, s.entity[0], "key")
	p.addOwn(to, s.value, "value")
	p.refer(from, owner)
	if target != nil {
		p.refer(to, target)
	}
	if s.unit != nil {
		p.addOwn("unit", s.unit, "unit")
	}
	if s.order != nil {
		p.addOwn("position", s.order, "position")
	}
	c.add(p, c.finder)
}
