package route

import (
	"cmp"
	"slices"

	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/query"
)

// branch is a Branch in the making.
type branch struct {
	*Branch
	estimate
	p    *planner
	site *site
	left []*selection.Field

	// picks has those of each jump until finish.
	picks map[*Jump][]*Pick
	added map[*way]*Jump
	// scalars has, by key, the way of each scalar that is asked for.
	scalars map[int32]*way
	// wanted counts the wanted fields that each subgraph could give.
	wanted map[int]int
}

func (p *planner) newBranch(s *site) *branch {
	return &branch{
		Branch: &Branch{Type: s.of}, p: p, site: s,
		picks: map[*Jump][]*Pick{}, added: map[*way]*Jump{}, scalars: map[int32]*way{}, wanted: map[int]int{},
	}
}

// branch plans some fields of an object.
func (p *planner) branch(s *site, fields []*selection.Field) *branch {
	b := p.newBranch(s)
	b.coverAll(fields)
	b.finish()
	return b
}

func (b *branch) coverAll(fields []*selection.Field) {
	var served, tabled []*selection.Field
	for _, field := range fields {
		b.p.steps++
		switch {
		case !field.Asked():
		case field.Kind == selection.Tabled:
			tabled = append(tabled, field)
		case field.Kind == selection.Lookup:
			b.lookUp(field)
		case field.Kind == selection.Rows:
			b.readRows(field)
		default:
			served = append(served, field)
			for _, r := range field.Def.Resolvers {
				b.wanted[r.Subgraph]++
			}
		}
	}
	b.takeFromTables(tabled)

	// The fields with no choice go first, so that the others can ride along with their fetches.
	slices.SortStableFunc(served, func(x, y *selection.Field) int {
		return cmp.Compare(min(len(x.Def.Resolvers), 2), min(len(y.Def.Resolvers), 2))
	})
	for _, field := range served {
		if field.Sub != nil || b.scalars[field.Key] == nil {
			b.cover(field)
		}
	}
}

func (b *branch) cover(field *selection.Field) {
	ways, left := b.p.cover(b.site, field, b.price)
	for _, w := range ways {
		b.add(w, false)
	}
	_, isLost := b.p.lost[field.Def.String()]
	switch {
	case left == nil:
	case ways == nil && isLost && field.Binding != nil:
		b.fail(field.Key, selection.Obsolete(field.Binding.String(), "no subgraph can give %s any longer: a key, or a field that it requires, has gone", field.Binding))
	case ways == nil:
		b.left = append(b.left, left)
		b.missing = plus(b.missing, b.p.sizeOf(field))
	default:
		b.left = append(b.left, left)
		b.missing = plus(b.missing, ways[len(ways)-1].sub.missing)
	}
}

// sizeOf counts a field and all that is selected within it.
func (p *planner) sizeOf(field *selection.Field) int {
	if field.Sub == nil {
		return 1
	}
	if p.sizes[field.Sub] == 0 {
		size := 1
		for _, c := range field.Sub.Cases {
			for _, inner := range c.Fields {
				size = plus(size, p.sizeOf(inner))
			}
		}
		p.sizes[field.Sub] = size
	}
	return p.sizes[field.Sub]
}

func (b *branch) fail(key int32, err *query.Error) {
	b.Failed = append(b.Failed, Failure{Key: key, Err: err})
	b.cost = plus(b.cost, failedCost)
}

// price is the branch's pricing. A subgraph that it asks anyway costs nothing more, unless that is down.
func (b *branch) price(jump *approach) (cost, favour int) {
	cost = jump.cost
	if slices.ContainsFunc(b.Jumps, func(j *Jump) bool { return j.to != nil && j.to.subgraph == jump.subgraph }) {
		cost--
	}
	return cost, b.wanted[jump.subgraph]
}

// add makes a way, and those that it needs, part of the branch. feeds says that a jump needs it.
func (b *branch) add(w *way, feeds bool) {
	if earlier := b.scalars[w.field.Key]; w.sub == nil && earlier != nil && earlier.ready() <= w.ready() {
		w = earlier
	}
	jump, known := b.added[w]
	if !known {
		jump = b.place(w)
		b.added[w] = jump
	}
	if jump != nil && feeds {
		jump.feeds = true
	}
}

