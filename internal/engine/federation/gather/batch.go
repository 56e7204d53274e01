package gather

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"strconv"

	"qis/catalog"
	"qis/internal/engine/federation/route"
	"qis/internal/engine/federation/selection"
	"qis/query/scalar"
)

// batch is the objects that one part of a request is for.
type batch struct {
	// jump is any of its targets', which all ask the same.
	jump    *route.Jump
	targets []target
	// keys has the JSON that stands for each distinct entity, with a comma after it. ends has where each ends.
	keys   []byte
	ends   []int32
	byHash map[uint64]int32
}

// target is an object that waits for one of its batch's entities.
type target struct {
	jump           *route.Jump
	object, entity int32
}

func (r *run) newBatch(jump *route.Jump) *batch {
	if len(r.spare) == 0 {
		return &batch{jump: jump, byHash: map[uint64]int32{}}
	}
	b := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	b.jump = jump
	return b
}

func (r *run) freeBatch(b *batch) {
	const maxTargets, maxSpare = 4096, 16
	if cap(b.targets) <= maxTargets && len(r.spare) < maxSpare {
		clear(b.byHash)
		clear(b.targets)
		*b = batch{targets: b.targets[:0], keys: b.keys[:0], ends: b.ends[:0], byHash: b.byHash}
		r.spare = append(r.spare, b)
	}
}

func (b *batch) key(entity int) []byte {
	start := int32(0)
	if entity > 0 {
		start = b.ends[entity-1] + 1
	}
	return b.keys[start:b.ends[entity]]
}

var seed = maphash.MakeSeed()

// find is false if no entity has a key.
func (b *batch) find(key []byte) (entity int32, hash uint64, found bool) {
	for hash = maphash.Bytes(seed, key); ; hash++ {
		entity, found = b.byHash[hash]
		if !found || bytes.Equal(b.key(int(entity)), key) {
			return entity, hash, found
		}
	}
}

// add makes an object a target. Its key is what keys has been given since start.
func (b *batch) add(object int32, jump *route.Jump, start int) {
	entity, hash, found := b.find(b.keys[start:])
	if found {
		b.keys = b.keys[:start]
	} else {
		entity = int32(len(b.ends))
		b.byHash[hash] = entity
		b.ends = append(b.ends, int32(len(b.keys)))
		b.keys = append(b.keys, ',')
	}
	b.targets = append(b.targets, target{jump, object, entity})
}

// enlist adds an object to a batch, or settles its fields at once where it lacks what the jump needs.
func (r *run) enlist(b *batch, object int32, jump *route.Jump) {
	start := len(b.keys)
	var lack node
	switch jump.Kind {
	case route.ToEntity:
		b.keys, lack = r.appendRepresentation(b.keys, object, jump)
	case route.ToLookup:
		b.keys, lack = r.appendRowKey(b.keys, object, jump)
	case route.ToRows:
		b.keys, lack = r.appendColumnValues(b.keys, object, jump)
	case route.ToRoot, route.ToTables:
	}
	if lack.kind == isMissing {
		b.add(object, jump, start)
		return
	}
	b.keys = b.keys[:start]
	if jump.Apart != nil {
		for _, part := range jump.Apart {
			r.schedule(object, part, r.wave)
		}
		return
	}
	for _, key := range jump.Keys {
		r.set(object, key, lack)
	}
}

// appendRepresentation appends what a subgraph is sent for an entity. If that cannot be made, lack is the value of the jump's fields.
func (r *run) appendRepresentation(dst []byte, object int32, jump *route.Jump) (_ []byte, lack node) {
	dst = append(append(append(dst, `{"__typename":"`...), jump.Part.Typename...), '"')
	nulls := 0
	for i, need := range jump.Needs {
		at := r.member(object, need.Key)
		value := &r.nodes[at]
		dst = append(dst, need.Label...)
		if value.kind == isText && value.problem == 0 {
			dst = append(dst, r.textOf(value)...)
			continue
		}
		if i < jump.KeyCount && (value.kind == isNull || value.kind == isAbsent) {
			nulls++
		}
		if dst, lack = r.appendNeed(dst, at, need); lack.kind != isMissing {
			return dst, lack
		}
	}
	if nulls > 0 && nulls == jump.KeyCount {
		lack.kind = isAbsent
	}
	return append(dst, '}'), lack
}

// lacking is the value of the fields that need a value, if that cannot be sent. It is isMissing if it can.
func (r *run) lacking(at int32, need *selection.Field) node {
	switch value := r.nodes[at]; {
	case value.problem != 0:
		cause := r.problems[value.problem]
		return node{kind: isNull, problem: r.chain(0, problem{err: cause.err, notice: cause.notice})}
	case value.kind == isMissing:
		r.result.Drifted = true
		return node{kind: isNull, problem: r.chain(0, problem{err: errOmitted})}
	case (value.kind == isNull || value.kind == isAbsent) && value.key == need.Key && need.Type.NonNull:
		return node{kind: isAbsent} // a subgraph would compute nonsense from a null that its schema rules out
	}
	return node{}
}

