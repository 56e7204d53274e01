package gather

import (
	"errors"

	"qis/internal/engine/federation/route"
	"qis/query"
)

// receive merges an answer into the objects that have waited for it, and schedules what follows from it.
func (r *run) receive(f *fetch) {
	jump := f.jump()
	if jump.Part == nil {
		r.receiveFromTables(f)
		return
	}
	data := r.readAnswer(f)
	for i, b := range f.batches {
		part := b.jump.Part
		switch {
		case r.fatal != nil:
		case jump.Kind == route.ToRoot:
			r.deliver(b, 0, 1, func(int32) node { return data })
		case part.Via == nil && i == 0:
			r.deliverList(b, r.within(data, route.EntitiesKey))
		case part.Via == nil:
			r.deliverList(b, r.within(data, part.Key))
		case part.Via.List:
			r.deliverMatches(b, r.within(data, part.Key))
		default:
			r.deliver(b, f.from, f.to, func(entity int32) node { return r.within(data, part.Via.Keys[int(entity)-f.from]) })
		}
	}
}

// readAnswer gives the data of a subgraph's answer, with its errors in their places. If there is none, it is a null that says why.
func (r *run) readAnswer(f *fetch) node {
	index := f.jump().Part.Subgraph
	if f.err != nil {
		if query.CodeOf(f.err) == query.SourceUnavailable {
			r.result.Down = query.AppendNew(r.result.Down, index)
		}
		return r.failure(f.err)
	}
	whole, err := r.read(f.answer, r.Plan.Answers[index])
	if err == nil && whole.kind != isObject {
		err = errors.New("its answer is not a JSON object")
	}
	if err != nil {
		return r.failure(r.unreadable(f, err))
	}
	data := r.member(whole.from, route.DataKey)
	if r.nodes[data].kind != isObject {
		data = r.add(node{kind: isNull})
	}
	if reported := r.nodes[r.member(whole.from, route.ErrorsKey)]; reported.kind == isText {
		r.placeErrors(f, data, r.textOf(&reported))
	}
	if r.nodes[data].kind == isNull && r.nodes[data].problem == 0 {
		return r.failure(r.unreadable(f, errors.New("its answer has neither data nor errors")))
	}
	return r.nodes[data]
}

func (r *run) failure(err error) node {
	return node{kind: isNull, problem: r.chain(0, problem{err: err})}
}

func (r *run) unreadable(f *fetch, cause error) *query.Error {
	s := r.Plan.API.Graph.Subgraphs[f.jump().Part.Subgraph]
	if f.request.Mutation {
		return &query.Error{Code: query.OutcomeUnknown, Element: s.Source, Cause: cause, Message: "source " + s.Name + " gave no clear answer, so the mutation may or may not have been made"}
	}
	return &query.Error{Code: query.SourceUnavailable, Element: s.Source, Cause: cause, Message: "source " + s.Name + " does not answer as a GraphQL service"}
}

// within is a member of an object. If the object is null, so is that, with the problems that explain it.
func (r *run) within(object node, key int32) node {
	if object.kind == isObject {
		if at := r.member(object.from, key); at != 0 {
			return r.nodes[at]
		}
		r.result.Drifted = true
		return r.failure(errOmitted)
	}
	if object.problem == 0 {
		return node{kind: isAbsent}
	}
	return r.inherit(object.problem, func(first step) bool { return first.name != "" && first.key == key })
}

// inherit is a null within one that has some problems. It takes those that arose in it or, failing that, the first as a secondary one.
func (r *run) inherit(problems int32, leadsHere func(first step) bool) node {
	value := node{kind: isNull}
	for at := problems; at != 0; at = r.problems[at].next {
		switch p := r.problems[at]; {
		case len(p.within) == 0:
			value.problem = r.chain(value.problem, p)
		case leadsHere(p.within[0]):
			p.within = p.within[1:]
			value.problem = r.chain(value.problem, p)
		}
	}
	if value.problem == 0 {
		value.problem = r.chain(0, problem{err: r.problems[problems].err, secondary: true})
	}
	return value
}

// deliverList takes a list that has an item for each entity, in their order.
func (r *run) deliverList(b *batch, list node) {
	if list.problem == 0 && (list.kind != isList || int(list.to-list.from) != len(b.ends)) {
		name := r.Plan.API.Graph.Subgraphs[b.jump.Part.Subgraph].Name
		list = r.failure(query.Errorf(query.DataError, "source %s did not give one answer for each of the %d entities that it was asked for", name, len(b.ends)))
	}
	r.deliver(b, 0, len(b.ends), func(entity int32) node {
		if list.kind == isList && int(list.to-list.from) == len(b.ends) {
			return r.nodes[list.from+entity]
		}
		return r.inherit(list.problem, func(first step) bool { return first.name == "" && first.index == int(entity) })
	})
}