// place is nil for a way that needs no jump.
func (b *branch) place(w *way) *Jump {
	if w.sub == nil {
		b.scalars[w.field.Key] = w
	}
	pick := &Pick{Field: w.field, Sub: w.sub, from: w.Resolver}
	if w.jump == nil {
		b.Picks = append(b.Picks, pick)
		return nil
	}
	i := slices.IndexFunc(b.Jumps, func(j *Jump) bool {
		return j.Then == nil && j.to.local == w.jump.local && j.Wait == w.jump.wait && slices.Equal(j.Needs, w.jump.needs)
	})
	var jump *Jump
	if i >= 0 {
		jump = b.Jumps[i]
	} else {
		jump = b.jump(w.jump)
	}
	b.picks[jump] = append(b.picks[jump], pick)
	return jump
}

func (b *branch) jump(to *approach) *Jump {
	for _, input := range to.inputs {
		b.add(input, true)
	}
	jump := &Jump{Wait: to.wait, Needs: to.needs, KeyCount: to.keyCount, to: to}
	if to.isRoot {
		jump.Kind = ToRoot
	}
	b.Jumps = append(b.Jumps, jump)
	return jump
}

func (b *branch) retype(to *approach, then *Solution) {
	jump := b.jump(to)
	jump.Then = then
	jump.Keys = []int32{selection.TypenameKey}
	b.missing = plus(b.missing, then.missing)
}

// finish completes the jumps, and works out the estimate.
func (b *branch) finish() {
	own := b.p.holding(b.Type, b.site.place, b.Picks)
	b.depth = own.depth
	for _, jump := range b.Jumps {
		if jump.Then == nil {
			b.settle(jump)
		}
		b.depth = max(b.depth, jump.Wait+1+jump.Then.depth)
	}
	b.mergeJumps()
	b.cost = plus(b.cost, own.cost)
	b.later = own.later
	for _, jump := range b.Jumps {
		for _, pick := range b.picks[jump] {
			b.later = plus(b.later, b.p.sizeOf(pick.Field))
		}
		b.cost = plus(b.cost, jump.Then.cost)
		if jump.to != nil {
			b.cost = plus(b.cost, b.p.price(jump.to.subgraph))
		}
	}
}

func (b *branch) settle(jump *Jump) {
	at := place{subgraph: tables}
	if jump.to != nil {
		at = place{subgraph: jump.to.subgraph, local: jump.to.local}
	}
	jump.Then = b.p.holding(b.Type, at, b.picks[jump])
	jump.Keys = query.Map(b.picks[jump], func(pick *Pick) int32 { return pick.Field.Key })
}

// mergeJumps makes one of the jumps to a subgraph, wherever the earlier can wait for the later and the answer comes no later for it.
func (b *branch) mergeJumps() {
	slices.SortStableFunc(b.Jumps, func(x, y *Jump) int { return cmp.Compare(x.Wait, y.Wait) })
	for i := 0; i < len(b.Jumps); i++ {
		early := b.Jumps[i]
		for j := i + 1; j < len(b.Jumps); j++ {
			if merged := b.merged(early, b.Jumps[j]); merged != nil {
				b.Jumps[j] = merged
				b.Jumps = slices.Delete(b.Jumps, i, i+1)
				i--
				break
			}
		}
	}
}

func (b *branch) merged(early, late *Jump) *Jump {
	if early.Kind != ToEntity || late.Kind != ToEntity || b.picks[early] == nil || b.picks[late] == nil || early.to.local != late.to.local {
		return nil
	}
	if early.Wait < late.Wait && (early.feeds || late.Wait+1+early.Then.depth > b.depth) {
		return nil
	}
	if !slices.Equal(early.Needs[:early.KeyCount], late.Needs[:late.KeyCount]) {
		return nil
	}
	merged := &Jump{Wait: late.Wait, Needs: slices.Clone(late.Needs), KeyCount: late.KeyCount, to: late.to, feeds: early.feeds || late.feeds}
	for _, need := range early.Needs {
		switch i := slices.IndexFunc(merged.Needs, func(other *selection.Field) bool { return other.Alias == need.Alias }); {
		case i < 0:
			merged.Needs = append(merged.Needs, need)
		case merged.Needs[i] != need: // a representation has one value for each name
			return nil
		}
	}
	for _, jump := range []*Jump{early, late} {
		b.picks[merged] = append(b.picks[merged], b.picks[jump]...)
		if merged.Apart = append(merged.Apart, jump.Apart...); jump.Apart == nil {
			merged.Apart = append(merged.Apart, jump)
		}
	}
	b.settle(merged)
	return merged
}

// resolverOf is the first subgraph that can give a root field and is not down, or else the first that can.
func (p *planner) resolverOf(field *compose.Field) compose.Resolver {
	return slices.MinFunc(field.Resolvers, func(x, y compose.Resolver) int { return cmp.Compare(p.price(x.Subgraph), p.price(y.Subgraph)) })
}
