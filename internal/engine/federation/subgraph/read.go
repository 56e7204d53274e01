package subgraph

import (
	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// Read gives the subgraphs of a source: one, unless it is a supergraph file. names says what the API calls its types.
// If the SDL is GraphQL at all, they come even with an error, since their restrictions hold regardless.
func Read(source string, schema catalog.ServiceSchema, names *catalog.Service) ([]*Subgraph, error) {
	d, err := readDocument(source, schema.SDL, names)
	if err != nil {
		return nil, err
	}
	subgraphs := []*Subgraph{{Name: source}}
	if schema.Dialect == catalog.Supergraph {
		subgraphs = d.joinedSubgraphs()
	} else {
		d.fill(subgraphs[0], schema.Dialect)
	}
	for i, s := range subgraphs {
		s.Source = source
		s.Dialect = schema.Dialect
		if i == 0 {
			s.Restrictions = d.restrictions()
		}
	}
	return subgraphs, d.err()
}

func (d *document) fill(s *Subgraph, dialect catalog.Dialect) {
	for _, own := range d.definitions {
		t := d.newType(own)
		t.InterfaceObject = d.find(own.Directives, "interfaceObject") != nil
		for _, key := range d.findAll(own.Directives, "key") {
			t.Keys = append(t.Keys, Key{Fields: d.fieldSet(own.Name, key, "fields"), Resolvable: text(key, "resolvable") != "false"})
		}
		if t.InterfaceObject && len(t.Keys) == 0 {
			d.fail("%s is an @interfaceObject, and so needs a @key", own.Name)
		}
		for _, declared := range d.outputs(own) {
			field := d.federatedField(own, declared)
			field.Shareable = field.Shareable || dialect == catalog.Subgraph && !d.version2
			if t.Field(field.Name) == nil {
				t.Outputs = append(t.Outputs, field)
			}
		}
		s.add(t)
	}
	for _, t := range s.Types {
		d.checkFieldSets(s, t)
	}
}

func (d *document) federatedField(parent *ast.Definition, own *ast.FieldDefinition) *Field {
	has := func(meaning string) bool {
		return d.find(own.Directives, meaning) != nil || d.find(d.within[own], meaning) != nil
	}
	element := parent.Name + "." + own.Name
	field := d.newField(parent, own)
	field.External = has("external")
	field.Shareable = has("shareable")
	field.Requires = d.fieldSet(element, d.find(own.Directives, "requires"), "fields")
	field.Provides = d.fieldSet(element, d.find(own.Directives, "provides"), "fields")

	// A label asks for a gradual move. Its subgraphs must both be able to answer, so it is safe to wait until it is whole.
	override := d.find(own.Directives, "override")
	field.Override = text(override, "from")
	field.Pending = text(override, "label") != "" && text(override, "label") != "percent(100)"

	for _, argument := range own.Arguments {
		if d.find(argument.Directives, "fromContext") != nil {
			d.fail("%s uses @fromContext, which qis does not support", element)
		}
	}
	if d.imported["connect"] != "" && d.find(own.Directives, "connect") != nil {
		d.fail("%s uses @connect, which qis does not support", element)
	}
	return field
}

// restrictions lists what @authenticated, @requiresScopes and @policy ask for.
func (d *document) restrictions() (found []catalog.Restriction) {
	note := func(element string, directives ast.DirectiveList) {
		for _, directive := range directives {
			switch d.meaning(directive.Name) {
			case "authenticated":
				found = append(found, catalog.Restriction{Element: element})
			case "policy":
				found = append(found, catalog.Restriction{Element: element, AdminsOnly: true})
			case "requiresScopes":
				scopes := scopesOf(directive)
				found = append(found, catalog.Restriction{Element: element, Scopes: scopes, AdminsOnly: scopes == nil})
			}
		}
	}
	for _, own := range d.definitions {
		name := d.typeName(own.Name)
		note(name, own.Directives)
		for _, field := range d.outputs(own) {
			note(name+"."+d.names.MemberName(d.elementName(own.Name), field.Name), field.Directives)
		}
	}
	return found
}

func scopesOf(directive *ast.Directive) (alternatives [][]string) {
	argument := directive.Arguments.ForName("scopes")
	if argument == nil {
		return nil
	}
	for _, alternative := range items(argument.Value) {
		scopes := []string{}
		for _, scope := range items(alternative) {
			scopes = append(scopes, scope.Raw)
		}
		alternatives = append(alternatives, scopes)
	}
	return alternatives
}
