package eav

import (
	"slices"

	"qis/catalog"
)

// Options says which tables of a source hold facts. Tables are named as in qis.yaml: "table" or "schema.table".
type Options struct {
	Plain   []Plain
	Classes *Classes
	// Types declares the types of attributes of the plain form, by "table.attribute", in place of inferring them.
	Types map[string]catalog.Type
}

// Facts is a table with a row for each value of an attribute of an entity.
type Facts struct {
	Table string
	// Entity has one column, or several that together name an entity.
	Entity           []string
	Attribute, Value string
	// Unit is served beside each value, and Order sorts the values of a list. Both are optional.
	Unit, Order string
}

// Plain pivots one table of facts into the table Name, with a column for each attribute that occurs.
type Plain struct {
	Name string
	Facts
	// Entities, if set, is a table with a row for each entity, whose own columns are served too.
	Entities *Entities
	// Attributes, if set, names the ids that the facts hold.
	Attributes *Names
	// Only, if set, lists the attributes to serve.
	Only []string
}

// Entities is a table of entities. Key defaults to its primary key.
type Entities struct {
	Table string
	Key   []string
}

// Names is a table of metadata, with the columns that hold an id, a name and, optionally, a description.
type Names struct{ Table, ID, Name, Description string }

// Classes is the full form, EAV/CR: each class is a table, and each of its attributes a column.
type Classes struct {
	Classes    Names
	Attributes Attributes
	Objects    Objects
	Values     []Values
	// Key names the key column of each class, with {class} for the class's name. It defaults to Objects.ID.
	Key string
}

// Attributes describes the attributes of classes. Many and References are optional columns.
type Attributes struct {
	Names
	Class, Type string
	// Many is true for an attribute that may have several values, and References holds the class that its values are objects of.
	Many, References string
}

// Objects has a row for each object of any class. Its other columns are served with every class.
type Objects struct{ Table, ID, Class string }

// Values holds the values of the attributes of one Datatype.
type Values struct {
	Datatype string
	Facts
	// Kind, if set, is what values that are stored as text are read as.
	Kind catalog.Kind
}

// Empty reports whether there is nothing to pivot.
func (o Options) Empty() bool { return len(o.Plain) == 0 && o.Classes == nil }

// Indexes lists, by table, the columns that facts are looked up by, for a source that makes its own indexes.
func (o Options) Indexes() map[string][][]string {
	indexes := map[string][][]string{}
	add := func(f Facts) {
		indexes[f.Table] = append(indexes[f.Table], append(slices.Clone(f.Entity), f.Attribute), append([]string{f.Attribute}, f.Entity...))
	}
	for _, plain := range o.Plain {
		add(plain.Facts)
	}
	if c := o.Classes; c != nil {
		for _, values := range c.Values {
			add(values.Facts)
		}
		indexes[c.Objects.Table] = append(indexes[c.Objects.Table], []string{c.Objects.ID}, []string{c.Objects.Class})
	}
	return indexes
}

// MayDefine reports whether a table's name can be that of a pivoted table, rather than of one in the source itself.
func (o Options) MayDefine(table string) bool {
	if slices.ContainsFunc(o.Plain, func(p Plain) bool { return p.Name == table }) {
		return true
	}
	c := o.Classes
	return c != nil && !slices.Contains([]string{c.Classes.Table, c.Attributes.Table, c.Objects.Table}, table) &&
		!slices.ContainsFunc(c.Values, func(v Values) bool { return v.Table == table })
}
