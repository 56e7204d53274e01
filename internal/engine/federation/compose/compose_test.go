package compose_test

import (
	"fmt"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/subgraph"
)

const version2 = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3",
	import: ["@key", "@shareable", "@external", "@requires", "@override", "@inaccessible", "@interfaceObject"]) `

// composed names the subgraphs a, b and so on.
func composed(texts ...string) (*compose.Graph, string) {
	var all []*subgraph.Subgraph
	for i, text := range texts {
		if !strings.Contains(text, "@link") {
			text = version2 + text
		}
		read, err := subgraph.Read(string(rune('a'+i)), catalog.ServiceSchema{Dialect: catalog.Subgraph, SDL: text}, &catalog.Service{})
		if err != nil {
			return nil, err.Error()
		}
		all = append(all, read...)
	}
	graph, conflicts := compose.Compose(all)
	return graph, strings.Join(conflicts, "\n")
}

func TestConflictsNameTheSubgraphsAndTheField(t *testing.T) {
	for _, c := range [][3]string{
		{`type T { f: Int }`, `type T { f: Int @shareable }`, "T.f is given by subgraphs a and b, and is not @shareable in subgraph a"},
		{`type T @shareable { f: Int }`, `type T @shareable { f: [Int] }`, "T.f is Int in subgraph a, and [Int] in subgraph b"},
		{`type T { f: Int }`, `enum T { F }`, "T is of the kind object in subgraph a, and enum in subgraph b"},
		{`type T @shareable { f(x: Int!): Int }`, `type T @shareable { f: Int }`, "T.f(x:) is required in subgraph a, and subgraph b lacks it"},
		{`type T @shareable { f(x: Int = 1): Int }`, `type T @shareable { f(x: Int = 2): Int }`, "T.f(x:) has the default 1 in subgraph a, and 2 in subgraph b"},
		{`input I { x: Int }`, `input I { y: Int }`, "the input object I has no field that subgraphs a and b all have"},
		{`enum E { X Y } type T { f(e: E): E }`, `enum E { X }`, "has the value Y in subgraph a, but not in subgraph b"},
		{`type T { f: Int @override(from: "b") }`, `type T { f: Int @override(from: "a") }`, "subgraphs a and b each take T.f over from another"},
		{`type T { f: U } type U @shareable { g: Int }`, `type U @shareable @inaccessible { g: Int }`, "T.f in subgraph a is of the type U, which is @inaccessible"},
		{`type T { f(x: Int! @inaccessible): Int }`, ``, "T.f(x:) is required in subgraph a, and so cannot be @inaccessible"},
		{`interface I { f: Int } type T implements I { f: Int }`, `interface I { g: Int }`, "T in subgraph a implements I, and lacks the field g, which that has in subgraph b"},
		{`type I @key(fields: "id") @interfaceObject { id: ID }`, ``, "I is an @interfaceObject in subgraph a, and no subgraph has it as an interface"},
		{`type T { f: Missing }`, ``, "T.f in subgraph a is of the type Missing, which no subgraph declares"},
		{`type T @key(fields: "id") { f: Int }`, ``, "the @key of T selects id, which the subgraph does not declare"},
		{`type T @key(fields: "id {") { id: Int }`, ``, "the @key of T does not hold a selection of fields"},
		{`type T { f(x: Int @fromContext(field: "$c { x }")): Int }`, ``, "T.f uses @fromContext, which qis does not support"},
	} {
		if _, got := composed(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s\n%s\n got: %s\nwant: %s", c[0], c[1], got, c[2])
		}
	}
}

func TestTypesMerge(t *testing.T) {
	graph, conflicts := composed(
		`type T @shareable { f(x: Int, y: Int): [Int!]! u: A hidden: Int @inaccessible } input I { x: Int y: Int } union U = A type A @shareable { a: Int }
		 enum In { X Y } enum Out { X } type Query { q(i: I, e: In): Out }`,
		`extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", as: "fed", import: [{name: "@shareable", as: "@same"}])
		 type T @same { f(x: Int!): [Int]! u: U } input I { x: Int! } union U = A | B type A @fed__shareable { a: Int } type B { b: Int @fed__tag(name: "t") }
		 enum In { X } enum Out { Y }`)
	if conflicts != "" {
		t.Fatal(conflicts)
	}
	var got []string
	for _, name := range []string{"T", "I", "U", "In", "Out"} {
		shown := graph.Accessible(graph.Type(name))
		got = append(got, shown.Types...)
		for _, value := range shown.EnumValues {
			got = append(got, name+"."+value.Name)
		}
		for _, field := range shown.Fields {
			got = append(got, fmt.Sprint(field.Name, ":", field.Type))
			for _, argument := range field.Arguments {
				got = append(got, fmt.Sprint("(", argument.Name, ":", argument.Type, ")"))
			}
		}
	}
	if got, want := strings.Join(got, " "), "f:[Int]! (x:Int!) u:U x:Int! A B In.X Out.X Out.Y"; got != want {
		t.Errorf(" got: %s\nwant: %s", got, want)
	}
}

func TestAGradualOverrideWaitsUntilItIsWhole(t *testing.T) {
	for label, want := range map[string]string{"percent(25)": "a", "percent(100)": "b"} {
		graph, conflicts := composed(`type T { f: Int }`, `type T { f: Int @override(from: "a", label: "`+label+`") }`)
		resolvers := graph.Field("T", "f").Resolvers
		if conflicts != "" || len(resolvers) != 1 || graph.Subgraphs[resolvers[0].Subgraph].Name != want {
			t.Errorf("with %s: %v %s", label, resolvers, conflicts)
		}
	}
}
