package ontology

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/query/scalar"
	"qis/versioning"
)

// element is a source, one of its tables or a column of that, in some catalog.
type element struct {
	source *catalog.Source
	table  *catalog.Table
	column *catalog.Column
}

// place is what an element stands for today, and so is equal for all its names.
type place struct {
	source string
	table  catalog.TableName
	column string
}

// resolve finds "source.table" or "source.table.column". A view has no source before its name.
func resolve(c *catalog.Catalog, name string) (element, error) {
	parts := catalog.SplitName(strings.TrimSpace(name))
	source, within := parts[0], parts[1:]
	if c.View(source) != nil && (c.Source(source) == nil || len(within) == 0) {
		source, within = catalog.ViewSource, parts
	}
	if len(within) == 0 {
		return element{}, fmt.Errorf("%s names no table: write source.table or source.table.column", scalar.Excerpt(name))
	}
	quoted := make([]string, len(within))
	for i, part := range within {
		quoted[i] = catalog.QuoteName(part)
	}
	table, column, err := versioning.Resolve(c, source, strings.Join(quoted, "."))
	return element{c.Source(source), table, column}, err
}

func (e element) place() (p place) {
	p.source = e.source.Name
	if e.table != nil {
		p.table = e.table.Def.Name
	}
	if e.column != nil {
		p.column = e.column.Def.Name
	}
	return p
}

func (e element) removed() bool {
	return e.table.Status == catalog.Removed || e.column != nil && e.column.Status == catalog.Removed
}

// written is the place of the element's own name.
func (e element) written() place {
	p := place{source: e.source.Name, table: e.table.Name}
	if e.column != nil {
		p.column = e.column.Name
	}
	return p
}

func (p place) String() string {
	name := p.table.String()
	if p.source != catalog.ViewSource {
		name = catalog.QuoteName(p.source) + "." + name
	}
	if p.column != "" {
		name += "." + catalog.QuoteName(p.column)
	}
	return name
}

func (p place) ofTable() place { return place{source: p.source, table: p.table} }

// holds reports whether other is p or lies within it. The zero place holds all.
func (p place) holds(other place) bool {
	return (p.source == "" || p.source == other.source) && (p.table.Name == "" || p.table == other.table) && (p.column == "" || p.column == other.column)
}

// admits finds why a value, unless it is nil, cannot be mapped. With ever, any type that the column has had will do.
func (e element) admits(value *string, ever bool) error {
	if value == nil {
		return nil
	}
	if e.column == nil {
		return errors.New("only a column has values: write source.table.column")
	}
	fits := func(field catalog.Field) error {
		if !query.Mappable(field.Type) {
			return fmt.Errorf("%s is %s, whose values cannot be mapped", e.written(), field.Type)
		}
		_, err := scalar.Parse(field.Type, *value)
		return err
	}
	if ever && slices.ContainsFunc(e.column.Fields, func(field catalog.Field) bool { return fits(field) == nil }) {
		return nil
	}
	return fits(e.column.Current())
}

// key is the same for all spellings of one value of a column: 1.5 and 1.50.
func (e element) key(value string) string {
	t := e.column.Current().Type
	if parsed, err := scalar.Parse(t, value); err == nil {
		return string(scalar.Normal(t, parsed))
	}
	return value
}

// tableSQL and columnSQL are the element's names in a query.
func (e element) tableSQL() string {
	parts := []string{e.source.Name, e.table.Name.Schema, e.table.Name.Name}
	return sqltext.Spell(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == catalog.ViewSource })...)
}

func (e element) columnSQL() string { return "t." + sqltext.Spell(e.column.Name) }

// locate finds the element of a catalog that stands for a place, by its present name if the catalog has that.
func locate(c *catalog.Catalog, p place) (best element, found bool) {
	source := c.Source(p.source)
	if source == nil {
		return best, false
	}
	for _, table := range source.Tables {
		if table.Def.Name != p.table || !served(table.Element) {
			continue
		}
		columns := []*catalog.Column{nil}
		if p.column != "" {
			columns = slices.DeleteFunc(slices.Clone(table.Columns), func(c *catalog.Column) bool { return c.Def.Name != p.column || !served(c.Element) })
		}
		for _, column := range columns {
			if e := (element{source, table, column}); !found || e.aliases() < best.aliases() {
				best, found = e, true
			}
		}
	}
	return best, found
}

func served(e catalog.Element) bool {
	return e.Status != catalog.Removed && e.Retired == 0 && !e.Withheld
}

func (e element) aliases() (count int) {
	if e.table.Status == catalog.Renamed {
		count += 2
	}
	if e.column != nil && e.column.Status == catalog.Renamed {
		count++
	}
	return count
}

// columns lists the columns that the element's table is served with, each once, in the source's order.
func (e element) columns() (columns []*catalog.Column) {
	for _, column := range e.table.Columns {
		heir := e.table.Holder(column.Def.Name)
		if served(column.Element) && (column.Status != catalog.Renamed || heir == nil || !served(heir.Element)) {
			columns = append(columns, column)
		}
	}
	slices.SortStableFunc(columns, func(a, b *catalog.Column) int { return cmp.Compare(a.Position, b.Position) })
	return columns
}
