package access

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/federation/selection"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

// Anonymous is the name of every caller with no login.
const Anonymous = "anonymous"

// grantedFields finds the elements behind the fields of services that the role lists or inherits.
func (p *Policy) grantedFields(review *Review) map[catalog.ID]bool {
	granted := map[catalog.ID]bool{}
	for i, role := range p.lineage {
		for _, name := range role.Fields {
			uses, err := fieldsNamed(p.all.catalog, name)
			for _, use := range uses {
				granted[use.Column.ID] = true
			}
			if i == 0 { // a parent has reviewed its own
				p.reviewFields(review, name, uses, err)
			}
		}
	}
	return granted
}

func (p *Policy) reviewFields(review *Review, name string, uses []repair.Use, err error) {
	if err != nil {
		source := catalog.SplitName(name)[0]
		known := p.all.catalog.Source(source)
		review.Mistakes = append(review.Mistakes, Mistake{Place: p.Role.Place, Err: err, Source: source, Missing: known == nil || known.Service != nil && known.Service.Rejected})
		review.note(repair.Partial, "%v", err)
	}
	if isPattern(name) {
		return
	}
	for _, use := range uses {
		review.Uses = append(review.Uses, use)
		if binding := published.Of(p.all.catalog).Binding(use.Table.Published, use.Column.Current().Name); binding != nil && binding.Field == nil {
			review.note(repair.Partial, "field %s was removed from source %s", binding, use.Source.Name)
		}
	}
}

// fieldsNamed lists the fields that "source.Type.field" stands for. Each part may be a pattern.
func fieldsNamed(c *catalog.Catalog, name string) (uses []repair.Use, _ error) {
	parts := catalog.SplitName(name)
	if len(parts) == 2 && parts[1] == "*" {
		parts = append(parts, "*")
	}
	if len(parts) != 3 {
		return nil, fmt.Errorf("%q is not of the form source.Type.field", name)
	}
	fitsSource, fitsType, fitsField := globTest(parts[0]), nameTest(parts[1]), nameTest(parts[2])
	for _, source := range c.Services() {
		for _, table := range source.Tables {
			// To grant a write takes naming its type.
			if !fitsSource(source.Name) || !fitsType(table.Name.Name) || table.Published == catalog.MutationType && isPattern(parts[1]) {
				continue
			}
			for _, column := range table.Columns {
				if table.IsField(column) && fitsField(column.Name) && (!isPattern(name) || !hasMovedIn(c, source, table, column)) {
					uses = append(uses, repair.Use{Source: source, Table: table, Column: column, As: column.Current().Type, Role: repair.Output})
				}
			}
		}
	}
	if uses != nil || isPattern(parts[0]) {
		return uses, nil
	}
	switch source := c.Source(parts[0]); {
	case source != nil && source.Service == nil:
		return nil, fmt.Errorf("source %s is not a GraphQL service: list its tables under tables", source.Name)
	case source != nil && isPattern(parts[1]):
		return nil, nil
	case isPattern(parts[2]):
		_, _, err := versioning.Resolve(c, parts[0], parts[1])
		return nil, err
	}
	_, _, err := versioning.Resolve(c, parts[0], parts[1]+"."+parts[2])
	if err == nil {
		err = fmt.Errorf("%s is not a field that can be selected, in that letter case", name)
	}
	return nil, err
}

// nameTest is globTest for GraphQL's names, which letter case tells apart.
func nameTest(glob string) func(string) bool {
	if isPattern(glob) {
		return globTest(glob)
	}
	return func(name string) bool { return name == glob }
}

// hasMovedIn reports whether another service had a field before it came to this one, so that a pattern for this one does not grant it.
// What a service had at its first capture has not moved.
func hasMovedIn(c *catalog.Catalog, source *catalog.Source, table *catalog.Table, column *catalog.Column) bool {
	if column.Added == source.Tables[0].Added {
		return false
	}
	member := source.Service.MemberName(table.Name.Name, column.Name)
	for _, other := range c.Sources {
		for _, namesake := range other.Tables {
			if other.Service == nil || other == source {
				break
			}
			if namesake.Published == table.Published && slices.ContainsFunc(namesake.Columns, func(earlier *catalog.Column) bool {
				return earlier.Added < column.Added && other.Service.MemberName(namesake.Name.Name, earlier.Name) == member
			}) {
				return true
			}
		}
	}
	return false
}

// grants is the Grants of the role's part of the catalog.
func (p *Policy) grants() func(*catalog.Column) bool {
	if Curates(p.Role.Name) {
		return func(*catalog.Column) bool { return true }
	}
	if granted := p.resolved().fields; len(granted) > 0 {
		return func(column *catalog.Column) bool { return granted[column.ID] }
	}
	return nil
}

