package access

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"qis/catalog"
	"qis/query"
)

// Guest is the built-in role of whoever holds a link to something shared. It reads no table.
const Guest = "guest"

// BuiltIn reports whether qis itself defines a role.
func BuiltIn(name string) bool { return Curates(name) || name == Guest }

// Curates reports whether a role reads all that is exported, and is told what sources say when they fail.
func Curates(name string) bool { return name == Admin || name == Curator }

// Role is what qis.yaml or an admin says that some callers may do. Its JSON is a stored format.
type Role struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Inherits    []string `json:"inherits,omitempty"`
	// Tables holds views too, under their bare names.
	Tables  []Grant  `json:"tables,omitempty"`
	Queries []string `json:"queries,omitempty"`
	// Routines are written as tables are. A pattern grants only those that return a table's rows.
	Routines []string `json:"routines,omitempty"`
	// Fields are those of GraphQL services, each written "source.Type.field", in which * stands for any characters.
	Fields []string `json:"fields,omitempty"`
	// Operations are the names or ids of the only persisted operations that it may call. With none, it may call all that fit its schema.
	Operations []string `json:"operations,omitempty"`
	// PersistedOnly, if set, outranks the gateway's setting.
	PersistedOnly *bool `json:"persistedOnly,omitempty"`
	// Features add to those that it inherits.
	Features []Feature `json:"features,omitempty"`
	// Guarded holds, for each pattern beside a restricted table, the catalog version after which it grants no new table.
	// The catalog keeps those of a declared role.
	Guarded map[string]int `json:"guarded,omitempty"`
	// Declared marks a role from qis.yaml. Place, such as "qis.yaml:12", goes before error messages.
	Declared bool   `json:"-"`
	Place    string `json:"-"`
}

// Grant is a role's right to some tables.
type Grant struct {
	catalog.Share
	// Write lists the columns that each operation may set. An empty list stands for all that the role reads.
	Write map[query.WriteKind][]string `json:"write,omitempty"`
	// WriteRows is a condition that written rows must meet, beside Rows. WriteBaseline is as Baseline is for Rows.
	WriteRows     string `json:"writeRows,omitempty"`
	WriteBaseline int    `json:"writeBaseline,omitempty"`
	// Set has the SQL of the value that inserts and updates give each of some columns. It may read claims.
	Set   map[string]string `json:"set,omitempty"`
	Place string            `json:"-"`
}

// Check finds what is wrong with a role, whatever the catalog. all is every role, this one among them.
func (r *Role) Check(all []Role) error {
	var errs []error
	fail := func(format string, args ...any) { errs = append(errs, fmt.Errorf(format, args...)) }
	switch {
	case !legalName(r.Name):
		fail("its name must be 1 to 100 letters, digits, and _ - . or :")
	case BuiltIn(r.Name) && (!r.Declared || len(r.Inherits)+len(r.Tables)+len(r.Queries)+len(r.Routines)+len(r.Fields)+len(r.Operations)+len(r.Features) > 0):
		fail("it is built in, and only its persisted_only can be set, in qis.yaml")
	}
	for _, parent := range r.Inherits {
		if BuiltIn(parent) {
			fail("it cannot inherit from %s, which is built in: grant it tables, such as \"*.*\"", parent)
		} else if find(all, parent) == nil {
			fail("it inherits from %s, and there is no such role", parent)
		}
	}
	if cycle := r.cycle(all, nil); cycle != nil {
		fail("roles inherit in a cycle: %s", strings.Join(cycle, " -> "))
	}
	for i, grant := range r.Tables {
		if slices.ContainsFunc(r.Tables[:i], func(g Grant) bool { return g.Table == grant.Table }) {
			fail("it names %s twice", grant.Table)
		}
		if len(grant.Write[query.Delete]) > 0 {
			fail("%s: delete takes whole rows, and so no columns", grant.Table)
		}
		_, inserts := grant.Write[query.Insert]
		_, updates := grant.Write[query.Update]
		if len(grant.Set) > 0 && !inserts && !updates {
			fail("%s: columns to set are given, but neither insert nor update", grant.Table)
		}
		if grant.WriteRows != "" && len(grant.Write) == 0 {
			fail("%s: the rows to write are given, but none of insert, update and delete", grant.Table)
		}
	}
	return errors.Join(errs...)
}

func legalName(name string) bool {
	const longest = 100
	return name != "" && len(name) <= longest && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:", r)
	})
}

// cycle is a line of inheritance from the role back to itself, or nil. line is the way so far.
func (r *Role) cycle(all []Role, line []string) []string {
	if i := slices.Index(line, r.Name); i == 0 {
		return append(line, r.Name)
	} else if i > 0 {
		return nil // a cycle among others, whose own checks report it
	}
	for _, name := range r.Inherits {
		if parent := find(all, name); parent != nil {
			if cycle := parent.cycle(all, append(slices.Clip(line), r.Name)); cycle != nil {
				return cycle
			}
		}
	}
	return nil
}

func find(roles []Role, name string) *Role {
	if i := slices.IndexFunc(roles, func(r Role) bool { return r.Name == name }); i >= 0 {
		return &roles[i]
	}
	return nil
}

// lineage lists a role and then all that it inherits from, once each.
func lineage(all []Role, name string, into []*Role) []*Role {
	role := find(all, name)
	if role == nil || slices.Contains(into, role) {
		return into
	}
	into = append(into, role)
	for _, parent := range role.Inherits {
		into = lineage(all, parent, into)
	}
	return into
}
