package access

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode"

	"qis/catalog"
	"qis/versioning/repair"
)

// Scope is the rights with which some data was read. It is kept beside the data, so that the data is shown
// only to callers who have at least those rights. It is immutable, and its JSON is a stored format.
type Scope struct {
	Tables map[catalog.ID]TableScope `json:"tables,omitempty"`
	// Queries holds the digest of each stored query that the role was granted, by name.
	Queries map[string]string `json:"queries,omitempty"`
	// Curator marks what a curator or an admin read, whose errors and notices quote the sources.
	Curator bool `json:"curator,omitempty"`
	// Roles were given to sources that decide for themselves what a role sees.
	Roles []string `json:"roles,omitempty"`
	// Opaque holds the reader's whole rights, where it cannot be told which tables the data comes from.
	Opaque []OpaqueScope `json:"opaque,omitempty"`
}

// TableScope is what the export and the role let through of one table.
type TableScope struct {
	Export Extent `json:"export"`
	Role   Extent `json:"role"`
	// Held is false where the role had no grant on the table, and read it through a stored query or a view.
	Held bool `json:"held,omitempty"`
	// Definition is the digest of a view.
	Definition string `json:"definition,omitempty"`
	// Claims is the digest of all claims, where the source is told them.
	Claims string `json:"claims,omitempty"`
}

// Extent is some columns of all rows, or of the rows that meet any of some rules.
type Extent struct {
	Columns []catalog.ID `json:"columns,omitempty"`
	AllRows bool         `json:"allRows,omitempty"`
	// Rules holds a digest of each rule's text and of the claims that it read.
	Rules []string `json:"rules,omitempty"`
}

// OpaqueScope holds digests of all exports, and of a role with its claims.
type OpaqueScope struct {
	Exports string `json:"exports"`
	Role    string `json:"role"`
}

// Coverage says whether a caller's rights reach as far as a Scope. Its values are in order, worst last.
type Coverage uint8

const (
	// Covered rights would give all of the data.
	Covered Coverage = iota
	// Suspended rights deny a table after a change at its source, and may come back as they were.
	Suspended
	// Narrowed rights are smaller, or cannot be shown not to be.
	Narrowed
)

// ScopeOf is the scope of a caller's read that uses some tables and columns, and calls some stored queries.
func (p *Policy) ScopeOf(caller *Caller, uses []repair.Use, queries []string) *Scope {
	scope := &Scope{Tables: map[catalog.ID]TableScope{}, Queries: map[string]string{}, Curator: Curates(p.Role.Name)}
	columns := map[catalog.ID][]catalog.ID{}
	for _, use := range uses {
		var used []catalog.ID
		if use.Column != nil {
			used = []catalog.ID{use.Column.ID}
		}
		columns[use.Table.ID] = union(columns[use.Table.ID], used)
	}
	for id, used := range columns {
		// A table that is denied gives no rows.
		if table, coverage := p.tableScope(caller, id, used); coverage == Covered {
			scope.Tables[id] = table
		}
	}
	for _, name := range queries {
		scope.Queries[name] = p.all.queryDigest(name)
	}
	return scope
}

// OpaqueScopeOf is the scope of a read that may hold anything that the caller sees.
func (p *Policy) OpaqueScopeOf(caller *Caller) *Scope {
	return &Scope{Curator: Curates(p.Role.Name), Opaque: []OpaqueScope{p.opaqueScope(caller)}}
}

func (p *Policy) opaqueScope(caller *Caller) OpaqueScope {
	var exports []any
	for _, source := range p.all.catalog.Sources {
		if source.Export != nil {
			exports = append(exports, source.Name, source.Export, denials(p.all.ExportReview(source.Name)))
		}
	}
	return OpaqueScope{Exports: digestOf(exports), Role: digestOf([]byte(p.Key(caller)), denials(p.Review()))}
}

