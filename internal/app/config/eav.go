package config

import (
	"slices"

	"qis/query/scalar"
	"qis/sources/eav"
)

// classKeys are the keys of eav that describe the full form. Any other names a table of the plain form.
var classKeys = []string{"classes", "attributes", "objects", "values", "key"}

func (r *reader) eav(e entry) (options eav.Options) {
	full := value{shape: mapping, line: e.line}
	for _, item := range r.entries("eav", e.value) {
		// A table of the plain form may have any name: it alone has an entity that is not a map.
		plain := slices.ContainsFunc(item.entries, func(e entry) bool { return e.key == "entity" && e.shape != mapping })
		if slices.Contains(classKeys, item.key) && !plain {
			full.entries = append(full.entries, item)
		} else {
			options.Plain = append(options.Plain, r.eavPlain(item))
		}
	}
	if full.entries != nil {
		options.Classes = r.eavClasses(full)
	}
	return options
}

func (r *reader) factFields(facts *eav.Facts) fields {
	return fields{
		"table": r.into(&facts.Table), "attribute": r.into(&facts.Attribute), "value": r.into(&facts.Value),
		"unit": r.into(&facts.Unit), "order": r.into(&facts.Order),
	}
}

func (r *reader) nameFields(names *eav.Names) fields {
	names.ID, names.Name = "id", "name"
	return fields{"table": r.into(&names.Table), "id": r.into(&names.ID), "name": r.into(&names.Name), "description": r.into(&names.Description)}
}

func (r *reader) eavPlain(named entry) eav.Plain {
	plain := eav.Plain{Name: named.key}
	known := r.factFields(&plain.Facts)
	known["entity"] = func(e entry) { plain.Entity = r.names(e) }
	known["only"] = func(e entry) { plain.Only = r.names(e) }
	known["attributes"] = func(e entry) {
		plain.Attributes = &eav.Names{}
		r.keyed("attributes", e, r.nameFields(plain.Attributes), "table")
	}
	known["entities"] = func(e entry) {
		plain.Entities = &eav.Entities{}
		r.keyed("entities", e, fields{"table": r.into(&plain.Entities.Table), "key": func(e entry) { plain.Entities.Key = r.names(e) }}, "table")
	}
	r.keyed("the eav table "+show(named.key), named, known, "table", "entity", "attribute", "value")
	roles := append(slices.Clone(plain.Entity), plain.Attribute, plain.Value)
	for i, name := range roles {
		if name != "" && slices.Contains(roles[:i], name) {
			r.fail(named.line, "the column %s is named twice among entity, attribute and value", show(name))
		}
	}
	return plain
}

func (r *reader) eavClasses(v value) *eav.Classes {
	c := &eav.Classes{Attributes: eav.Attributes{Class: "class_id", Type: "type"}, Objects: eav.Objects{ID: "id", Class: "class_id"}}
	attributes := r.nameFields(&c.Attributes.Names)
	attributes["class"], attributes["type"] = r.into(&c.Attributes.Class), r.into(&c.Attributes.Type)
	attributes["many"], attributes["references"] = r.into(&c.Attributes.Many), r.into(&c.Attributes.References)
	objects := fields{"table": r.into(&c.Objects.Table), "id": r.into(&c.Objects.ID), "class": r.into(&c.Objects.Class)}
	r.object("the full form of eav", v, fields{
		"key":        r.into(&c.Key),
		"classes":    func(e entry) { r.keyed("classes", e, r.nameFields(&c.Classes), "table") },
		"attributes": func(e entry) { r.keyed("attributes", e, attributes, "table") },
		"objects":    func(e entry) { r.keyed("objects", e, objects, "table") },
		"values": func(e entry) {
			c.Values = namedOf(r, e, r.eavValues)
			if e.empty() {
				r.reject(e, "a map from each type of attribute to the table of its values")
			}
		},
	}, "classes", "attributes", "objects", "values")
	return c
}

func (r *reader) eavValues(named entry) eav.Values {
	values := eav.Values{Datatype: named.key, Facts: eav.Facts{Entity: []string{"object_id"}, Attribute: "attribute_id", Value: "value"}}
	known := r.factFields(&values.Facts)
	known["object"] = r.into(&values.Entity[0])
	known["type"] = func(e entry) {
		read := r.scalarType(e)
		values.Kind = read.Kind
		if read.List || read.Kind != 0 && read.String() != "String" && scalar.PlainPattern(read.Kind) == "" {
			r.fail(e.line, "text cannot be read as %s here: the types are Int, BigInt, Decimal, Float, Boolean, Date, LocalDateTime and DateTime", read)
		}
	}
	r.keyed("the values of type "+show(named.key), named, known, "table")
	return values
}
