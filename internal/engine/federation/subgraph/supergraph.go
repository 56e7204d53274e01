package subgraph

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// joinedSubgraphs takes a supergraph apart again, by its join directives.
func (d *document) joinedSubgraphs() (subgraphs []*Subgraph) {
	if d.graphs == nil {
		d.fail("it has no enum join__Graph, and so is not a composed supergraph: give a subgraph by its address")
		return nil
	}
	for _, graph := range d.graphs.EnumValues {
		about := graph.Directives.ForName("join__graph")
		s := &Subgraph{Name: cmp.Or(text(about, "name"), graph.Name), Address: text(about, "url")}
		if address, err := url.Parse(s.Address); err != nil || address.Scheme != "http" && address.Scheme != "https" {
			d.fail("subgraph %s has no http(s) address", s.Name)
		}
		for _, own := range d.definitions {
			if t := d.joinedType(own, graph.Name); t != nil {
				s.add(t)
			}
		}
		subgraphs = append(subgraphs, s)
	}
	for _, s := range subgraphs {
		s.dropForeignMembers()
	}
	return subgraphs
}

// joins lists the join directives of some name that are about a graph. stated is false if no graph has any.
func joins(directives ast.DirectiveList, name, graph string) (own ast.DirectiveList, stated bool) {
	all := directives.ForNames("join__" + name)
	return slices.DeleteFunc(slices.Clone(all), func(d *ast.Directive) bool { return text(d, "graph") != graph }), len(all) > 0
}

// joinedType is nil for a type that a graph lacks.
func (d *document) joinedType(own *ast.Definition, graph string) *Type {
	memberships, stated := joins(own.Directives, "type", graph)
	if stated && len(memberships) == 0 {
		return nil
	}
	t := d.newType(own)
	for _, membership := range memberships {
		if fields := d.fieldSet(own.Name, membership, "key"); fields != nil {
			t.Keys = append(t.Keys, Key{Fields: fields, Resolvable: text(membership, "resolvable") != "false"})
		}
		if text(membership, "isInterfaceObject") == "true" {
			t.InterfaceObject = true
			t.Kind = ast.Object
		}
	}
	t.Interfaces = d.joinedNames(own, "implements", "interface", graph, t.Interfaces)
	t.Types = d.joinedNames(own, "unionMember", "member", graph, t.Types)
	for _, declared := range d.outputs(own) {
		if field := d.joinedField(own, t, declared, graph); field != nil {
			t.Outputs = append(t.Outputs, field)
		}
	}
	return t
}

// joinedNames lists the interfaces or the members that a type has in a graph. Early versions do not say, and all count.
func (d *document) joinedNames(own *ast.Definition, directive, argument, graph string, all []string) (names []string) {
	found, stated := joins(own.Directives, directive, graph)
	if !stated {
		return all
	}
	for _, join := range found {
		if name := d.typeName(text(join, argument)); slices.Contains(all, name) {
			names = append(names, name)
		}
	}
	return names
}

// joinedField is nil for a field that a graph lacks.
func (d *document) joinedField(parent *ast.Definition, t *Type, own *ast.FieldDefinition, graph string) *Field {
	field := d.newField(parent, own)
	field.Shareable = true // its composer has seen to that
	inKey := slices.ContainsFunc(t.Keys, func(key Key) bool {
		return slices.ContainsFunc(key.Fields, func(s ast.Selection) bool {
			selected, isField := s.(*ast.Field)
			return isField && selected.Name == own.Name
		})
	})
	found, stated := joins(own.Directives, "field", graph)
	if owner := parent.Directives.ForName("join__owner"); owner != nil && len(found) == 0 {
		// In version 0.1 a field is its type's owner's unless it says otherwise, and every graph knows its own keys.
		if inKey || !stated && text(owner, "graph") == graph {
			return field
		}
		return nil
	}
	if !stated {
		return field
	}
	if len(found) == 0 {
		return nil
	}
	join, element := found[0], parent.Name+"."+own.Name
	extension := slices.ContainsFunc(parent.Directives.ForNames("join__type"), func(membership *ast.Directive) bool {
		return text(membership, "graph") == graph && text(membership, "extension") == "true"
	})
	field.External = text(join, "external") == "true" && (!inKey || !extension) || text(join, "usedOverridden") == "true" && !inKey
	field.Requires = d.fieldSet(element, join, "requires")
	field.Provides = d.fieldSet(element, join, "provides")
	if label := text(join, "overrideLabel"); label != "" {
		field.Override = text(join, "override")
		field.Pending = label != "percent(100)"
	}
	if join.Arguments.ForName("contextArguments") != nil {
		d.fail("%s uses @fromContext, which qis does not support", element)
	}
	if written := text(join, "type"); written != "" {
		parsed, err := parser.ParseSchema(&ast.Source{Input: "type T { f: " + written + " }"})
		if err != nil {
			d.fail("%s has the type %q, which is not GraphQL", element, written)
			return nil
		}
		field.Type = d.retyped(parsed.Definitions[0].Fields[0].Type)
	}
	return field
}

// dropForeignMembers takes out the interfaces and union members that an early supergraph leaves a graph without.
func (s *Subgraph) dropForeignMembers() {
	foreign := func(name string) bool { return s.Type(name) == nil }
	for _, t := range s.Types {
		t.Interfaces = slices.DeleteFunc(t.Interfaces, foreign)
		t.Types = slices.DeleteFunc(t.Types, foreign)
	}
}
