package subgraph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"qis/catalog"
)

// document is a service's SDL with its extensions merged, and without what federation itself adds.
type document struct {
	*links
	names *catalog.Service
	// definitions have the service's own names.
	definitions []*ast.Definition
	// roots has the catalog's name for each root type, by the service's.
	roots map[string]string
	// graphs is the enum that lists the subgraphs of a supergraph.
	graphs *ast.Definition
	// extended marks the types that are declared as extensions, and within gives each field the directives of its declaration.
	extended map[string]bool
	within   map[*ast.FieldDefinition]ast.DirectiveList
	faults   []error
}

func readDocument(source, sdl string, names *catalog.Service) (*document, error) {
	parsed, err := parser.ParseSchema(&ast.Source{Name: source, Input: sdl})
	if err != nil {
		return nil, fmt.Errorf("its schema is not valid GraphQL: %w", err)
	}
	d := &document{
		links: readLinks(parsed), names: names, roots: rootsOf(parsed),
		extended: map[string]bool{}, within: map[*ast.FieldDefinition]ast.DirectiveList{},
	}
	d.graphs = parsed.Definitions.ForName("join__Graph")
	byName := map[string]*ast.Definition{}
	for i, part := range slices.Concat(parsed.Definitions, parsed.Extensions) {
		if IsBuiltInScalar(part.Name) || d.isMachinery(part.Name) {
			continue
		}
		for _, field := range part.Fields {
			d.within[field] = part.Directives
		}
		isExtension := i >= len(parsed.Definitions)
		if isExtension || d.find(part.Directives, "extends") != nil {
			d.extended[part.Name] = true
		}
		switch whole := byName[part.Name]; {
		case whole == nil:
			byName[part.Name] = new(*part)
			d.definitions = append(d.definitions, byName[part.Name])
		case whole.Kind != part.Kind:
			d.fail("%s is declared as two kinds of type", part.Name)
		default:
			extend(whole, part)
		}
	}
	return d, nil
}

func extend(whole, part *ast.Definition) {
	whole.Description = cmp.Or(whole.Description, part.Description)
	whole.Directives = slices.Concat(whole.Directives, part.Directives)
	whole.Interfaces = slices.Concat(whole.Interfaces, part.Interfaces)
	whole.Fields = slices.Concat(whole.Fields, part.Fields)
	whole.Types = slices.Concat(whole.Types, part.Types)
	whole.EnumValues = slices.Concat(whole.EnumValues, part.EnumValues)
}

var rootTypes = map[ast.Operation]string{ast.Query: catalog.QueryType, ast.Mutation: catalog.MutationType, ast.Subscription: catalog.SubscriptionType}

func rootsOf(parsed *ast.SchemaDocument) map[string]string {
	own := map[string]string{}
	for _, schema := range slices.Concat(parsed.Schema, parsed.SchemaExtension) {
		for _, root := range schema.OperationTypes {
			own[rootTypes[root.Operation]] = root.Type
		}
	}
	// A schema definition lists all the roots. An extension only adds to the usual ones.
	listed := slices.ContainsFunc(parsed.Schema, func(s *ast.SchemaDefinition) bool { return len(s.OperationTypes) > 0 })
	roots := map[string]string{}
	for _, name := range rootTypes {
		if own[name] != "" {
			roots[own[name]] = name
		} else if !listed {
			roots[name] = name
		}
	}
	return roots
}

func (d *document) fail(format string, args ...any) {
	d.faults = append(d.faults, fmt.Errorf(format, args...))
}

func (d *document) err() error { return errors.Join(d.faults...) }

// elementName is the catalog's name for a type. One that only has the name of a root, as a billing service's Subscription may, gives way.
func (d *document) elementName(own string) string {
	if root := d.roots[own]; root != "" {
		return root
	}
	return ElementName(own, "")
}

// ElementName is the catalog's name for a type that has these names in its service and in the API.
func ElementName(own, published string) string {
	switch {
	case catalog.IsRootType(published):
		return published
	case catalog.IsRootType(own):
		return own + "_"
	}
	return own
}