// deliverMatches takes a list of objects in any order, and gives each to the rows that have its key.
func (r *run) deliverMatches(b *batch, list node) {
	part := b.jump.Part
	found := make([]node, len(b.ends))
	// An object that has failed has no key. It may be any of those that are not found.
	unmatched := node{kind: isNull}
	doubt := func(value node) {
		if value.problem != 0 {
			unmatched = r.failure(r.problems[value.problem].err)
		}
	}
	doubt(list)
	for at := list.from; list.kind == isList && at < list.to; at++ {
		item := r.nodes[at]
		doubt(item)
		if item.kind != isObject {
			continue
		}
		own := r.member(item.from, part.Needs[0].Key)
		doubt(r.nodes[own])
		key, _ := r.appendKeyAs(nil, own, part.Via.Arguments[0].Named)
		switch entity, _, asked := b.find(key); {
		case !asked:
		case found[entity].kind != isMissing:
			found[entity] = r.failure(query.Errorf(query.DataError, "more than one %s has this key", b.jump.Link.Link.Type))
		default:
			found[entity] = item
		}
	}
	r.deliver(b, 0, len(b.ends), func(entity int32) node {
		if found[entity].kind == isMissing {
			return unmatched
		}
		return found[entity]
	})
}

// deliver gives the targets of some of a batch's entities their answers.
func (r *run) deliver(b *batch, from, to int, answer func(entity int32) node) {
	for _, t := range b.targets {
		if int(t.entity) < from || int(t.entity) >= to {
			continue
		}
		switch value := answer(t.entity); {
		case t.jump.Link != nil:
			r.set(t.object, t.jump.Link.Key, value)
		case value.kind == isObject:
			r.mergeObjects(t.object, value.from)
		default:
			if value.kind == isText || value.kind == isList {
				value = r.failure(errMisshapen)
			}
			for _, key := range t.jump.Keys {
				r.set(t.object, key, r.within(value, key))
			}
			continue
		}
		r.visit(t.object, t.jump.Then)
	}
}

var errNoTables = errors.New("the tables have left no data")

func (r *run) receiveFromTables(f *fetch) {
	b := f.batches[0]
	data := node{kind: isNull}
	if f.answer != nil {
		data, _ = r.read(f.answer, b.jump.Names) // qis has written it, so only memory can fail
	}
	switch {
	case r.fatal != nil:
	case b.jump.Kind == route.ToRows:
		at := r.add(data)
		for _, err := range f.errors {
			r.attach(at, b.jump.Names, err.Path, err)
		}
		r.deliverRows(b, r.nodes[at])
	case data.kind != isObject:
		r.fatal = errNoTables
	default:
		r.deliver(b, 0, 1, func(int32) node { return data })
	}
}

// deliverRows deals the rows of a link to the objects whose keys they have.
func (r *run) deliverRows(b *batch, data node) {
	link := b.jump.Link.Link
	rowsField := link.Answer.Own.Fields[0]
	keyField, rowField := rowsField.Sub.Own.Fields[0], rowsField.Sub.Own.Fields[1]
	rows := r.within(data, rowsField.Key)
	if rows.kind != isList {
		failed := r.inherit(rows.problem, func(step) bool { return false })
		r.problems[failed.problem].secondary = false
		r.deliver(b, 0, len(b.ends), func(int32) node { return failed })
		return
	}
	dealt := make([][]node, len(b.ends))
	var key []byte
	for at := rows.from; at < rows.to; at++ {
		holder := r.within(r.nodes[at], keyField.Key)
		key = key[:0]
		for _, column := range keyField.Sub.Own.Fields {
			if value := r.within(holder, column.Key); value.kind == isText {
				key = append(key, r.textOf(&value)...)
			}
			key = append(key, ',')
		}
		if entity, _, asked := b.find(key[:len(key)-1]); asked {
			dealt[entity] = append(dealt[entity], r.within(r.nodes[at], rowField.Key))
		}
	}
	values := make([]node, len(dealt))
	for entity, own := range dealt {
		values[entity] = r.linked(own, link.OneRow)
	}
	r.deliver(b, 0, len(b.ends), func(entity int32) node { return values[entity] })
}

// linked is the value of a link that has some rows.
func (r *run) linked(rows []node, one bool) node {
	switch {
	case !one:
		from := int32(len(r.nodes))
		r.nodes = append(r.nodes, rows...)
		return node{kind: isList, from: from, to: int32(len(r.nodes))}
	case len(rows) == 0:
		return node{kind: isNull}
	case len(rows) > 1:
		return r.failure(query.Errorf(query.DataError, "more than one row has this key: give the link many: true"))
	}
	return rows[0]
}
