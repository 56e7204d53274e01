package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// A GraphQL service's types are the tables of its source, and their members are its columns, so that they have
// ids, deltas and curation as any others do. They hold no rows: nothing but package federation reads them.

// Dialect says how a service's SDL is to be read.
type Dialect string

// The dialects.
const (
	Subgraph   Dialect = "subgraph"   // of Apollo Federation, version 1 or 2
	Plain      Dialect = "plain"      // read by introspection
	Supergraph Dialect = "supergraph" // subgraphs that another tool has composed
)

// ServiceSchema is what one capture found of a GraphQL service.
type ServiceSchema struct {
	Dialect Dialect `json:"dialect"`
	SDL     string  `json:"sdl"`
}

// Service is the state of a source that is a GraphQL service. It is immutable.
type Service struct {
	Latest ServiceSchema `json:"latest"`
	// Rejected says that Latest does not compose. Earlier, which may be empty, is then the last schema that did.
	// Narrowed says that it is served without what Latest has dropped.
	Rejected bool          `json:"rejected,omitempty"`
	Earlier  ServiceSchema `json:"earlier,omitzero"`
	Narrowed bool          `json:"narrowed,omitempty"`
	// Prefix goes before the names of its types and root fields. Names has the exceptions, by "Type" or "Query.field".
	Prefix string            `json:"prefix,omitempty"`
	Names  map[string]string `json:"names,omitempty"`
	// Problems say why Latest is rejected, or which of its fields no plan can reach.
	Problems []string `json:"problems,omitempty"`
	// Unreachable holds those fields, as "Type.field" in the API's names. One is true if no path at all leads to it.
	Unreachable  map[string]bool `json:"unreachable,omitempty"`
	Restrictions []Restriction   `json:"restrictions,omitempty"`
	// Composed is a digest of all that went into the last composition.
	Composed string `json:"composed,omitempty"`
}

// InUse is the schema that is served.
func (s *Service) InUse() ServiceSchema {
	if s.Rejected {
		return s.Earlier
	}
	return s.Latest
}

// The names that root types have in the catalog, whatever a service calls them.
const (
	QueryType        = "Query"
	MutationType     = "Mutation"
	SubscriptionType = "Subscription"
)

// IsRootType reports whether a name is one of the three above.
func IsRootType(name string) bool {
	return name == QueryType || name == MutationType || name == SubscriptionType
}

// TypeName is the API's name for one of the service's types.
func (s *Service) TypeName(own string) string {
	if IsRootType(own) {
		return own
	}
	return cmp.Or(s.Names[own], s.Prefix+own)
}

// MemberName is the API's name for a field, or for an argument that is written as ArgumentMember does.
func (s *Service) MemberName(typeName, own string) string {
	if !IsRootType(typeName) {
		return own
	}
	field, _, _ := strings.Cut(own, "(")
	return cmp.Or(s.Names[typeName+"."+field], s.Prefix+field) + own[len(field):]
}

// ArgumentMember is the name of the column that stands for an argument.
func ArgumentMember(field, argument string) string { return field + "(" + argument + ":)" }

// These start the names of the columns that stand for a union's members and for the interfaces of a type.
const (
	UnionMember = "includes "
	Implemented = "implements "
)

// IsField reports whether a column of a service's type is a field that can be selected.
func (t *Table) IsField(column *Column) bool {
	return (t.Def.Kind == "OBJECT" || t.Def.Kind == "INTERFACE") && !strings.ContainsAny(column.Name, "( ")
}

// Shape is a GraphQL type without its nullability. A field is retyped only when its shape changes.
func Shape(graphQLType string) string { return strings.ReplaceAll(graphQLType, "!", "") }

// Restriction is what a service's schema asks of those who read one of its types or fields.
type Restriction struct {
	// Element is "Type" or "Type.field", in the API's names.
	Element string `json:"element"`
	// Scopes holds alternatives, each with the scopes that are all needed. With none, a login is enough.
	Scopes [][]string `json:"scopes,omitempty"`
	// AdminsOnly stands for a policy, which qis cannot evaluate.
	AdminsOnly bool `json:"adminsOnly,omitempty"`
	// Lifted marks one that the schema no longer has. It holds until an admin accepts that.
	Lifted bool `json:"lifted,omitempty"`
}

// Equal leaves Lifted aside.
func (r Restriction) Equal(other Restriction) bool {
	return r.Element == other.Element && r.AdminsOnly == other.AdminsOnly && slices.EqualFunc(r.Scopes, other.Scopes, slices.Equal)
}

// ServiceLink joins the rows of the table that holds it to objects of a service.
type ServiceLink struct {
	// Name is the field on the table, and Reverse the one on Type. Either may be empty. Reverse is a list unless OneRow is set.
	Name    string `json:"name,omitempty"`
	Reverse string `json:"reverse,omitempty"`
	OneRow  bool   `json:"oneRow,omitempty"`
	Columns []ID   `json:"columns"`
	// Source is the service. Type, Fields and Via are in the API's names.
	Source string   `json:"source"`
	Type   string   `json:"type"`
	Fields []string `json:"fields"`
	// Via is the root field whose Arguments take the key, or a list of keys. Without it, Name needs Fields to be an entity's key.
	Via       string   `json:"via,omitempty"`
	Arguments []string `json:"arguments,omitempty"`
}

// Services lists the sources that are GraphQL services and are being served.
func (c *Catalog) Services() (services []*Source) {
	for _, source := range c.Sources {
		if source.Service != nil && !source.Detached {
			services = append(services, source)
		}
	}
	return services
}

// Derived is a value that is worked out from a complete catalog, once. Package federation keeps its API here.
func (c *Catalog) Derived(derive func() any) any {
	c.deriveOnce.Do(func() { c.derived = derive() })
	return c.derived
}
