package lower

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/federation/selection"
	"qis/internal/engine/schema"
	"qis/query"
)

// Lowered is an operation as a query tree.
type Lowered struct {
	Root  *query.Object
	Slots *query.Slots
	// Static holds the root fields that the static API answers. The tree takes the JSON of
	// each in StaticNames as one more argument, after those of the variables.
	Static      ast.SelectionSet
	StaticNames []string
	// Apart holds the fields in StaticNames that are not in Static.
	Apart []Apart
	// Results are the fields of a mutation that write to a source, and Writes what they do. With any, there are no StaticNames.
	Results []*Result
	Writes  []*Write
	// Deprecated lists the deprecated fields that are used, as "type.field".
	Deprecated []string
	// Services, if any field is a service's, is the whole selection. Root then has only the root fields that are not.
	Services *selection.Operation
	// LinkedRows are the reads of the links from its objects to tables.
	LinkedRows []*Lowered
	// KeySets, in one of those, counts the arguments that follow those of the variables.
	KeySets int
}

type lowerer struct {
	Lowered
	coercer
	api      *schema.Schema
	catalog  *catalog.Catalog
	services *services
	// defs has the column behind each slot that is read from a table.
	defs map[query.Slot]*catalog.ColumnDef
	// collecting is the type of the object whose fields are being collected.
	collecting string
	// terms counts the conditions and sort keys so far.
	terms int
	// choosing is set within the `where` of a write.
	choosing bool
	// err is the first mistake in the request. Lowering goes on past it, and its result is dropped.
	err *gqlerror.Error
}

// Operation lowers a valid operation.
func Operation(api *schema.Schema, operation *ast.OperationDefinition, variables *Variables) (*Lowered, *gqlerror.Error) {
	l := newLowerer(api, variables)
	fields := l.collect(operation.SelectionSet, nil)
	rootType := rootTypes[operation.Operation]
	served := slices.IndexFunc(fields, func(s *selected) bool { return l.isServed(rootType, s) })
	own := fields
	if served >= 0 {
		own = slices.DeleteFunc(slices.Clone(fields), func(s *selected) bool { return l.isServed(rootType, s) || s.Name == "__typename" })
	}
	switch isMutation := operation.Operation == ast.Mutation; {
	case isMutation && served >= 0 && len(own) > 0:
		return &l.Lowered, refuse(own[0].Position, "%s cannot share a request with %s, which is a service's: send each in a request of its own", own[0].Name, fields[served].Name)
	case isMutation && slices.ContainsFunc(own, func(s *selected) bool { return api.Writes[s.Name].Table != nil }):
		l.Root = l.writes(own)
	default:
		l.Root = l.reads(operation, own)
	}
	l.withServices(operation.Operation, rootType, fields)
	return &l.Lowered, l.err
}

var rootTypes = map[ast.Operation]string{ast.Query: catalog.QueryType, ast.Mutation: catalog.MutationType, ast.Subscription: catalog.SubscriptionType}

// reads lowers the root fields that tables and the static API give.
func (l *lowerer) reads(operation *ast.OperationDefinition, fields []*selected) *query.Object {
	root := &query.Object{}
	for _, s := range fields {
		field := s.newField()
		target, generated := l.api.Roots[s.Name]
		if generated && operation.Operation != ast.Mutation && !l.keptApart(target) {
			l.root(target, s, &field)
		} else {
			field.Value = query.Param{Index: len(l.variables.Args) + len(l.StaticNames), Of: catalog.JSON.Type()}
			l.StaticNames = append(l.StaticNames, s.Alias)
			if l.keptApart(target) || s.Name == schema.ServiceField || s.Name == schema.EntitiesField {
				l.Apart = append(l.Apart, Apart{s.Name, s.Alias, s})
			} else {
				l.Static = append(l.Static, s.written...)
			}
		}
		root.Fields = append(root.Fields, field)
	}
	return root
}

func newLowerer(schema *schema.Schema, variables *Variables) *lowerer {
	return &lowerer{
		Lowered: Lowered{Slots: &query.Slots{}},
		coercer: coercer{schema: schema.Schema, variables: variables},
		api:     schema,
		catalog: schema.Catalog,
		defs:    map[query.Slot]*catalog.ColumnDef{},
	}
}

func (l *lowerer) fail(err *gqlerror.Error) {
	if l.err == nil {
		l.err = err
	}
}

// failOfValue is fail for a mistake that depends on the values of variables, which a sketch lacks.
func (l *lowerer) failOfValue(err *gqlerror.Error) {
	if !l.variables.placeholders {
		l.fail(err)
	}
}