// MutatesServices reports whether the mutations that the role's part of the catalog has are for it to make. A curator only reads.
func (p *Policy) MutatesServices() bool { return p.Role.Name != Curator }

// restrictionsOf lists what the schemas of services ask of callers, each once.
func restrictionsOf(c *catalog.Catalog) (distinct []catalog.Restriction) {
	for _, source := range c.Services() {
		for _, r := range source.Service.Restrictions {
			r.Element = ""
			if !slices.ContainsFunc(distinct, r.Equal) {
				distinct = append(distinct, r)
			}
		}
	}
	return distinct
}

// What a caller may lack for a restriction.
const (
	met     = '.'
	noLogin = 'l'
	noScope = 's'
)

// appendUnmet appends a byte for each restriction.
func (p *Policy) appendUnmet(dst []byte, caller *Caller) []byte {
	var scopes []string
	if len(p.all.restrictions()) > 0 {
		scopes = scopesOf(caller)
	}
	hasAll := func(needed []string) bool {
		return !slices.ContainsFunc(needed, func(scope string) bool { return !slices.Contains(scopes, scope) })
	}
	for _, r := range p.all.restrictions() {
		switch {
		case p.Role.Name == Admin:
			dst = append(dst, met)
		case caller.Name == Anonymous || caller.Name == "" || p.Role.Name == Guest:
			dst = append(dst, noLogin)
		case r.AdminsOnly || r.Scopes != nil && !slices.ContainsFunc(r.Scopes, hasAll):
			dst = append(dst, noScope)
		default:
			dst = append(dst, met)
		}
	}
	return dst
}

// scopesOf reads the claims in which OAuth providers give scopes, as a list or with spaces between them.
func scopesOf(caller *Caller) (scopes []string) {
	for _, name := range []string{"scope", "scp"} {
		items, isList := caller.Claims[name].([]any)
		if !isList {
			items = []any{caller.Claims[name]}
		}
		for _, item := range items {
			text, _ := item.(string)
			scopes = append(scopes, strings.Fields(text)...)
		}
	}
	return scopes
}

// AuthorizeServices gives an Err to each field of services that needs more than the role has, whatever schema it was lowered by.
func (p *Policy) AuthorizeServices(operation *selection.Operation) {
	own, whole := published.Of(p.Catalog()), published.Of(p.all.catalog)
	operation.Walk(func(field *selection.Field) bool {
		var denied *query.Error
		switch binding := field.Binding; {
		case field.Kind == selection.Lookup && field.Link.Via != "":
			denied = p.unmet(whole.Binding(catalog.QueryType, field.Link.Via))
		case binding == nil:
		case own.Binding(binding.Type, binding.Definition.Name) == nil, binding.Type == catalog.MutationType && !p.MutatesServices():
			denied = query.Errorf(query.Forbidden, "the field is not granted to your role")
		default:
			denied = p.unmet(binding)
		}
		if denied != nil {
			field.Err = denied
		}
		return true
	})
}

// unmet is the error for the first restriction of a field that the policy's callers do not meet, or nil.
func (p *Policy) unmet(binding *published.Binding) *query.Error {
	if binding == nil || p.Role.Name == Admin {
		return nil
	}
	for _, r := range binding.Restrictions {
		r.Element = ""
		state := byte(noLogin) // a policy that is for no callers in particular has none
		if at := len(p.resolved().claims) + slices.IndexFunc(p.all.restrictions(), r.Equal); at < len(p.lacking) {
			state = p.lacking[at]
		}
		switch {
		case state == met:
		case state == noLogin:
			return &query.Error{Code: query.Unauthenticated, Element: binding.String(), Message: "field " + binding.String() + " needs a login"}
		case r.AdminsOnly:
			return &query.Error{Code: query.Forbidden, Element: binding.String(), Message: "field " + binding.String() + " is under a policy, and so only for admins"}
		default:
			return &query.Error{Code: query.Forbidden, Element: binding.String(), Message: "field " + binding.String() + " needs a scope that your login lacks"}
		}
	}
	return nil
}

// appendRestrictions extends a key by the elements whose restrictions a caller does not meet.
func (p *Policy) appendRestrictions(key []byte, caller *Caller) []byte {
	unmet := p.appendUnmet(nil, caller)
	if unmet == nil {
		return key
	}
	for _, source := range p.all.catalog.Services() {
		for _, r := range source.Service.Restrictions {
			element := r.Element
			if r.Element = ""; unmet[slices.IndexFunc(p.all.restrictions(), r.Equal)] != met {
				key = append(append(key, ' '), element...)
			}
		}
	}
	return key
}
