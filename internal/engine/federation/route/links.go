package route

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/internal/engine/federation/subgraph"
	"qis/query"
)

// takeFromTables plans the fields that the plan for the tables gives. At the root, that plan is a fetch like any other.
func (b *branch) takeFromTables(fields []*selection.Field) {
	var picks []*Pick
	for _, field := range fields {
		picks = append(picks, b.pickWithin(field, place{subgraph: tables}))
	}
	if b.site.subgraph != nowhere || picks == nil {
		b.Picks = append(b.Picks, picks...)
		return
	}
	jump := &Jump{Kind: ToTables, Names: namesOfRow(fields)}
	b.Jumps = append(b.Jumps, jump)
	b.picks[jump] = picks
	b.settle(jump)
}

// pickWithin solves what is selected within a field that has only one way to come.
func (b *branch) pickWithin(field *selection.Field, at place) *Pick {
	pick := &Pick{Field: field}
	if field.Sub != nil {
		pick.Sub = b.p.solve(field.Sub, at)
	}
	if pick.Sub != nil && pick.Sub.left != nil {
		rest := *field
		rest.Sub = pick.Sub.left
		b.left = append(b.left, b.p.Field(rest))
		b.missing = plus(b.missing, pick.Sub.missing)
	}
	return pick
}

// namesOfRow says how to read some fields of a row.
func namesOfRow(fields []*selection.Field) *Names {
	names := &Names{}
	for _, field := range fields {
		if field.Kind == selection.Lookup {
			field = field.Link.Key
		}
		member := Member{Name: field.Alias, Key: field.Key}
		if field.Sub != nil {
			member.Within = namesOfRow(field.Sub.Own.Fields)
		}
		names.Add(member)
	}
	return names
}

// readRows plans a link from an object to a table.
func (b *branch) readRows(field *selection.Field) {
	key := b.p.gather(b.site, selection.FieldsNamed(field.Link.Fields), nil)
	if key == nil {
		b.fail(field.Key, brokenLink(field))
		return
	}
	key.subgraph = tables
	jump := b.jump(key)
	jump.Kind = ToRows
	jump.Link = field
	jump.Names = namesOfRow(field.Link.Answer.Own.Fields)
	b.picks[jump] = []*Pick{b.pickWithin(field, place{subgraph: tables})}
	b.settle(jump)
}

// lookUp plans a link from a row to an object.
func (b *branch) lookUp(field *selection.Field) {
	at, part := b.p.entrance(field.Link)
	if part == nil {
		b.fail(field.Key, brokenLink(field))
		return
	}
	wanted := field
	if part.Via != nil && part.Via.List { // only its key says which row an object in a list is for
		with := *field
		with.Sub = b.p.with(field.Sub, part.Needs)
		wanted = b.p.Field(with)
	}
	jump := &Jump{Kind: ToLookup, Link: field, Part: part, Needs: field.Link.Key.Sub.Own.Fields, to: &approach{subgraph: at.subgraph, local: at.local}}
	b.Jumps = append(b.Jumps, jump)
	b.picks[jump] = []*Pick{b.pickWithin(wanted, at)}
	b.settle(jump)
}

func (p *planner) with(set *selection.Set, needs []*selection.Field) *selection.Set {
	add := func(c *selection.Case) *selection.Case {
		more, _ := p.Needs(c.Type, selection.FieldsNamed(query.Map(needs, func(need *selection.Field) string { return need.Alias })))
		return &selection.Case{Type: c.Type, Fields: slices.Concat(c.Fields, more)}
	}
	return p.Set(set.Type, add(set.Own), query.Map(set.Cases, add))
}

func brokenLink(field *selection.Field) *query.Error {
	link := field.Link
	return selection.Obsolete(link.Source, "the link %s cannot be followed: source %s has dropped or changed what it joins %s by", field.Alias, link.Source, link.Type)
}

// entrance finds the subgraph that can give a link's objects. The part, which lacks its selection, is nil if none can.
func (p *planner) entrance(link *selection.Link) (at place, _ *Part) {
	t := p.Graph.Type(link.Type)
	if t == nil {
		return at, nil
	}
	key := selection.FieldsNamed(link.Fields)
	needs, exist := p.Needs(t, key)
	if !exist {
		return at, nil
	}
	if link.Via != "" {
		return p.via(link, needs)
	}
	holders := slices.DeleteFunc(t.Holders(), func(i int) bool {
		return !slices.ContainsFunc(t.In[i].Keys, func(other subgraph.Key) bool {
			fields, _ := p.Needs(t, other.Fields)
			return other.Resolvable && len(fields) == len(needs) && !slices.ContainsFunc(fields, func(f *selection.Field) bool { return !slices.Contains(needs, f) })
		})
	})
	if len(holders) == 0 {
		return at, nil
	}
	// The link's own source says whether the object exists. Another serves only once the entity has moved.
	index := holders[max(0, slices.IndexFunc(holders, func(i int) bool { return p.Graph.Subgraphs[i].Source == link.Source }))]
	return place{subgraph: index, local: t.In[index], provided: key}, &Part{Subgraph: index, Typename: t.In[index].Own, Needs: needs}
}

func (p *planner) via(link *selection.Link, needs []*selection.Field) (at place, _ *Part) {
	field := p.Graph.Field(catalog.QueryType, link.Via)
	if field == nil || field.Type.Name() != link.Type {
		return at, nil
	}
	from := p.resolverOf(field)
	service := p.Graph.Subgraphs[from.Subgraph]
	via := &Via{Field: from.Field.Own, List: field.Type.Elem != nil}
	for _, name := range link.Arguments {
		argument := from.Field.Arguments.ForName(name)
		if argument == nil || via.List != (argument.Type.Elem != nil) {
			return at, nil
		}
		via.Arguments = append(via.Arguments, Parameter{Name: name, Type: service.Spell(argument.Type), Named: argument.Type.Name()})
	}
	if slices.ContainsFunc(from.Field.Arguments, func(a *ast.ArgumentDefinition) bool {
		return compose.Required(a) && !slices.Contains(link.Arguments, a.Name)
	}) {
		return at, nil
	}
	at = place{subgraph: from.Subgraph, local: service.Type(from.Field.Type.Name()), provided: from.Field.Provides}
	return at, &Part{Subgraph: from.Subgraph, Needs: needs, Via: via}
}