// selected is all the selections of one response key.
type selected struct {
	*ast.Field
	written  ast.SelectionSet
	children ast.SelectionSet
}

func (s *selected) newField() query.Field {
	return query.Field{Name: s.Alias, NonNull: s.Definition.Type.NonNull}
}

// collect merges the fields of a selection set by response key.
func (l *lowerer) collect(set ast.SelectionSet, into []*selected) []*selected {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			if l.applies(selection.TypeCondition) && l.included(selection.Directives) {
				into = l.collect(selection.SelectionSet, into)
			}
		case *ast.FragmentSpread:
			if l.applies(selection.Definition.TypeCondition) && l.included(selection.Directives) {
				into = l.collect(selection.Definition.SelectionSet, into)
			}
		case *ast.Field:
			if !l.included(selection.Directives) {
				continue
			}
			i := slices.IndexFunc(into, func(s *selected) bool { return s.Alias == selection.Alias })
			if i < 0 {
				i = len(into)
				into = append(into, &selected{Field: selection})
			}
			into[i].written = append(into[i].written, selection)
			into[i].children = append(into[i].children, selection.SelectionSet...)
			if selection.Definition.Directives.ForName("deprecated") != nil {
				l.deprecated(selection.ObjectDefinition.Name, selection.Name)
			}
		}
	}
	return into
}

// applies reports whether a fragment's type condition holds for the object that is being collected.
func (l *lowerer) applies(condition string) bool {
	if l.collecting == "" || condition == "" || condition == l.collecting || condition == schema.EntityUnion {
		return true
	}
	return slices.ContainsFunc(l.schema.Implements[l.collecting], func(abstract *ast.Definition) bool { return abstract.Name == condition })
}

func (l *lowerer) deprecated(typeName, field string) {
	if name := typeName + "." + field; !slices.Contains(l.Deprecated, name) {
		l.Deprecated = append(l.Deprecated, name)
	}
}

func (l *lowerer) included(directives ast.DirectiveList) bool {
	for _, directive := range directives {
		if directive.Name != "skip" && directive.Name != "include" || l.undecided(directive) {
			continue
		}
		condition := l.input(directive.Arguments, directive.Definition.Arguments, "if")
		if (condition.word == "true") == (directive.Name == "skip") {
			return false
		}
	}
	return true
}

func (l *lowerer) argument(s *selected, name string) input {
	return l.input(s.Arguments, s.Definition.Arguments, name)
}

func (l *lowerer) input(arguments ast.ArgumentList, definitions ast.ArgumentDefinitionList, name string) (in input) {
	definition := definitions.ForName(name)
	if definition == nil {
		return in
	}
	var err *gqlerror.Error
	if argument := arguments.ForName(name); argument != nil {
		in, err = l.coerce(argument.Value, definition.Type)
	}
	if !in.given && err == nil && definition.DefaultValue != nil {
		in, err = l.coerce(definition.DefaultValue, definition.Type)
	}
	if err != nil {
		l.fail(err)
		return input{}
	}
	return in
}

// object lowers the fields under s, each but __typename by lowerField.
func (l *lowerer) object(s *selected, lowerField func(child *selected, field *query.Field)) *query.Object {
	object := &query.Object{}
	l.collecting = s.Definition.Type.Name()
	children := l.collect(s.children, nil)
	l.collecting = ""
	for _, child := range children {
		field := child.newField()
		if child.Name == "__typename" {
			field.Value = query.Literal(catalog.String.Type(), s.Definition.Type.Name())
		} else {
			lowerField(child, &field)
		}
		object.Fields = append(object.Fields, field)
	}
	return object
}

func (l *lowerer) root(root schema.Root, s *selected, field *query.Field) {
	switch {
	case root.Node:
		l.node(s, field)
		return
	case root.Stored != nil:
		field.Nest = l.storedField(root.Stored, s)
		return
	}

	field.Element = root.Table.Name.String()
	read := func() (*rows, []query.Expr) { return l.call(root.Table, s), nil }
	switch root.Suffix {
	case catalog.SuffixByKey:
		field.Nest = l.call(root.Table, s).byKey(s)
	case catalog.SuffixAggregate:
		field.Nest = l.summary(s, read)
	case catalog.SuffixGroups:
		field.Nest = l.call(root.Table, s).groups(s)
	case catalog.SuffixConnection:
		l.connection(s, read, field)
	default:
		field.Nest = l.call(root.Table, s).list(s, s, nil)
	}
}
