package access

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"qis/catalog"
	"qis/query"
	"qis/versioning/repair"
)

// Policies is all roles and exports, as one catalog version finds them. Each is worked out on first use.
type Policies struct {
	catalog   *catalog.Catalog
	roles     []Role
	directory func() directory
	moves     func() moves
	exports   func() *exports
	// restrictions are what the schemas of services ask of callers.
	restrictions func() []catalog.Restriction
	byRole       map[string]*Policy
}

// New takes a whole catalog, and the roles that are not built in. Of two roles of one name, the first counts.
func New(c *catalog.Catalog, roles []Role) *Policies {
	ps := &Policies{catalog: c, roles: roles, byRole: map[string]*Policy{}}
	ps.directory = sync.OnceValue(func() directory { return newDirectory(c) })
	ps.moves = sync.OnceValue(func() moves { return findMoves(c) })
	ps.restrictions = sync.OnceValue(func() []catalog.Restriction { return restrictionsOf(c) })
	ps.exports = sync.OnceValue(ps.resolveExports)
	for _, role := range slices.Concat(roles, []Role{{Name: Admin}, {Name: Curator}, {Name: Guest}}) {
		if ps.byRole[role.Name] == nil {
			ps.byRole[role.Name] = ps.newPolicy(role)
		}
	}
	return ps
}

// Of is the policy of a role, or nil if there is no such role.
func (ps *Policies) Of(role string) *Policy { return ps.byRole[role] }

// Catalog is the whole catalog that the policies are for.
func (ps *Policies) Catalog() *catalog.Catalog { return ps.catalog }

// Roles lists the roles that New was given.
func (ps *Policies) Roles() []Role { return ps.roles }

// ExportReview says how a source's export fares. It is nil for a source that exports everything.
func (ps *Policies) ExportReview(source string) *Review { return ps.exports().reviews[source] }

// Policy is what one role may do. It is safe for concurrent use.
type Policy struct {
	Role Role
	all  *Policies
	// lineage is the role and those that it inherits from.
	lineage  []*Role
	resolved func() *resolution
	part     func() *catalog.Catalog
	digest   func() [sha256.Size]byte
	// lacking is the result of Lacking, for the callers that the policy is for.
	lacking string
}

type resolution struct {
	held   holdings
	review Review
	// claims are all that the rules read.
	claims []claim
	// warden is nil for a built-in role.
	warden *warden
	// fields are the elements behind the fields of services that it has.
	fields map[catalog.ID]bool
}

func (ps *Policies) newPolicy(role Role) *Policy {
	p := &Policy{Role: role, all: ps, lineage: lineage(ps.roles, role.Name, nil)}
	p.resolved = sync.OnceValue(p.resolve)
	p.part = sync.OnceValue(p.cut)
	p.digest = sync.OnceValue(func() [sha256.Size]byte {
		definitions, _ := json.Marshal(withoutFeatures(p.lineage)) // it holds only strings and numbers
		return sha256.Sum256(definitions)
	})
	return p
}

// resolve unites what the role inherits, and puts its own grants over that.
func (p *Policy) resolve() *resolution {
	if BuiltIn(p.Role.Name) {
		return &resolution{}
	}
	c := p.all.catalog
	grants := withBaselines(c, &p.Role)
	r := &resolver{catalog: c, directory: p.all.directory()}
	held := r.resolve(grants)
	for key, h := range p.inherited(&r.Review) {
		if held[key] != nil {
			continue
		}
		held[key] = h
		if errors.Is(h.denied, errAmbiguous) {
			r.mistake(&Grant{Share: h.from.Share, Place: p.Role.Place}, fmt.Errorf("table %s: %w", key.name, h.denied))
		}
	}
	levels := [][]Grant{grants}
	for _, parent := range p.lineage[1:] {
		levels = append(levels, withBaselines(c, parent))
	}
	w := newWarden(r, held, p.all.moves(), levels...)
	w.since = p.Role.guardedSince
	w.enforce()
	p.reviewNames(&r.Review)
	p.reviewRoutines(&r.Review)
	fields := p.grantedFields(&r.Review)
	return &resolution{held, r.Review, claimsOf(held), w, fields}
}

func (p *Policy) inherited(review *Review) holdings {
	held := holdings{}
	if p.Role.cycle(p.all.roles, nil) != nil {
		review.note(repair.Broken, "it inherits from itself")
		return nil
	}
	for _, name := range p.Role.Inherits {
		parent := p.all.Of(name)
		if parent == nil {
			review.note(repair.Partial, "it inherits from %s, and there is no such role", name)
			continue
		}
		review.include(parent.Review())
		for key, h := range parent.resolved().held {
			if earlier := held[key]; earlier != nil && !errors.Is(earlier.denied, errAmbiguous) {
				held[key] = unite(earlier, h)
			} else if earlier == nil {
				held[key] = h
			}
		}
	}
	return held
}