func (d *document) typeName(own string) string {
	if IsBuiltInScalar(own) {
		return own
	}
	return d.names.TypeName(d.elementName(own))
}

func (d *document) typeNames(own []string) (names []string) {
	for _, name := range own {
		if name := d.typeName(name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (d *document) retyped(t *ast.Type) *ast.Type {
	if t.Elem != nil {
		return &ast.Type{Elem: d.retyped(t.Elem), NonNull: t.NonNull, Position: t.Position}
	}
	return &ast.Type{NamedType: d.typeName(t.NamedType), NonNull: t.NonNull, Position: t.Position}
}

// public keeps the directives that clients see, and Inaccessible under that name.
func (d *document) public(directives ast.DirectiveList) (kept ast.DirectiveList) {
	for _, directive := range directives {
		switch {
		case directive.Name == "deprecated", directive.Name == "specifiedBy", directive.Name == "oneOf":
			kept = append(kept, directive)
		case d.meaning(directive.Name) == Inaccessible:
			kept = append(kept, &ast.Directive{Name: Inaccessible})
		}
	}
	return kept
}

// newType gives a definition the API's names. It leaves the output fields to the caller.
func (d *document) newType(own *ast.Definition) *Type {
	t := &Type{Own: own.Name, Definition: &ast.Definition{
		Kind: own.Kind, Name: d.typeName(own.Name), Description: own.Description, Position: own.Position,
		Directives: d.public(own.Directives), Interfaces: d.typeNames(own.Interfaces), Types: d.typeNames(own.Types),
	}}
	// A root type has the fields of every source, and so is not what any one service's interface or union means.
	t.Types = slices.DeleteFunc(t.Types, catalog.IsRootType)
	if catalog.IsRootType(t.Name) {
		t.Interfaces = nil
	}
	for _, value := range own.EnumValues {
		t.EnumValues = append(t.EnumValues, &ast.EnumValueDefinition{
			Name: value.Name, Description: value.Description, Directives: d.public(value.Directives), Position: value.Position,
		})
	}
	if own.Kind == ast.InputObject {
		for _, field := range own.Fields {
			t.Fields = append(t.Fields, d.newField(own, field).FieldDefinition)
		}
	}
	return t
}

func (d *document) newField(parent *ast.Definition, own *ast.FieldDefinition) *Field {
	field := *own
	field.Name = d.names.MemberName(d.elementName(parent.Name), own.Name)
	field.Type = d.retyped(own.Type)
	field.Directives = d.public(own.Directives)
	field.Arguments = nil
	for _, argument := range own.Arguments {
		renamed := *argument
		renamed.Type = d.retyped(argument.Type)
		renamed.Directives = d.public(argument.Directives)
		field.Arguments = append(field.Arguments, &renamed)
	}
	return &Field{FieldDefinition: &field, Own: own.Name}
}

// outputs lists the fields of an object or an interface, but for those that federation adds.
func (d *document) outputs(own *ast.Definition) ast.FieldList {
	if own.Kind != ast.Object && own.Kind != ast.Interface {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(own.Fields), func(f *ast.FieldDefinition) bool {
		return d.roots[own.Name] == catalog.QueryType && (f.Name == "_service" || f.Name == "_entities") || strings.HasPrefix(f.Name, "__")
	})
}

// text is the value of a directive's argument that is a string, a name or a Boolean. It is empty if there is none.
func text(directive *ast.Directive, name string) string {
	if directive == nil {
		return ""
	}
	if argument := directive.Arguments.ForName(name); argument != nil && argument.Value.Kind != ast.NullValue {
		return argument.Value.Raw
	}
	return ""
}

// items lists the values of a list. As everywhere in GraphQL, one value is a list of one.
func items(value *ast.Value) (values []*ast.Value) {
	if value.Kind != ast.ListValue {
		return []*ast.Value{value}
	}
	for _, child := range value.Children {
		values = append(values, child.Value)
	}
	return values
}
