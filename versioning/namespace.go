package versioning

import (
	"fmt"
	"strings"

	"qis/catalog"
)

// rootNames is the one namespace of root fields and types, across all sources and stored queries.
type rootNames map[string]struct{}

// rootNames gathers the names in use. Those of retired tables and detached sources stay taken.
func (d *Draft) rootNames() rootNames {
	if d.roots != nil {
		return d.roots
	}
	d.roots = d.namesOfTables()
	for _, source := range d.sources {
		for _, table := range source.Tables {
			if source.Service == nil {
				break
			}
			d.roots.add(table.Published)
			for _, column := range table.Columns {
				if catalog.IsRootType(table.Published) && table.IsField(column) {
					d.roots.add(column.Current().Name, column.Fields[0].Name, writtenTable(column.Current().Name))
				}
			}
		}
	}
	return d.roots
}

// namesOfTables is the part of rootNames that is not a service's.
func (d *Draft) namesOfTables() rootNames {
	names := rootNames{}
	names.add("qis", "Query", "Mutation", "Subscription", "PageInfo", "qis_PageInfo", "order_by", "ID",
		"_service", "_entities", "_Service", "_Entity", "_Any")
	for _, kind := range catalog.Kinds() {
		names.add(kind.String(), kind.String()+"_comparison_exp", kind.String()+"_array_comparison_exp")
	}
	for _, q := range d.queries {
		names.add(q.Name, q.Name+catalog.RowSuffix)
	}
	suffixes := catalog.Suffixes()
	later := catalog.LaterSuffixes()
	if hasTables(d.previous.Sources) { // what comes with the first tables has these names first
		names.add("Node", "node")
	}
	names.add("qis_Node", "qis_node")
	for _, source := range d.sources {
		for _, table := range source.Tables {
			if source.Service != nil {
				break
			}
			names.add(table.Published)
			for _, suffix := range suffixes {
				names.add(table.NameWith(suffix))
			}
			for _, suffix := range later {
				names.add(table.Published + suffix)
			}
		}
	}
	return names
}

func (r rootNames) add(names ...string) {
	for _, name := range names {
		r[name] = struct{}{}
	}
}

// curators reports whether a name is of the kind kept for the curator API.
func curators(name string) bool {
	rest, lower := strings.CutPrefix(name, "qis")
	return strings.HasPrefix(name, "Qis") || lower && rest != "" && 'A' <= rest[0] && rest[0] <= 'Z'
}

func (r rootNames) taken(name string) bool {
	_, taken := r[name]
	return taken || curators(name)
}

func (r rootNames) claim(wanted, original string) string {
	if curators(wanted) {
		wanted = "_" + wanted // no ending would make it free
	}
	name := catalog.FreeName(wanted, original, r.taken)
	r.add(name)
	return name
}

func (r rootNames) claimQuery(name string) error {
	row := name + catalog.RowSuffix
	switch {
	case !catalog.Legal(name):
		return fmt.Errorf("a query cannot be named %q: use letters, digits and _, with neither a digit nor __ first", name)
	case curators(name):
		return fmt.Errorf("a query cannot be named %s: names that start with Qis, or qis and a capital, are kept for the curator API", name)
	case r.taken(name):
		return fmt.Errorf("a query cannot be named %s: the schema already has a field or type of that name", name)
	case r.taken(row) || !catalog.Legal(row):
		return fmt.Errorf("a query cannot be named %s: the name of its row type, %s, is not free", name, row)
	}
	r.add(name, row)
	return nil
}

// fieldNames is the namespace of one table's fields.
type fieldNames map[string]struct{}

func fieldNamesOf(table *catalog.Table) fieldNames {
	names := make(fieldNames, len(table.Columns)+2*len(table.Relations)+3)
	names.add("_and", "_or", "_not")
	for _, column := range table.Columns {
		for _, field := range column.Fields {
			names.add(field.Name)
		}
	}
	for _, relation := range table.Relations {
		names.add(relation.Name, relation.Aggregate)
		if relation.Many {
			names.add(relation.Name + catalog.SuffixConnection)
		}
	}
	for _, shortcut := range table.Shortcuts {
		names.add(shortcut.Name, shortcut.Name+catalog.SuffixAggregate, shortcut.Name+catalog.SuffixConnection)
	}
	// A table's first columns may have these names, in which case it goes without those fields.
	if len(table.Columns) > 0 && len(table.Columns[0].Fields) > 0 {
		names.add(catalog.NodeID, catalog.SearchField, catalog.RankField)
	}
	for _, link := range table.ServiceLinks {
		names.add(link.Name)
	}
	return names
}

// enumValue is a field's name in an enum, where it must be distinct too.
func enumValue(name string) string {
	if name == "true" || name == "false" || name == "null" {
		return name + "_"
	}
	return name
}

func (f fieldNames) add(names ...string) {
	for _, name := range names {
		f[enumValue(name)] = struct{}{}
	}
}

func (f fieldNames) taken(name string) bool {
	_, taken := f[enumValue(name)]
	return taken
}

func (f fieldNames) claim(wanted, original string) string {
	name := catalog.FreeName(wanted, original, f.taken)
	f.add(name)
	return name
}
