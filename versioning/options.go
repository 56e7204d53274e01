package versioning

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"qis/catalog"
)

// SourceOptions is what qis.yaml says of how a source is published.
type SourceOptions struct {
	// Prefix goes before the names of tables. If nil, it is the source's name and "_".
	Prefix      *string
	AllNullable bool
	CodePoint   bool
	// Names gives the whole GraphQL name, with no prefix added, of a "table" or "table.column".
	Names map[string]string
	// Types gives the type that a "table.column" is served as.
	Types map[string]catalog.Type
	// Keys gives an assumed key to a table that has none.
	Keys map[string][]string
	// Export is all that may leave the source, or nil for everything. A capture ignores it: see Draft.SetRules.
	Export []catalog.Share
	// Writable lets roles write to the source. ReadsClaims is as in a catalog.Source. A capture ignores both: see Draft.SetUse.
	Writable, ReadsClaims bool
	// Place, such as "qis.yaml:3", goes before error messages.
	Place string
}

// OptionsOf is the options that a source was last captured with.
func OptionsOf(source *catalog.Source) SourceOptions {
	o := source.Overrides
	return SourceOptions{
		Prefix: &o.Prefix, AllNullable: source.AllNullable, CodePoint: source.CodePoint, Names: o.Names, Types: o.Types, Keys: o.Keys,
		Export: source.Export, Writable: source.Writable, ReadsClaims: source.ReadsClaims,
	}
}

func (o SourceOptions) overrides(source string) catalog.Overrides {
	overrides := catalog.Overrides{
		Prefix: source + "_", Names: cloneOrNil(o.Names), Types: cloneOrNil(o.Types), Keys: cloneOrNil(o.Keys),
	}
	if o.Prefix != nil {
		overrides.Prefix = *o.Prefix
	}
	return overrides
}

// overrides are a source's options after binding. Columns and keys are filed under the
// source's present names, so that an alias and its successor are served alike.
type overrides struct {
	tableNames  map[catalog.TableName]givenName // by the element's own name
	columnNames map[columnName]givenName        // by the column element's own name
	types       map[columnName]catalog.Type
	keys        map[catalog.TableName][]string
}

type columnName struct {
	table  catalog.TableName
	column string
}

// givenName is a name from qis.yaml. It is fresh in the first capture that sees it.
type givenName struct {
	name  string
	fresh bool
}

// resolveOverrides looks up what the options name. A fault in one is an error only when the
// option is new, so that nothing that happens in a source can make a working file fail.
func (c *capture) resolveOverrides() error {
	c.overrides = overrides{
		tableNames: map[catalog.TableName]givenName{}, columnNames: map[columnName]givenName{},
		types: map[columnName]catalog.Type{}, keys: map[catalog.TableName][]string{},
	}
	now, before := c.source.Overrides, c.before.Overrides
	finder := newFinder(c.source, preferOldest)
	var faults []error
	check := func(option, element string, fresh bool, err error) {
		if err != nil && fresh && !finder.unreadable(catalog.SplitName(element)) {
			faults = append(faults, fmt.Errorf("%s: %s: %w", option, element, err))
		}
	}
	for _, element := range slices.Sorted(maps.Keys(now.Names)) {
		old, seen := before.Names[element]
		given := givenName{now.Names[element], !seen || old != now.Names[element]}
		check("names", element, given.fresh, c.overrideName(finder, element, given))
	}
	for _, element := range slices.Sorted(maps.Keys(now.Types)) {
		_, seen := before.Types[element]
		check("types", element, !seen, c.overrideType(finder, element, now.Types[element]))
	}
	for _, element := range slices.Sorted(maps.Keys(now.Keys)) {
		fresh := !slices.Equal(before.Keys[element], now.Keys[element])
		check("keys", element, fresh, c.overrideKey(finder, element, now.Keys[element]))
	}
	return errors.Join(faults...)
}

// presentName is the name of the table that an element stands for, or last stood for.
func (c *capture) presentName(table *catalog.Table) catalog.TableName {
	if captured := c.bindings[c.index[table.Name]]; captured != nil {
		return captured.Name
	}
	return table.Def.Name
}

func (c *capture) overrideName(finder *finder, element string, given givenName) error {
	table, column, err := finder.element(catalog.SplitName(element))
	if err != nil {
		return err
	}
	if !catalog.Legal(given.name) {
		return fmt.Errorf("%q is not a GraphQL name: use letters, digits and _, with neither a digit nor __ first", given.name)
	}
	published := table.Published
	if column == nil {
		c.tableNames[table.Name] = given
	} else {
		c.columnNames[columnName{c.presentName(table), column.Name}] = given
		published = ""
		if len(column.Fields) > 0 {
			published = column.Fields[0].Name
		}
	}
	if published != "" && published != given.name {
		return fmt.Errorf("it is already published as %s, and a published name never changes: "+
			"take %s out, or start a new catalog if no client uses this one", published, given.name)
	}
	return nil
}

func (c *capture) overrideType(finder *finder, element string, served catalog.Type) error {
	table, column, err := finder.column(catalog.SplitName(element))
	if err != nil {
		return err
	}
	column = present(table, column)
	// What is said of a column under its present name outranks what is said under an old one.
	name := columnName{c.presentName(table), column.Def.Name}
	if _, set := c.types[name]; column.Bound() && (!set || table.Status == catalog.Live && column.Status == catalog.Live) {
		c.types[name] = served
	}
	return nil
}

func (c *capture) overrideKey(finder *finder, element string, columns []string) error {
	table, err := finder.table(catalog.SplitName(element))
	if err != nil {
		return err
	}
	var key []string
	whole := true
	for _, name := range columns {
		column, err := finder.columnOf(table, name)
		if err != nil {
			return err
		}
		column = present(table, column)
		if slices.Contains(key, column.Def.Name) {
			return fmt.Errorf("the key has %s twice", name)
		}
		key = append(key, column.Def.Name)
		whole = whole && column.Bound()
	}
	if name := c.presentName(table); whole && table.Bound() && (c.keys[name] == nil || table.Status == catalog.Live) {
		c.keys[name] = key
	}
	return nil
}

// present is the element that serves the source's column of an element's name, whatever that has come to mean.
func present(table *catalog.Table, column *catalog.Column) *catalog.Column {
	if !column.Superseded() {
		return column
	}
	return cmp.Or(table.Holder(column.Change.Column), column)
}