// reviewNames checks the stored queries and operations that the role itself names.
func (p *Policy) reviewNames(review *Review) {
	c := p.all.catalog
	check := func(name, kind string, found bool) {
		if !found && !slices.ContainsFunc(c.Operations, func(o *catalog.Operation) bool { return o.Name == name || o.ID == name }) {
			err := fmt.Errorf("there is no %s %s", kind, name)
			review.Mistakes = append(review.Mistakes, Mistake{Place: p.Role.Place, Err: err})
			review.note(repair.Partial, "%v", err)
		}
	}
	for _, name := range p.Role.Queries {
		check(name, "stored query", c.Query(name) != nil)
	}
	for _, name := range p.Role.Operations {
		check(name, "persisted operation", false)
	}
}

func claimsOf(held holdings) (claims []claim) {
	var add func(h *holding)
	add = func(h *holding) {
		for _, r := range slices.Concat(h.rules, slices.Concat(h.within...)) {
			claims = query.AppendNew(claims, r.claims...)
		}
		for _, p := range h.presets {
			claims = query.AppendNew(claims, p.claims...)
		}
		for _, write := range h.writes {
			add(write)
		}
	}
	for _, h := range held {
		add(h)
	}
	slices.SortFunc(claims, func(a, b claim) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return claims
}

// of is nil for a table that the role has no grant on.
func (p *Policy) of(table placed) *holding {
	switch {
	case table.table.Def.IsRoutine() && !p.hasRoutine(table.source, &table.table.Def), table.table.AwaitsTrust() && !Curates(p.Role.Name):
		return nil
	case table.table.Def.IsRoutine(), Curates(p.Role.Name):
		return everything
	}
	return p.resolved().held[table.key()]
}

// Review says how the role fares against the sources as they are.
func (p *Policy) Review() *Review { return &p.resolved().review }

// Catalog holds only the tables, columns, relations, stored queries and operations that the role may read.
func (p *Policy) Catalog() *catalog.Catalog { return p.part() }

// Claims lists the names of the claims that the role's rules read.
func (p *Policy) Claims() (names []string) {
	for _, c := range p.resolved().claims {
		names = append(names, c.name)
	}
	return slices.Compact(names)
}

// Lacking stands for the claims that the role's rules read and a caller lacks, and then for how the caller meets each restriction of a service.
// It is empty for a caller who lacks no claim, where there are no restrictions.
func (p *Policy) Lacking(caller *Caller) string {
	var lacking []byte
	claims := p.resolved().claims
	for i, c := range claims {
		if _, ok := c.read(caller); !ok {
			if lacking == nil {
				lacking = make([]byte, len(claims))
			}
			lacking[i] = 1
		}
	}
	if lacking == nil && len(p.all.restrictions()) > 0 {
		lacking = make([]byte, len(claims))
	}
	return string(p.appendUnmet(lacking, caller))
}

// For is the policy for the callers that lack some claims, as Lacking gives them.
func (p *Policy) For(lacking string) *Policy {
	narrowed := *p
	narrowed.lacking = lacking
	return &narrowed
}

func (p *Policy) lacks(c claim) bool {
	return p.lacking != "" && p.lacking[slices.Index(p.resolved().claims, c)] != 0
}

// Key is equal for two callers only if they have one role, as one definition has it, and its rules read the same values.
func (p *Policy) Key(caller *Caller) string {
	digest := p.digest()
	key := appendClaims(append([]byte(p.Role.Name+"\x00"), digest[:]...), p.resolved().claims, caller)
	if slices.ContainsFunc(p.all.catalog.Sources, func(s *catalog.Source) bool { return s.ReadsClaims }) {
		key = append(key, caller.ClaimsJSON()...)
	}
	if p.Role.Name == Admin {
		return string(key)
	}
	return string(p.appendRestrictions(key, caller))
}

// HasQuery reports whether the role may run a stored query.
func (p *Policy) HasQuery(name string) bool {
	return Curates(p.Role.Name) || slices.ContainsFunc(p.lineage, func(r *Role) bool { return slices.Contains(r.Queries, name) })
}

// NamesOperation reports whether a persisted operation is granted to the role by its name or id.
func (p *Policy) NamesOperation(o *catalog.Operation) bool {
	names := func(name string) bool { return name == o.ID || name == o.Name }
	return slices.ContainsFunc(p.lineage, func(r *Role) bool {
		return slices.ContainsFunc(r.Operations, names) || slices.ContainsFunc(r.Queries, names)
	})
}

// HasOperation reports whether the role may call a persisted operation, if that fits its schema.
func (p *Policy) HasOperation(o *catalog.Operation) bool {
	return p.NamesOperation(o) || !slices.ContainsFunc(p.lineage, func(r *Role) bool { return len(r.Operations) > 0 })
}
