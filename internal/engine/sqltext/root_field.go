package sqltext

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// A root field binds by the catalog's elements, which never leave, and not by the API, which they do.

// memberCandidate is a field or an argument of a service, with its name and type in the API.
type memberCandidate struct {
	candidate
	field catalog.Field
}

// serviceNamed is nil unless a name in FROM starts with that of a GraphQL service.
func (b *binder) serviceNamed(name syntax.Path) *catalog.Source {
	if len(name) < 2 || len(lookUp(b, name[0], b.sources())) > 0 {
		return nil
	}
	for _, source := range b.catalog.Whole().Sources {
		if source.Service != nil && name[0].Matches(source.Name) && (b.isWhole() || b.rootFields(queryOf(source)) != nil) {
			return source
		}
	}
	return nil
}

// queryOf is nil for a service that has never composed.
func queryOf(source *catalog.Source) *catalog.Table {
	return source.Table(catalog.TableName{Name: catalog.QueryType})
}

func (b *binder) isWhole() bool { return b.catalog.Whole() == b.catalog }

// shows reports whether a field of the API may be named. A role may name only what it is granted.
func (b *binder) shows(typeName, field string) bool {
	return b.isWhole() || published.Of(b.catalog).Binding(typeName, field) != nil
}

// rootField reads the objects that a root field lists. Their scalar fields, from whichever subgraph, are its columns.
func (b *binder) rootField(source *catalog.Source, parsed *syntax.TableName) (query.Node, *relation) {
	name := parsed.Path
	root := queryOf(source)
	fields := b.rootFields(root)
	found := lookUp(b, name.Last(), fields)
	if len(found) != 1 || len(name) != 2 {
		err := name.Last().Errorf("source %s has no root field %s%s", source.Name, Spell(name.Last().Text), didYouMeanName(name.Last().Text, namesOf(fields)))
		err.UnknownTable = name.String()
		panic(err)
	}
	listing := found[0]
	item, depth := namedType(listing.field)
	if kind := b.kindOf(item); depth != 1 || kind != "OBJECT" && kind != "INTERFACE" {
		panic(name.Pos().Errorf("source %s is a GraphQL service, of which SQL can read only a list of objects, and %s gives %s", source.Name, listing.name, listing.field.GraphQL))
	}
	scan := &query.Scan{
		Table: root.ID, Granted: b.granted || len(b.within) > 0, Baseline: b.baseline,
		Field: &query.RootField{Name: listing.field.Name, Type: item, ArgumentTypes: map[string]string{}},
	}
	for _, arg := range parsed.Args {
		b.passToField(scan, listing.name, b.argumentsOf(root, listing.name), arg)
	}
	return scan, &relation{at: name.Pos(), name: []string{source.Name, listing.name}, columns: b.fieldColumns(scan)}
}

// rootFields go by the service's own names.
func (b *binder) rootFields(root *catalog.Table) (fields []memberCandidate) {
	if root == nil {
		return nil
	}
	for _, column := range root.Columns {
		c, ok := b.candidate(column.Name, column.Element)
		if field := column.FieldAt(b.baseline); ok && root.IsField(column) && b.shows(catalog.QueryType, field.Name) {
			fields = append(fields, memberCandidate{c, field})
		}
	}
	return fields
}

func (b *binder) argumentsOf(table *catalog.Table, field string) (arguments []memberCandidate) {
	for _, column := range table.Columns {
		rest, isArgument := strings.CutPrefix(column.Name, field+"(")
		if c, ok := b.candidate(strings.TrimSuffix(rest, ":)"), column.Element); ok && isArgument {
			arguments = append(arguments, memberCandidate{c, column.FieldAt(b.baseline)})
		}
	}
	return arguments
}

