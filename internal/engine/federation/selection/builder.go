package selection

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/published"
)

// Keys numbers the places where an object's values are kept.
type Keys map[string]int32

// TypenameKey is the place of an object's type.
const TypenameKey = 0

// Of gives the key that stands for some parts, of which the first is the alias.
func (k Keys) Of(parts ...string) int32 {
	text := strings.Join(parts, "\x00")
	if _, known := k[text]; !known {
		next := int32(len(k) + 1)
		k[text] = next
	}
	return k[text]
}

// Builder makes fields and sets, and gives the same one again for the same content.
type Builder struct {
	Graph *compose.Graph
	Keys  Keys

	fields    map[fieldIdentity]*Field
	sets      map[string]*Set
	arguments map[string]*Argument
	// lastID goes on from that of the builder before.
	lastID int
}

type fieldIdentity struct {
	kind        Kind
	key         int32
	def         *compose.Field
	binding     *published.Binding
	sub         *Set
	link        *Link
	onInterface bool
	problem     string
}

// NewBuilder starts on an operation.
func NewBuilder(graph *compose.Graph) *Builder {
	return &Builder{Graph: graph, Keys: Keys{}, fields: map[fieldIdentity]*Field{}, sets: map[string]*Set{}, arguments: map[string]*Argument{}}
}

// Fork is a builder that adds to what b has made, and leaves b as it is.
func (b *Builder) Fork() *Builder {
	return &Builder{
		Graph: b.Graph, Keys: maps.Clone(b.Keys),
		fields: maps.Clone(b.fields), sets: maps.Clone(b.sets), arguments: maps.Clone(b.arguments), lastID: b.lastID,
	}
}

// Size is how many fields and sets there are.
func (b *Builder) Size() int { return b.lastID }

// Field gives the one field that is like f.
func (b *Builder) Field(f Field) *Field {
	identity := fieldIdentity{kind: f.Kind, key: f.Key, def: f.Def, binding: f.Binding, sub: f.Sub, link: f.Link, onInterface: f.OnInterface}
	if f.Err != nil {
		identity.problem = f.Err.Message
	}
	if b.fields[identity] == nil {
		b.lastID++
		f.id = b.lastID
		f.Label = `,"` + f.Alias + `":`
		f.Plain = plainKindOf(&f)
		b.fields[identity] = &f
	}
	return b.fields[identity]
}

func plainKindOf(f *Field) Plain {
	if f.Kind != Served || f.Binding == nil || f.Binding.Converted || f.Type.Elem != nil {
		return NotPlain
	}
	return map[string]Plain{"String": PlainText, "ID": PlainText, "Int": PlainInt, "Float": PlainNumber, "Boolean": PlainBoolean}[f.Type.NamedType]
}

// Set gives the one set with these cases. t is nil for a row.
func (b *Builder) Set(t *compose.Type, own *Case, cases []*Case) *Set {
	var identity []byte
	for _, c := range append([]*Case{own}, cases...) {
		if c.Type != nil {
			identity = append(identity, c.Type.Name...)
		}
		for _, field := range c.Fields {
			identity = strconv.AppendInt(append(identity, ' '), int64(field.id), 36)
		}
		identity = append(identity, ';')
	}
	if known := b.sets[string(identity)]; known != nil {
		return known
	}
	b.lastID++
	set := &Set{Type: t, Own: own, Cases: []*Case{own}, id: b.lastID}
	if t != nil && t.IsAbstractType() {
		set.Cases = cases
		set.byType = map[int32]*Case{}
		for _, c := range cases {
			set.byType[c.Type.ID] = c
		}
	}
	b.sets[string(identity)] = set
	return set
}

// Tabled is a field that the plan for the tables gives. sub is nil unless there is a link within.
func (b *Builder) Tabled(alias string, sub *Set) *Field {
	return b.Field(Field{Kind: Tabled, Alias: alias, Key: b.Keys.Of(alias, "table"), Sub: sub})
}

// Row is a set of fields that come from tables, or are links from them.
func (b *Builder) Row(fields ...*Field) *Set { return b.Set(nil, &Case{Fields: fields}, nil) }

// Needs turns a selection in a schema, such as a key, into fields. It is false if the graph lacks one of them.
func (b *Builder) Needs(t *compose.Type, set ast.SelectionSet) (needs []*Field, ok bool) {
	var order []*ast.Field
	within := map[string]ast.SelectionSet{}
	b.collect(t, set, func(selected *ast.Field) {
		if _, seen := within[selected.Name]; !seen && selected.Name != "__typename" {
			order = append(order, selected)
		}
		within[selected.Name] = slices.Concat(within[selected.Name], selected.SelectionSet)
	})
	for _, selected := range order {
		need := b.need(t, selected, within[selected.Name])
		if need == nil {
			return nil, false
		}
		needs = append(needs, need)
	}
	return needs, true
}

func (b *Builder) collect(t *compose.Type, set ast.SelectionSet, visit func(*ast.Field)) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.Field:
			visit(selection)
		case *ast.InlineFragment:
			if b.Graph.Is(t, selection.TypeCondition) {
				b.collect(t, selection.SelectionSet, visit)
			}
		}
	}
}

// need shares a scalar with the client, but never an object, whose parts the two might get from different subgraphs.
func (b *Builder) need(t *compose.Type, selected *ast.Field, within ast.SelectionSet) *Field {
	def := t.Field(selected.Name)
	if def == nil {
		return nil
	}
	need := Field{Alias: def.Name, Def: def, Type: def.Type}
	for _, given := range selected.Arguments {
		if def.Arguments.ForName(given.Name) == nil {
			return nil
		}
		need.Arguments = append(need.Arguments, b.constant(given))
	}
	if slices.ContainsFunc(def.Arguments, func(a *ast.ArgumentDefinition) bool {
		return compose.Required(a) && selected.Arguments.ForName(a.Name) == nil
	}) {
		return nil
	}
	shape := ""
	if target := b.Graph.Type(def.Type.Name()); target != nil && target.IsCompositeType() {
		need.Sub = b.neededSet(target, within)
		if need.Sub == nil {
			return nil
		}
		shape = "need " + strconv.Itoa(need.Sub.id)
	}
	need.Key = b.Keys.Of(def.Name, def.Name, signature(need.Arguments), shape)
	return b.Field(need)
}

func (b *Builder) neededSet(t *compose.Type, set ast.SelectionSet) *Set {
	var cases []*Case
	for _, object := range append([]*compose.Type{t}, t.Possible...) {
		needs, ok := b.Needs(object, set)
		if !ok {
			return nil
		}
		cases = append(cases, &Case{object, needs})
	}
	return b.Set(t, cases[0], cases[1:])
}

// FieldsNamed is the selection of some scalar fields.
func FieldsNamed(names []string) (set ast.SelectionSet) {
	for _, name := range names {
		set = append(set, &ast.Field{Name: name, Alias: name})
	}
	return set
}
