package graphql

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"qis/sources"
)

// described is a type, a field, an argument or an enum value, as introspection gives it.
type described struct {
	Kind, Name, Description string
	DeprecationReason       string
	IsDeprecated, IsOneOf   bool
	SpecifiedByURL          string
	DefaultValue            *string
	Type, OfType            *described

	Fields, Args, InputFields, EnumValues, Interfaces, PossibleTypes []*described
}

func named(items []*described, name string) *described {
	if i := slices.IndexFunc(items, func(item *described) bool { return item != nil && item.Name == name }); i >= 0 {
		return items[i]
	}
	return nil
}

// introspectionQuery asks for what later editions of GraphQL have added only where the service has it.
func (c *Connector) introspectionQuery(ctx context.Context) (string, error) {
	var features struct{ Type, Input described }
	err := c.ask(ctx, `query Features{type:__type(name:"__Type"){fields{name}} input:__type(name:"__InputValue"){fields{name}}}`, &features)
	var ofType, ofInput, all string
	for _, name := range []string{"specifiedByURL", "isOneOf"} {
		if named(features.Type.Fields, name) != nil {
			ofType += " " + name
		}
	}
	if named(features.Input.Fields, "isDeprecated") != nil {
		ofInput, all = " isDeprecated deprecationReason", "(includeDeprecated:true)"
	}
	const nesting = 7
	return `query IntrospectionQuery{__schema{queryType{name} mutationType{name} subscriptionType{name} types{kind name description` + ofType +
		` fields(includeDeprecated:true){name description isDeprecated deprecationReason type{...Type} args` + all + `{...Input}}` +
		` inputFields` + all + `{...Input} enumValues(includeDeprecated:true){name description isDeprecated deprecationReason}` +
		` interfaces{name} possibleTypes{name}}}} fragment Input on __InputValue{name description defaultValue type{...Type}` + ofInput + `}` +
		` fragment Type on __Type{` + strings.Repeat("kind name ofType{", nesting) + "kind name" + strings.Repeat("}", nesting+1), err
}

// introspect prints a service's schema.
func (c *Connector) introspect(ctx context.Context) (sdl string, isSubgraph bool, _ error) {
	text, err := c.introspectionQuery(ctx)
	if err != nil {
		return "", false, err
	}
	var data struct {
		Schema struct {
			QueryType, MutationType, SubscriptionType described
			Types                                     []*described
		} `json:"__schema"`
	}
	if err := c.ask(ctx, text, &data); err != nil {
		return "", false, err
	}
	schema := data.Schema
	root := named(schema.Types, schema.QueryType.Name)
	if root == nil {
		return "", false, sources.Unavailable.Errorf("its introspection has no query type")
	}
	p := &printer{}
	p.printf("schema {\n  query: %s\n", root.Name)
	if schema.MutationType.Name != "" {
		p.printf("  mutation: %s\n", schema.MutationType.Name)
	}
	if schema.SubscriptionType.Name != "" {
		p.printf("  subscription: %s\n", schema.SubscriptionType.Name)
	}
	p.printf("}\n")
	for _, t := range sorted(schema.Types) {
		if !strings.HasPrefix(t.Name, "__") {
			p.definition(t)
		}
	}
	return p.String(), named(root.Fields, "_service") != nil, nil
}

// sorted puts items in the order of their names, since some servers give them in another each time.
func sorted(items []*described) []*described {
	items = slices.DeleteFunc(items, func(item *described) bool { return item == nil })
	slices.SortFunc(items, func(a, b *described) int { return strings.Compare(a.Name, b.Name) })
	return items
}

type printer struct{ strings.Builder }

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// quoted is a GraphQL string, of which JSON's are a part.
func quoted(text string) []byte {
	encoded, _ := json.Marshal(text) // no text fails
	return encoded
}

func (p *printer) description(item *described) {
	if item.Description != "" {
		p.printf("%s ", quoted(item.Description))
	}
}

var keywords = map[string]string{"SCALAR": "scalar", "OBJECT": "type", "INTERFACE": "interface", "UNION": "union", "ENUM": "enum", "INPUT_OBJECT": "input"}

func (p *printer) definition(t *described) {
	p.description(t)
	p.printf("%s %s", keywords[t.Kind], t.Name)
	p.names(" implements", " & ", t.Interfaces)
	if t.Kind == "UNION" {
		p.names(" =", " | ", t.PossibleTypes)
	}
	if t.SpecifiedByURL != "" {
		p.printf(" @specifiedBy(url: %s)", quoted(t.SpecifiedByURL))
	}
	if t.IsOneOf {
		p.printf(" @oneOf")
	}
	p.members(" {\n", slices.Concat(t.Fields, t.InputFields, t.EnumValues), "}")
	p.printf("\n")
}

func (p *printer) names(opening, separator string, types []*described) {
	for i, t := range sorted(types) {
		if i == 0 {
			p.printf("%s %s", opening, t.Name)
		} else {
			p.printf("%s%s", separator, t.Name)
		}
	}
}

func (p *printer) members(opening string, members []*described, closing string) {
	if len(members) == 0 {
		return
	}
	p.WriteString(opening)
	for _, member := range sorted(members) {
		p.description(member)
		p.WriteString(member.Name)
		p.members("(", member.Args, ")")
		if member.Type != nil {
			p.printf(": %s", spell(member.Type))
		}
		if member.DefaultValue != nil {
			p.printf(" = %s", *member.DefaultValue)
		}
		if member.IsDeprecated {
			p.printf(" @deprecated(reason: %s)", quoted(member.DeprecationReason))
		}
		p.printf("\n")
	}
	p.WriteString(closing)
}

func spell(t *described) string {
	switch {
	case t.OfType == nil:
		return t.Name
	case t.Kind == "LIST":
		return "[" + spell(t.OfType) + "]"
	}
	return spell(t.OfType) + "!"
}
