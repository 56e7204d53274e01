package gather

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/route"
	"qis/query"
	"qis/query/scalar"
)

// A query has only names in it, and so needs no escapes in JSON.
const queryOpening, variablesOpening = `{"query":"`, `","variables":{`

// body is a request in the making.
type body struct {
	declarations, selections []byte
	variables                []*route.Variable
	fragments                []*route.Fragment
	// values are those of the variables that carry keys.
	values [][]byte
	size   int
}

func (b *body) include(part *route.Part) {
	b.variables = query.AppendNew(b.variables, part.Variables...)
	b.fragments = query.AppendNew(b.fragments, part.Fragments...)
}

// declare adds a variable whose JSON is some pieces in a row.
func (b *body) declare(name, of string, pieces ...[]byte) {
	b.declarations = append(append(append(append(append(b.declarations, '$'), name...), ':'), of...), ' ')
	b.values = append(append(append(b.values, []byte(`"`+name+`":`)), pieces...), comma)
	for _, piece := range pieces {
		b.size += len(piece)
	}
}

var comma, listOpening, listClosing = []byte(","), []byte("["), []byte("]")

func (b *body) declareList(name, of string, keys *batch) {
	b.declare(name, of, listOpening, keys.keys[:len(keys.keys)-1], listClosing)
}

func (b *body) write(parts ...string) {
	for _, part := range parts {
		b.selections = append(b.selections, part...)
	}
}

func (b *body) appendTo(dst []byte, kind ast.Operation, variables map[string]any) []byte {
	const room = 256
	if dst == nil {
		dst = make([]byte, 0, room+b.size+len(b.selections)+2*len(b.declarations))
	}
	dst = append(append(dst, queryOpening...), kind...)
	for _, variable := range b.variables {
		b.declarations = append(append(b.declarations, variable.Declaration...), ' ')
	}
	if len(b.declarations) > 0 {
		dst = append(append(append(dst, '('), b.declarations[:len(b.declarations)-1]...), ')')
	}
	dst = append(dst, b.selections...)
	for _, fragment := range b.fragments {
		dst = append(append(dst, ' '), fragment.Text...)
	}
	dst = append(dst, variablesOpening...)
	for _, piece := range b.values {
		dst = append(dst, piece...)
	}
	for _, variable := range b.variables {
		dst = append(append(append(dst, '"'), variable.Name...), `":`...)
		dst, _ = variable.Argument.Append(dst, variables) // it has fitted variables of this shape
		dst = append(dst, ',')
	}
	return append(bytes.TrimSuffix(dst, comma), "}}"...)
}

func appendRootRequest(dst []byte, kind ast.Operation, part *route.Part, variables map[string]any) []byte {
	var b body
	b.include(part)
	b.write(part.Selection)
	return b.appendTo(dst, kind, variables)
}

// entitiesRequest gives its first part the usual names.
func entitiesRequest(batches []*batch, variables map[string]any) []byte {
	var b body
	b.write("{")
	for i, keys := range batches {
		part, name := keys.jump.Part, "representations"
		if i > 0 {
			name = part.Alias
			b.write(" ", part.Alias, ":")
		}
		b.include(part)
		b.declareList(name, "[_Any!]!", keys)
		b.write("_entities(representations:$", name, ")", part.Selection)
	}
	b.write("}")
	return b.appendTo(nil, ast.Query, variables)
}

// viaRequest calls a root field once with all keys, or once for each.
func viaRequest(f *fetch, variables map[string]any) []byte {
	keys := f.batches[0]
	part := keys.jump.Part
	via := part.Via
	var b body
	b.include(part)
	b.write("{")
	if via.List {
		b.declareList("keys", via.Arguments[0].Type, keys)
		b.write(part.Alias, ":", via.Field, "(", via.Arguments[0].Name, ":$keys)", part.Selection)
	}
	for i := 0; !via.List && i < f.to-f.from; i++ {
		b.write(route.ViaAlias(i), ":", via.Field, "(")
		for j, value := range valuesOf(keys.key(f.from + i)) {
			name := "k" + strconv.Itoa(i) + "_" + strconv.Itoa(j)
			b.declare(name, via.Arguments[j].Type, value)
			b.write(via.Arguments[j].Name, ":$", name, " ")
		}
		b.write(")", part.Selection)
	}
	b.write("}")
	return b.appendTo(nil, ast.Query, variables)
}

// valuesOf splits a key that is some JSON values with commas between them.
func valuesOf(key []byte) (values []json.RawMessage) {
	if !bytes.Contains(key, comma) {
		return []json.RawMessage{key}
	}
	_ = json.Unmarshal(bytes.Join([][]byte{listOpening, key, listClosing}, nil), &values) // it was written as JSON
	return values
}

// columnSets gives, for each column of a link, the values that a batch's keys have.
func columnSets(b *batch) []query.Arg {
	sets := make([]query.Arg, len(b.jump.Needs))
	for entity := range b.ends {
		for i, value := range valuesOf(b.key(entity)) {
			sets[i].Set = append(sets[i].Set, scalar.Text(string(unquoted(value))))
		}
	}
	return sets
}

func queryIn(request []byte) string {
	text, _, _ := bytes.Cut(request[len(queryOpening):], []byte(variablesOpening))
	return string(text)
}
