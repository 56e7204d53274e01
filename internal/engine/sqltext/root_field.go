package sqltext

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// fieldCandidate is a root field of a GraphQL service, by the service's own name for it.
type fieldCandidate struct {
	candidate
	root       *catalog.Table
	definition *ast.FieldDefinition
}

// serviceNamed is nil unless a name in FROM starts with that of a GraphQL service.
func (b *binder) serviceNamed(name syntax.Path) *catalog.Source {
	if len(name) < 2 || len(lookUp(b, name[0], b.sources())) > 0 {
		return nil
	}
	for _, source := range b.catalog.Sources {
		if source.Service != nil && name[0].Matches(source.Name) && published.Of(b.catalog) != nil {
			return source
		}
	}
	return nil
}

// rootField reads the objects that a root field lists. Their scalar fields, from whichever subgraph, are its columns.
func (b *binder) rootField(source *catalog.Source, parsed *syntax.TableName) (query.Node, *relation) {
	api := published.Of(b.catalog)
	name := parsed.Path
	fields := b.rootFields(source, api)
	found := lookUp(b, name.Last(), fields)
	if len(found) != 1 || len(name) != 2 {
		err := name.Last().Errorf("source %s has no root field %s%s", source.Name, Spell(name.Last().Text), didYouMeanName(name.Last().Text, namesOf(fields)))
		err.UnknownTable = name.String()
		panic(err)
	}
	field := found[0]
	listed := field.definition.Type.Elem
	item := api.Type(field.definition.Type.Name())
	if listed == nil || listed.Elem != nil || item == nil || item.Kind != ast.Object && item.Kind != ast.Interface {
		panic(name.Pos().Errorf("source %s is a GraphQL service, of which SQL can read only a list of objects, and %s gives %s", source.Name, field.name, field.definition.Type))
	}
	scan := &query.Scan{
		Table: field.root.ID, Granted: b.granted || len(b.within) > 0, Baseline: b.baseline,
		Field: &query.RootField{Name: field.definition.Name, Type: item.Name, ArgumentTypes: map[string]string{}},
	}
	for i, arg := range parsed.Args {
		b.passToField(scan, api, field.definition, arg, i)
	}
	return scan, &relation{at: name.Pos(), name: []string{source.Name, field.name}, columns: b.fieldColumns(scan, api, item)}
}

func (b *binder) rootFields(source *catalog.Source, api *published.API) (fields []fieldCandidate) {
	root := source.Table(catalog.TableName{Name: catalog.QueryType})
	if root == nil {
		return nil
	}
	for _, column := range root.Columns {
		c, ok := b.candidate(column.Name, column.Element)
		if !ok || !root.IsField(column) {
			continue
		}
		if binding := api.Binding(catalog.QueryType, column.FieldAt(b.baseline).Name); binding != nil {
			fields = append(fields, fieldCandidate{c, root, binding.Definition})
		}
	}
	return fields
}

func (b *binder) passToField(scan *query.Scan, api *published.API, field *ast.FieldDefinition, arg syntax.Argument, place int) {
	if arg.Name.Text == "" {
		panic(arg.Value.Pos().Errorf("write argument %d as name => value, since those of a GraphQL field have no order", place+1))
	}
	names := each(field.Arguments, func(a *ast.ArgumentDefinition) string { return a.Name })
	i := slices.Index(names, arg.Name.Text)
	if i < 0 {
		i = slices.IndexFunc(names, arg.Name.Matches)
	}
	switch {
	case i < 0:
		panic(arg.Name.Errorf("%s has no argument %s%s", field.Name, Spell(arg.Name.Text), didYouMeanName(arg.Name.Text, names)))
	case scan.Field.ArgumentTypes[names[i]] != "":
		panic(arg.Name.Errorf("the argument %s is given twice", names[i]))
	}
	defer func(before bool) { b.noSubqueries = before }(b.noSubqueries)
	b.noSubqueries = true
	clause := "an argument of " + field.Name
	value := b.as(b.value(arg.Value, &scope{clause: clause}), columnType(api, field.Arguments[i].Type), clause)
	scan.Field.ArgumentTypes[names[i]] = field.Arguments[i].Type.String()
	scan.Args = append(scan.Args, query.ScanArg{Name: names[i], Expr: value})
}

// columnType is JSON for an input object, a list of lists, and a scalar that qis does not know.
func columnType(api *published.API, t *ast.Type) catalog.Type {
	named, err := catalog.ParseType(t.Name())
	definition := api.Type(t.Name())
	switch {
	case t.Name() == "ID", definition != nil && definition.Kind == ast.Enum:
		named = catalog.String.Type()
	case err != nil, named.String() != t.Name(), definition != nil && definition.Kind != ast.Scalar:
		return catalog.JSON.Type()
	}
	if t.Elem != nil && (t.Elem.Elem != nil || named.Is(catalog.JSON)) {
		return catalog.JSON.Type()
	}
	named.List = t.Elem != nil
	return named
}

func (b *binder) fieldColumns(scan *query.Scan, api *published.API, item *ast.Definition) (columns []*column) {
	for _, field := range item.Fields {
		target := api.Type(field.Type.Name())
		needsArguments := slices.ContainsFunc(field.Arguments, func(a *ast.ArgumentDefinition) bool { return a.Type.NonNull && a.DefaultValue == nil })
		binding := api.Binding(item.Name, field.Name)
		if binding == nil || needsArguments || field.Type.Name() == catalog.QueryType || target != nil && target.IsCompositeType() {
			continue
		}
		if c, ok := b.fieldCandidate(binding); ok {
			columns = append(columns, &column{candidate: c, read: b.fieldReader(scan, &catalog.ColumnDef{Name: field.Name, Type: columnType(api, field.Type)})})
		}
	}
	return columns
}

// fieldCandidate is as old as the first service to have had the field, and is gone only where all have dropped it.
func (b *binder) fieldCandidate(binding *published.Binding) (found candidate, exists bool) {
	for _, use := range binding.Uses {
		c, ok := b.candidate(binding.Definition.Name, use.Column.Element)
		if i := slices.IndexFunc(use.Column.Fields, func(f catalog.Field) bool { return f.Name == c.name }); i > 0 {
			c.added = use.Column.Fields[i].Since.Version
		} else if c.added <= use.Source.Tables[0].Added {
			c.added = 0 // it came with its service
		}
		switch {
		case !ok:
		case exists:
			found.added = min(found.added, c.added)
			found.gone = found.gone && c.gone
		default:
			found = c
			exists = true
		}
	}
	return found, exists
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