// denials lists why a role or an export has lost something through changes at the sources.
func denials(review *Review) []string {
	if review == nil {
		return nil
	}
	return slices.Sorted(slices.Values(slices.Concat(review.notes[repair.Broken], review.notes[repair.Partial])))
}

// tableScope is what a caller reads now of some columns of a table.
func (p *Policy) tableScope(caller *Caller, id catalog.ID, columns []catalog.ID) (TableScope, Coverage) {
	source, table := p.all.catalog.Table(id)
	if table == nil {
		return TableScope{}, Narrowed
	}
	exported := p.all.exports().of(placed{source, table})
	held := p.of(placed{source, table})
	switch {
	case exported == nil || table.Withheld:
		return TableScope{}, Narrowed
	case exported.denied != nil || held != nil && held.denied != nil:
		return TableScope{}, Suspended
	}
	columns = without(columns, func(id catalog.ID) bool {
		column := table.ColumnByID(id)
		return column == nil || column.Withheld
	})
	scope := TableScope{Export: exported.extent(caller, table, columns), Role: Extent{AllRows: true}, Held: held != nil}
	if held != nil {
		scope.Role = held.extent(caller, table, columns)
	}
	if source.ReadsClaims {
		scope.Claims = caller.lastingClaims()
	}
	if table.Definition != nil {
		scope.Definition = p.all.viewDigest(*table.Definition)
	}
	return scope, Covered
}

func (h *holding) extent(caller *Caller, table *catalog.Table, columns []catalog.ID) Extent {
	extent := Extent{AllRows: h.allRows()}
	extent.Columns = without(columns, func(id catalog.ID) bool { return !h.hasColumn(table.ColumnByID(id)) })
	lacks := func(c claim) bool {
		_, found := c.read(caller)
		return !found
	}
	for _, r := range h.rules {
		switch {
		case strings.EqualFold(r.text, "true"):
			extent.AllRows = true
		case !slices.ContainsFunc(r.claims, lacks):
			extent.Rules = append(extent.Rules, r.digest(caller))
		}
	}
	return extent
}

// digest is equal for callers who give a rule the same values. The order of a list in a token means nothing.
func (r *rule) digest(caller *Caller) string {
	parts := []any{r.text}
	for _, c := range r.claims {
		arg, _ := c.read(caller)
		var members []string
		for _, member := range arg.Set {
			members = append(members, string(member))
		}
		parts = append(parts, string(arg.Value), union(members, nil))
	}
	return digestOf(parts...)
}

func (ps *Policies) queryDigest(name string) string {
	stored := ps.catalog.Query(name)
	if stored == nil {
		return ""
	}
	return ps.definitionDigest(stored.SQL)
}

func (ps *Policies) viewDigest(view catalog.View) string {
	texts := slices.Concat([]string{view.SQL}, view.Merge)
	view.Description = ""
	view.Baseline = 0
	return digestOf(view, ps.definitionDigest(strings.Join(texts, " ")))
}

// definitionDigest changes with a SQL text, and with that of each stored query which it may read.
func (ps *Policies) definitionDigest(text string) string {
	texts := []string{text}
	for i := 0; i < len(texts); i++ {
		words := strings.FieldsFunc(texts[i], func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for _, stored := range ps.catalog.Queries {
			named := slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, stored.Name) })
			if named && !slices.Contains(texts, stored.SQL) {
				texts = append(texts, stored.SQL)
			}
		}
	}
	return digestOf(texts)
}

// Covers says whether a caller may see data that was read with a scope.
func (p *Policy) Covers(caller *Caller, scope *Scope) Coverage {
	if !p.coversReader(caller, scope) {
		return Narrowed
	}
	worst := Covered
	for id, then := range scope.Tables {
		now, coverage := p.tableScope(caller, id, union(then.Export.Columns, then.Role.Columns))
		if coverage == Covered && !p.coversTable(now, then) {
			coverage = p.lossOf(id)
		}
		worst = max(worst, coverage)
	}
	return worst
}