func (b *binder) passToField(scan *query.Scan, field string, arguments []memberCandidate, arg syntax.Argument) {
	if arg.Name.Text == "" {
		panic(arg.Value.Pos().Errorf("write each argument as name => value, since those of a GraphQL field have no order"))
	}
	found := lookUp(b, arg.Name, arguments)
	if len(found) != 1 {
		panic(arg.Name.Errorf("%s has no argument %s%s", field, Spell(arg.Name.Text), didYouMeanName(arg.Name.Text, namesOf(arguments))))
	}
	argument := found[0].field
	if scan.Field.ArgumentTypes[argument.Name] != "" {
		panic(arg.Name.Errorf("the argument %s is given twice", found[0].name))
	}
	defer func(before bool) { b.noSubqueries = before }(b.noSubqueries)
	b.noSubqueries = true
	clause := "an argument of " + field
	value := b.as(b.value(arg.Value, &scope{clause: clause}), b.typeOfMember(argument), clause)
	scan.Field.ArgumentTypes[argument.Name] = argument.GraphQL
	scan.Args = append(scan.Args, query.ScanArg{Name: argument.Name, Expr: value})
}

// namedType gives the name in a member's GraphQL type, and how many lists are round it.
func namedType(member catalog.Field) (name string, depth int) {
	return strings.Trim(member.GraphQL, "[]!"), strings.Count(member.GraphQL, "[")
}

// typesNamed lists what each service has of one type of the API.
func (b *binder) typesNamed(name string) (tables []*catalog.Table) {
	for _, source := range b.catalog.Whole().Sources {
		if source.Service != nil {
			tables = append(tables, only(source.Tables, func(table *catalog.Table) bool { return table.Published == name })...)
		}
	}
	return tables
}

// kindOf is as introspection spells it.
func (b *binder) kindOf(name string) string {
	if tables := b.typesNamed(name); len(tables) > 0 {
		return tables[0].Def.Kind
	}
	return "SCALAR"
}

// typeOfMember is JSON for an input object, a list of lists, and a scalar that qis does not know.
func (b *binder) typeOfMember(member catalog.Field) catalog.Type {
	name, depth := namedType(member)
	t, err := catalog.ParseType(name)
	switch kind := b.kindOf(name); {
	case depth > 1:
		return catalog.JSON.Type()
	case name == "ID", kind == "ENUM":
		t = catalog.String.Type()
	case err != nil, t.String() != name, kind != "SCALAR", t.Is(catalog.JSON):
		return catalog.JSON.Type()
	}
	t.List = depth == 1
	return t
}

func (b *binder) fieldColumns(scan *query.Scan) (columns []*column) {
	for _, table := range b.typesNamed(scan.Field.Type) {
		for _, member := range b.scalarFields(table) {
			i := slices.IndexFunc(columns, func(c *column) bool { return c.name == member.name })
			if i < 0 {
				def := &catalog.ColumnDef{Name: member.name, Type: b.typeOfMember(member.field)}
				columns = append(columns, &column{candidate: member.candidate, read: b.fieldReader(scan, def)})
				continue
			}
			// A field is as old as the first service to have had it, and is gone only where all have dropped it.
			columns[i].added = min(columns[i].added, member.added)
			columns[i].gone = columns[i].gone && member.gone
		}
	}
	return columns
}

// scalarFields lists each version of the fields that have a plain value and need no argument.
func (b *binder) scalarFields(table *catalog.Table) (fields []memberCandidate) {
	isRequired := func(argument memberCandidate) bool { return strings.HasSuffix(argument.field.GraphQL, "!") }
	for _, element := range table.Columns {
		if !table.IsField(element) || slices.ContainsFunc(b.argumentsOf(table, element.Name), isRequired) {
			continue
		}
		for _, version := range element.Fields {
			c, ok := b.candidate(version.Name, element.Element)
			c.added = version.Since.Version
			name, _ := namedType(version)
			if kind := b.kindOf(name); ok && (kind == "SCALAR" || kind == "ENUM") && b.shows(table.Published, version.Name) {
				fields = append(fields, memberCandidate{c, version})
			}
		}
	}
	return fields
}

func (b *binder) fieldReader(scan *query.Scan, def *catalog.ColumnDef) func() query.Expr {
	var read query.Expr
	return func() query.Expr {
		if read == nil {
			ref := b.slots.New(def.Type)
			scan.Columns = append(scan.Columns, query.ScanColumn{Ref: ref, Def: def})
			read = ref
		}
		return read
	}
}