func (r *run) appendNeed(dst []byte, at int32, need *selection.Field) (_ []byte, lack node) {
	if lack = r.lacking(at, need); lack.kind != isMissing {
		return dst, lack
	}
	switch value := r.nodes[at]; value.kind {
	case isText:
		return append(dst, r.textOf(&value)...), lack
	case isList:
		dst = append(dst, '[')
		for item := value.from; item < value.to && lack.kind == isMissing; item++ {
			if item > value.from {
				dst = append(dst, ',')
			}
			dst, lack = r.appendNeed(dst, item, need)
		}
		return append(dst, ']'), lack
	case isObject:
		return r.appendNeededObject(dst, value.from, need.Sub)
	default:
		return append(dst, "null"...), lack
	}
}

func (r *run) appendNeededObject(dst []byte, object int32, set *selection.Set) (_ []byte, lack node) {
	wanted := r.caseOf(object, set)
	if wanted == nil {
		return dst, node{kind: isNull, problem: r.chain(0, r.whyUntyped(object))}
	}
	dst = append(dst, '{')
	start := len(dst)
	if set.Abstract() {
		dst = append(append(append(dst, `"__typename":"`...), wanted.Type.Name...), '"')
	}
	for _, need := range wanted.Fields {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = append(append(append(dst, '"'), need.Alias...), `":`...)
		if dst, lack = r.appendNeed(dst, r.member(object, need.Key), need); lack.kind != isMissing {
			break
		}
	}
	return append(dst, '}'), lack
}

// appendRowKey appends the key in a row, as the service takes it: a representation, or else the values with commas between them.
func (r *run) appendRowKey(dst []byte, row int32, jump *route.Jump) (_ []byte, lack node) {
	part := jump.Part
	holder := r.nodes[r.member(row, jump.Link.Link.Key.Key)]
	if holder.kind != isObject {
		return dst, node{kind: isNull, problem: holder.problem}
	}
	if part.Via == nil {
		dst = append(append(append(dst, `{"__typename":"`...), part.Typename...), `",`...)
	}
	for i, column := range jump.Needs {
		if i > 0 {
			dst = append(dst, ',')
		}
		named := part.Needs[i].Type.Name()
		if part.Via == nil {
			dst = append(append(append(dst, '"'), part.Needs[i].Alias...), `":`...)
		} else {
			named = part.Via.Arguments[i].Named
		}
		var fits bool
		if dst, fits = r.appendKeyAs(dst, r.member(holder.from, column.Key), named); !fits {
			return dst, node{kind: isNull}
		}
	}
	if part.Via == nil {
		dst = append(dst, '}')
	}
	return dst, lack
}

// appendKeyAs writes a key as one of a service's scalars. It is false for a null, and for a value that no such key can have.
func (r *run) appendKeyAs(dst []byte, at int32, named string) ([]byte, bool) {
	value := &r.nodes[at]
	if value.kind != isText {
		return dst, false
	}
	text := r.textOf(value)
	switch named {
	case "Int":
		digits := string(bytes.Trim(text, `"`))
		number, err := strconv.ParseInt(digits, 10, 32)
		return append(dst, digits...), err == nil && strconv.FormatInt(number, 10) == digits
	case "ID", "String":
		dst, _ = scalar.AppendJSONString(dst, unquoted(text))
		return dst, true
	}
	return append(dst, text...), true
}

// appendColumnValues appends an object's fields as the JSON that the columns which equal them have, with commas between them.
func (r *run) appendColumnValues(dst []byte, object int32, jump *route.Jump) (_ []byte, lack node) {
	link := jump.Link.Link
	for i, need := range jump.Needs {
		at := r.member(object, need.Key)
		if lack = r.lacking(at, need); lack.problem != 0 {
			return dst, lack
		}
		var column scalar.Value
		fits := r.nodes[at].kind == isText
		if fits {
			column, fits = scalar.Convert(catalog.String.Type(), link.KeyTypes[i], unquoted(r.textOf(&r.nodes[at])))
		}
		switch {
		case !fits && link.OneRow:
			return dst, node{kind: isNull}
		case !fits:
			return dst, node{kind: isList}
		case i > 0:
			dst = append(dst, ',')
		}
		dst, _ = scalar.EncoderFor(link.KeyTypes[i])(dst, column)
	}
	return dst, node{}
}

// unquoted is the text of a JSON string, or any other JSON as it is.
func unquoted(text []byte) scalar.Value {
	if text[0] != '"' {
		return text
	}
	if bytes.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	var plain string
	_ = json.Unmarshal(text, &plain) // it has been read as JSON
	return scalar.Text(plain)
}