// coversReader checks all of a scope but its tables.
func (p *Policy) coversReader(caller *Caller, scope *Scope) bool {
	admin, curator := p.Role.Name == Admin, Curates(p.Role.Name)
	if scope.Curator && !curator {
		return false
	}
	if !admin && slices.ContainsFunc(scope.Roles, func(role string) bool { return role != p.Role.Name }) {
		return false
	}
	for _, then := range scope.Opaque {
		now := p.opaqueScope(caller)
		if now.Exports != then.Exports || !admin && now.Role != then.Role {
			return false
		}
	}
	for name, digest := range scope.Queries {
		if !curator && (!p.HasQuery(name) || p.all.queryDigest(name) != digest) {
			return false
		}
	}
	return true
}

func (p *Policy) coversTable(now, then TableScope) bool {
	if !now.Export.covers(then.Export) || now.Claims != then.Claims {
		return false
	}
	return Curates(p.Role.Name) || now.Role.covers(then.Role) && (now.Held || !then.Held) && now.Definition == then.Definition
}

// lossOf tells a table that its source has dropped, and may bring back in the same migration, from one that was taken away.
func (p *Policy) lossOf(id catalog.ID) Coverage {
	if _, table := p.all.catalog.Table(id); table.Status == catalog.Removed {
		return Suspended
	}
	return Narrowed
}

func (e Extent) covers(other Extent) bool {
	return containsAll(e.Columns, other.Columns) && (e.AllRows || !other.AllRows && containsAll(e.Rules, other.Rules))
}

// With is the scope of the data of two scopes together.
func (s *Scope) With(other *Scope) *Scope {
	sum := &Scope{
		Tables: map[catalog.ID]TableScope{}, Queries: map[string]string{},
		Curator: s.Curator || other.Curator, Roles: union(s.Roles, other.Roles), Opaque: slices.Clone(s.Opaque),
	}
	maps.Copy(sum.Tables, s.Tables)
	for id, table := range other.Tables {
		if known, found := s.Tables[id]; found {
			table = TableScope{
				Export: known.Export.with(table.Export), Role: known.Role.with(table.Role),
				Held: known.Held || table.Held, Definition: bothDigests(known.Definition, table.Definition),
				Claims: bothDigests(known.Claims, table.Claims),
			}
		}
		sum.Tables[id] = table
	}
	maps.Copy(sum.Queries, s.Queries)
	for name, digest := range other.Queries {
		if known, found := s.Queries[name]; found {
			digest = bothDigests(known, digest)
		}
		sum.Queries[name] = digest
	}
	for _, opaque := range other.Opaque {
		if !slices.Contains(sum.Opaque, opaque) {
			sum.Opaque = append(sum.Opaque, opaque)
		}
	}
	return sum
}

func (e Extent) with(other Extent) Extent {
	sum := Extent{Columns: union(e.Columns, other.Columns), AllRows: e.AllRows || other.AllRows}
	if !sum.AllRows {
		sum.Rules = union(e.Rules, other.Rules)
	}
	return sum
}

// UnderExportRule reports whether an export may have kept any of the rows back.
func (s *Scope) UnderExportRule() bool {
	for _, table := range s.Tables {
		if !table.Export.AllRows {
			return true
		}
	}
	return slices.ContainsFunc(s.Opaque, func(opaque OpaqueScope) bool { return opaque.Exports != digestOf([]any(nil)) })
}

// bothDigests stands for data of two definitions. If they differ, it is the digest of none.
func bothDigests(a, b string) string {
	if a != b {
		return "several"
	}
	return a
}

func digestOf(parts ...any) string {
	text, _ := json.Marshal(parts) // they hold only text and numbers
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// union is sorted, and shares nothing with its arguments.
func union[T catalog.ID | string](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func containsAll[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}
