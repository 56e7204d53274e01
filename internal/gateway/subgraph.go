package gateway

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/query/scalar"
)

// service answers Apollo Federation's _service field.
func service(view *generation.View, op operation, field lower.Apart) attempt {
	data := []byte{'{'}
	for i, child := range field.Selected(view.Schema, op.variables) {
		value := "_Service"
		if child.Name == "sdl" {
			value = view.Schema.SubgraphSDL()
		}
		if i > 0 {
			data = append(data, ',')
		}
		data, _ = scalar.AppendJSONString(append(data, `"`+child.Alias+`":`...), scalar.Value(value))
	}
	return attempt{Response: &Response{Data: append(data, '}')}}
}

// batch is the entities of one type that an _entities field asks for.
type batch struct {
	table *catalog.Table
	// keys holds a set for each part of the key.
	keys []query.Arg
	// identities has that of each key in turn, and places, by identity, where the key's entity goes in the answer.
	identities []string
	places     map[string][]int
	// single is set where keys holds one value for each part, which a row may spell in another way.
	single bool
}

// misses gives a batch for each key that no row has in that very spelling, if the source takes other spellings for the same key.
func (b *batch) misses(rowsOfKey map[string]int) (singles []*batch) {
	respelled := func(part catalog.KeyPart) bool {
		def := b.table.ColumnByID(part.Column).Def
		return def.Loose || def.ComparedAs != ""
	}
	if b.single || !slices.ContainsFunc(b.table.Key, respelled) {
		return nil
	}
	for i, identity := range b.identities {
		if rowsOfKey[identity] > 0 {
			continue
		}
		key := query.Map(b.keys, func(part query.Arg) query.Arg { return query.Arg{Value: part.Set[i]} })
		singles = append(singles, &batch{
			table: b.table, keys: key, identities: []string{identity}, places: map[string][]int{identity: b.places[identity]}, single: true,
		})
	}
	return singles
}

// entityList is the answer to an _entities field, in the making.
type entityList struct {
	attempt
	alias    string
	entities []json.RawMessage
	batches  []*batch
}

// entities answers Apollo Federation's _entities field, with one plan for each type.
func (g *Gateway) entities(ctx context.Context, view *generation.View, op operation, field lower.Apart) attempt {
	representations, err := field.Representations(view.Schema, op.variables)
	if err != nil {
		return attempt{Response: refusal(Invalid, err)}
	}
	list := &entityList{attempt: attempt{Response: &Response{}}, alias: field.Alias, entities: make([]json.RawMessage, len(representations))}
	for place, representation := range representations {
		if err := list.ask(view, place, representation); err != nil {
			list.fail(place, present(err, nil), nil)
		}
	}
	// Each type has a plan of its own, and all are to be read at one moment.
	if len(list.batches) > 1 {
		var plans []*Plan
		for _, b := range list.batches {
			if ready, err := g.planBatch(view, op, field, b); err == nil {
				plans = append(plans, ready)
			}
		}
		if moment := OpenMoment(ctx, plans...); moment != nil {
			defer moment.Close(ctx)
			ctx = moment.Bind(ctx)
		}
	}
	for batches := list.batches; len(batches) > 0; {
		parts := g.together(len(batches), func(i int) attempt { return g.readBatch(ctx, view, op, field, batches[i]) })
		var misses []*batch
		for i, part := range parts {
			if part.Data == nil {
				return part
			}
			misses = append(misses, list.place(batches[i], part)...)
		}
		batches = misses
	}
	// A router drops a subgraph's extensions, so a notice would not reach the client.
	if !op.request.AllowPartial {
		list.failNotices(ast.Path{ast.PathName(field.Alias)})
	}
	list.Data = jsonList(list.entities)
	return list.attempt
}

func (g *Gateway) planBatch(view *generation.View, op operation, field lower.Apart, b *batch) (*Plan, *gqlerror.Error) {
	name := field.Alias + " " + b.table.Published
	if b.single {
		name += " single"
	}
	return g.planPart(view, op, name, len(b.keys), func() (*lower.Lowered, *gqlerror.Error) {
		return field.Entities(view.Schema, op.variables, b.table, b.single)
	})
}

