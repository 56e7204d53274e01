package lower

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/internal/engine/schema"
	"qis/query"
)

// maxSelected bounds the fields of an operation once each is counted for every type that it applies to.
const maxSelected = 200_000

// services is the state of lowering what an operation selects of them. It is made on first use.
type services struct {
	*selection.Builder
	// sets has what each list of selections has been lowered to, for a type.
	sets map[string]*selection.Set
	// lookups has the link behind each object that holds a row's key in the place of a service's object.
	lookups map[*query.Object]*selection.Field
	// rows are the plans of the links from objects to tables.
	rows     []*Lowered
	selected int
}

func (l *lowerer) ofServices() *services {
	if l.services == nil {
		l.services = &services{
			Builder: selection.NewBuilder(l.api.Services.Graph), sets: map[string]*selection.Set{}, lookups: map[*query.Object]*selection.Field{},
		}
	}
	return l.services
}

// isServed reports whether a service gives a root field.
func (l *lowerer) isServed(root string, s *selected) bool {
	return l.api.Services.Binding(root, s.Name) != nil
}

// withServices completes an operation whose Root has the fields that tables give, if any of its fields are a service's.
func (l *lowerer) withServices(kind ast.Operation, root string, fields []*selected) {
	if l.services == nil && !slices.ContainsFunc(fields, func(s *selected) bool { return l.isServed(root, s) }) {
		return
	}
	b := l.ofServices()
	wanted := &selection.Case{Type: b.Graph.Type(root)}
	for _, s := range fields {
		i := slices.IndexFunc(l.Root.Fields, func(f query.Field) bool { return f.Name == s.Alias })
		if i >= 0 {
			wanted.Fields = append(wanted.Fields, l.tabled(l.Root.Fields[i]))
		} else {
			wanted.Fields = append(wanted.Fields, l.serviceField(l.schema.Types[root], s, false))
		}
	}
	l.Services = &selection.Operation{API: l.api.Services, Kind: kind, Root: b.Set(wanted.Type, wanted, nil), Builder: b.Builder}
	l.LinkedRows = b.rows
}

// serviceSet lowers some selections on a service's type, for each type of object that it may stand for.
func (l *lowerer) serviceSet(typeName string, children ast.SelectionSet) *selection.Set {
	b := l.ofServices()
	identity := typeName
	for _, child := range children {
		identity += fmt.Sprintf(" %p", child)
	}
	if known := b.sets[identity]; known != nil {
		return known
	}
	t, definition := b.Graph.Type(typeName), l.schema.Types[typeName]
	own := l.serviceCase(t, definition, children, nil)
	var cases []*selection.Case
	for _, object := range l.schema.PossibleTypes[typeName] {
		if live := b.Graph.Type(object.Name); definition.IsAbstractType() && object.Kind == ast.Object && live != nil && !live.Hidden() {
			cases = append(cases, l.serviceCase(live, object, children, own))
		}
	}
	b.sets[identity] = b.Set(t, own, cases)
	return b.sets[identity]
}

// serviceCase is what is wanted of one type. common is what is wanted of its union or interface, or nil.
func (l *lowerer) serviceCase(t *compose.Type, definition *ast.Definition, children ast.SelectionSet, common *selection.Case) *selection.Case {
	wanted := &selection.Case{Type: t}
	l.collecting = definition.Name
	fields := l.collect(children, nil)
	l.collecting = ""
	for _, s := range fields {
		if l.services.selected++; l.services.selected > maxSelected {
			l.fail(coded(query.LimitExceeded, nil, "the operation selects more than %d fields once they are counted for each possible type", maxSelected))
			break
		}
		onInterface := common != nil && slices.ContainsFunc(common.Fields, func(f *selection.Field) bool { return f.Alias == s.Alias })
		wanted.Fields = append(wanted.Fields, l.serviceField(definition, s, onInterface))
	}
	return wanted
}

func (l *lowerer) serviceField(parent *ast.Definition, s *selected, onInterface bool) *selection.Field {
	b := l.ofServices()
	if s.Name == "__typename" {
		return b.Field(selection.Field{Kind: selection.Typename, Alias: s.Alias, Key: b.Keys.Of(s.Alias, s.Name), Type: ast.NonNullNamedType("String", nil)})
	}
	if link, isLink := l.api.Links[schema.FieldOf{Type: parent.Name, Field: s.Name}]; isLink {
		return l.linkedRows(link, s)
	}
	binding := l.api.Services.Binding(parent.Name, s.Name)
	if binding == nil { // it is qis's own, in a type that the two share
		refusal := query.BadInput("%s.%s cannot be selected within a field of a service", parent.Name, s.Name)
		return b.Field(selection.Field{Alias: s.Alias, Key: b.Keys.Of(s.Alias, "refused"), Type: s.Definition.Type, Err: refusal})
	}
	l.checkServiceArguments(s)
	return b.Served(selection.Request{
		API: l.api.Services, Binding: binding, Field: s.Field, Variables: l.variables.Plain(), OnInterface: onInterface,
		Sub: func() *selection.Set { return l.serviceSet(binding.Definition.Type.Name(), s.children) },
	})
}

// checkServiceArguments refuses a variable that is null where that is not allowed, and counts the deprecated arguments.
func (l *lowerer) checkServiceArguments(s *selected) {
	l.forService = true
	defer func() { l.forService = false }()
	for _, given := range s.Arguments {
		if l.argument(s, given.Name).given && s.Definition.Arguments.ForName(given.Name).Directives.ForName("deprecated") != nil {
			l.deprecated(s.ObjectDefinition.Name, catalog.ArgumentMember(s.Name, given.Name))
		}
	}
}
