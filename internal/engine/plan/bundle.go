package plan

import (
	"slices"

	"qis/query"
	"qis/sources"
)

// Bundle is one statement that gives the rows of all a plan's fetches, which are then read from memory.
type Bundle struct {
	*sources.Bundle
	Source string
	// Parts are the fetches, parents first. Linked marks those whose rows are the keys of others.
	Parts  []*Fetch
	Linked []bool
}

// bundler collects the parts of a Bundle.
type bundler struct {
	fetches []*Fetch
	parts   []sources.Part
	linked  []bool
}

// bundle is nil unless a plan is nothing but several fetches from one source, which can make one statement of them.
func (p *planner) bundle(root *Object) *Bundle {
	b := &bundler{}
	if p.Plain || !b.object(root, -1) || len(b.fetches) < 2 {
		return nil
	}
	name := b.fetches[0].Source
	source, able := p.Sources[name].Connector.(sources.Bundler)
	if !able || slices.ContainsFunc(b.fetches, func(fetch *Fetch) bool { return fetch.Source != name }) {
		return nil
	}
	bundle, err := source.Bundle(b.parts)
	if err != nil {
		return nil
	}
	return &Bundle{Bundle: bundle, Source: name, Parts: b.fetches, Linked: b.linked}
}

// object adds the nests of an object, whose rows are those of a part, or -1 at the root. It is false if one cannot be added.
func (b *bundler) object(object *Object, parent int) bool {
	for _, field := range object.Fields {
		if field.Object != nil && !b.object(field.Object, parent) || field.Nest != nil && !b.nest(field.Nest, parent) {
			return false
		}
	}
	return true
}

func (b *bundler) nest(n *Nest, parent int) bool {
	if n.Total != nil && !b.nest(n.Total, parent) {
		return false
	}
	fetch := soleFetch(n.Rows)
	if fetch == nil || slices.ContainsFunc(fetch.Computed, func(arg ComputedArg) bool { return readsArgs(arg.Expr, n.Sets) }) {
		return false
	}
	part := sources.Part{Statement: fetch.Statement}
	for i, key := range n.ParentKeys {
		ref, stored := key.(query.Ref)
		if !stored || parent < 0 || !slices.Contains(b.fetches[parent].Columns, ref) {
			return false
		}
		part.Links = append(part.Links, sources.Link{Arg: n.Sets[i], Part: parent, Column: slices.Index(b.fetches[parent].Columns, ref)})
		b.linked[parent] = true
	}
	b.fetches = append(b.fetches, fetch)
	b.parts = append(b.parts, part)
	b.linked = append(b.linked, false)
	return b.object(n.Object, len(b.parts)-1)
}

// soleFetch is the fetch whose rows op gives, all of them and with nothing but further columns. It may be nil.
func soleFetch(op Op) *Fetch {
	switch op := op.(type) {
	case *Fetch:
		return op
	case Sequence:
		if len(op) == 1 {
			return soleFetch(op[0])
		}
	case *Local:
		if _, projects := op.Node.(*query.Project); projects {
			return soleFetch(op.Inputs[0])
		}
	}
	return nil
}

func readsArgs(e query.Expr, indexes []int) (reads bool) {
	query.Inspect(e, func(part query.Expr) {
		param, ok := part.(query.Param)
		reads = reads || ok && slices.Contains(indexes, param.Index)
	})
	return reads
}