func (g *Gateway) readBatch(ctx context.Context, view *generation.View, op operation, field lower.Apart, b *batch) attempt {
	ready, err := g.planBatch(view, op, field, b)
	if err != nil {
		return attempt{Response: refusal(Invalid, err)}
	}
	return ready.run(ctx, slices.Concat(op.args, b.keys), op.request.Explain)
}

func jsonList(items []json.RawMessage) []byte {
	data := []byte{'['}
	for i, item := range items {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, item...)
		if item == nil {
			data = append(data, "null"...)
		}
	}
	return append(data, ']')
}

// ask adds a representation to the batch of its type.
func (l *entityList) ask(view *generation.View, place int, text []byte) error {
	var representation lower.Representation
	err := json.Unmarshal(text, &representation)
	typeName, named := representation["__typename"].(string)
	if err != nil || !named {
		return query.BadInput("a representation must be an object with a __typename")
	}
	table := view.Schema.Entity(typeName)
	if table == nil {
		return query.BadInput("%s is not a type with a key", scalar.Excerpt(typeName))
	}
	values, identity, err := representation.Key(table)
	if identity == "" {
		return err
	}
	i := slices.IndexFunc(l.batches, func(b *batch) bool { return b.table == table })
	if i < 0 {
		i = len(l.batches)
		l.batches = append(l.batches, &batch{table: table, keys: make([]query.Arg, len(values)), places: map[string][]int{}})
	}
	b := l.batches[i]
	b.places[identity] = append(b.places[identity], place)
	if len(b.places[identity]) == 1 {
		b.identities = append(b.identities, identity)
		for i, value := range values {
			b.keys[i].Set = append(b.keys[i].Set, value)
		}
	}
	return nil
}

// place moves a batch's rows, and their errors, to where they were asked for. It returns the batches to try for the rest.
func (l *entityList) place(b *batch, part attempt) []*batch {
	var data struct {
		Rows []struct {
			Key    lower.Representation
			Entity json.RawMessage
		}
	}
	if err := json.Unmarshal(part.Data, &data); err != nil {
		part.Errors = append(part.Errors, present(err, nil))
	}
	placesOfRow, rowsOfKey := make([][]int, len(data.Rows)), map[string]int{}
	for i, row := range data.Rows {
		_, identity, _ := row.Key.Key(b.table) // a key that cannot be read has no places
		if b.single {
			identity = b.identities[0]
		}
		placesOfRow[i] = b.places[identity]
		rowsOfKey[identity]++
		for _, place := range placesOfRow[i] {
			l.entities[place] = row.Entity
			if rowsOfKey[identity] > 1 {
				l.entities[place] = nil
			}
			if rowsOfKey[identity] == 2 {
				l.fail(place, present(query.Errorf(query.DataError, "more than one row of %s has this key", b.table.Published), nil), nil)
			}
		}
	}
	for _, err := range part.Errors {
		const withinEntity = 3 // past rows, an index, and entity
		if len(err.Path) >= withinEntity && data.Rows != nil {
			for _, place := range placesOfRow[err.Path[1].(ast.PathIndex)] {
				l.fail(place, err, err.Path[withinEntity:])
			}
			continue
		}
		for _, place := range b.allPlaces() {
			l.fail(place, err, nil)
		}
	}
	part.Errors = nil
	l.absorb(part)
	if data.Rows == nil {
		return nil
	}
	return b.misses(rowsOfKey)
}

func (b *batch) allPlaces() (all []int) {
	for _, places := range b.places {
		all = append(all, places...)
	}
	slices.Sort(all)
	return all
}

func (l *entityList) fail(place int, err *gqlerror.Error, within ast.Path) {
	moved := *err
	moved.Path = append(ast.Path{ast.PathName(l.alias), ast.PathIndex(place)}, within...)
	l.Errors = append(l.Errors, &moved)
}
