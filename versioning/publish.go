package versioning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

// request asks for one name. Requests are granted by rank and then in alphabetical
// order, so that the outcome does not depend on the order of a capture.
type request struct {
	rank     rank
	wanted   string
	original string
	fresh    bool // a name that has just been put into qis.yaml
	granted  *string
}

type rank int

const (
	rankGiven rank = iota
	rankLegal
	rankInSchema // legal, but joined from a schema's name and a table's
	rankRespelled
)

func newRequest(wanted, original string, given givenName, granted *string) request {
	switch {
	case catalog.Legal(given.name):
		return request{rankGiven, given.name, original, given.fresh, granted}
	case catalog.Legal(wanted):
		return request{rankLegal, wanted, original, false, granted}
	}
	return request{rankRespelled, wanted, original, false, granted}
}

func grant(requests []request, claim func(wanted, original string) string) error {
	slices.SortFunc(requests, func(a, b request) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.original, b.original))
	})
	for _, r := range requests {
		*r.granted = claim(r.wanted, r.original)
		if r.fresh && *r.granted != r.wanted {
			return fmt.Errorf("names: %s cannot be published as %s, which is taken or reserved", r.original, r.wanted)
		}
	}
	return nil
}

// publishTables names the new tables, and only then the fields and types that are named after them.
func (c *capture) publishTables() error {
	added := c.source.Tables[len(c.before.Tables):]
	if len(added) == 0 {
		return nil
	}
	requests := make([]request, len(added))
	for i, table := range added {
		wanted := table.Name.Name
		if table.Name.Schema != "" {
			wanted = table.Name.Schema + "_" + wanted
		}
		original := c.source.Name + "." + table.Name.String()
		requests[i] = newRequest(c.source.Overrides.Prefix+wanted, original, c.tableNames[table.Name], &table.Published)
		if table.Name.Schema != "" && requests[i].rank == rankLegal {
			requests[i].rank = rankInSchema
		}
	}
	roots := c.draft.rootNames()
	if err := grant(requests, roots.claim); err != nil {
		return err
	}
	suffixes := catalog.Suffixes()
	for _, table := range added {
		for _, suffix := range suffixes {
			wanted := table.Published + suffix
			if name := roots.claim(wanted, wanted); name != wanted {
				if table.Derived == nil {
					table.Derived = map[string]string{}
				}
				table.Derived[suffix] = name
			}
		}
	}
	return nil
}

// servedType is the type that a bound column of the table at an index is to be served as.
func (c *capture) servedType(i int, column *catalog.Column) catalog.Type {
	if served, ok := c.types[columnName{c.bindings[i].Name, column.Def.Name}]; ok {
		return served
	}
	return column.Def.Type
}

// publishColumns gives a field to each column that is new, and then to each whose served type changed.
func (c *capture) publishColumns(i int) error {
	needsField := func(column *catalog.Column) bool {
		return column.Bound() && !column.Superseded() && (len(column.Fields) == 0 || column.Current().Type != c.servedType(i, column))
	}
	if !slices.ContainsFunc(c.source.Tables[i].Columns, needsField) {
		return nil
	}
	table := c.table(i)
	names := fieldNamesOf(table)
	requests := make([]request, 0, len(table.Columns))
	for _, column := range table.Columns {
		if len(column.Fields) == 0 {
			column.Fields = []catalog.Field{{Type: c.servedType(i, column), Since: c.draft.stamp}}
			given := c.columnNames[columnName{c.bindings[i].Name, column.Name}]
			wanted := column.Name
			if column.Original != "" {
				wanted = successorField(table, column.Original, column.Name)
			}
			requests = append(requests, newRequest(wanted, column.Name, given, &column.Fields[0].Name))
		}
	}
	if err := grant(requests, names.claim); err != nil {
		return fmt.Errorf("table %s: %w", table.Name, err)
	}
	for _, column := range table.Columns {
		if needsField(column) {
			addField(table, column, catalog.Field{Type: c.servedType(i, column), Since: c.draft.stamp}, names)
		}
	}
	return nil
}

// addField makes a field current: under the name that its type had before, or else as NAME_v2, NAME_v3...
func addField(table *catalog.Table, column *catalog.Column, field catalog.Field, names fieldNames) {
	fields := slices.Clone(column.Fields)
	types := map[catalog.Type]bool{}
	for i := range fields {
		types[fields[i].Type] = true
		if fields[i].Type == field.Type {
			field.Name, fields[i].Retired = fields[i].Name, false
		}
	}
	if field.Name == "" {
		wanted := fmt.Sprintf("%s_v%d", fields[0].Name, len(types)+1)
		if column.Original != "" {
			wanted = successorField(table, column.Original, nextName(table, column.Original))
		}
		field.Name = names.claim(wanted, wanted)
	}
	column.Fields = appended(fields, field)
}

// publishKey fixes the arguments of `_by_pk` when a table first has a key, and then tracks whether they are unique.
func (c *capture) publishKey(i int) {
	table := c.source.Tables[i]
	if len(table.Key) == 0 {
		var key []catalog.KeyPart
		for _, name := range table.Def.Key {
			column := table.Holder(name)
			if column == nil || column.Status != catalog.Live {
				return
			}
			key = append(key, catalog.KeyPart{Column: column.ID, Name: column.Current().Name, Type: column.Current().Type})
		}
		if key != nil {
			c.table(i).Key = key
		}
		return
	}
	switch holds, lost := keyHolds(table), table.KeyLost.Version != 0; {
	case holds && lost:
		c.table(i).KeyLost = catalog.Stamp{}
	case !holds && !lost:
		c.table(i).KeyLost = c.draft.stamp
	}
}

func keyHolds(table *catalog.Table) bool {
	names := make([]string, len(table.Key))
	for i, part := range table.Key {
		column := table.ColumnByID(part.Column)
		if !column.Bound() {
			return false
		}
		names[i] = column.Def.Name
	}
	def := table.Def
	def.KeyAssumed = false // an assumed key is good enough here
	return def.Unique(names)
}
