package access_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/testkit/catalogtest"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

const (
	buyers = "buyer#1(id#1*, name#2:String!, card#3:String, region#4:String)"
	sales  = "sale#2(id#1*, total#2:Decimal, buyer_id#3!>buyer.id)"
)

func shop(t *testing.T) *catalogtest.History {
	return catalogtest.New(t).Capture("shop", buyers, sales)
}

// grant gives the columns of a table, or with none all of them, in the rows that meet a rule, or with none all of them.
func grant(table, rows string, columns ...string) access.Grant {
	return access.Grant{Share: catalog.Share{Table: table, Rows: rows, Columns: columns}}
}

func role(name string, grants ...access.Grant) access.Role {
	return access.Role{Name: name, Tables: grants, Declared: true}
}

func heir(name string, parents ...string) access.Role {
	return access.Role{Name: name, Inherits: parents, Declared: true}
}

// policyOf is the policy of the last of some roles.
func policyOf(h *catalogtest.History, roles ...access.Role) *access.Policy {
	return access.New(h.Catalog, roles).Of(roles[len(roles)-1].Name)
}

// declare records the version at which the roles were written, as loading qis.yaml does.
func declare(h *catalogtest.History, roles ...access.Role) {
	h.Change(func(draft *versioning.Draft) error {
		access.New(draft.Catalog(), roles).RecordBaselines(draft)
		return nil
	})
}

func accept(h *catalogtest.History, element string) {
	h.Change(func(draft *versioning.Draft) error { return draft.Accept("shop", element) })
}

// wantVisible compares a role's part of the catalog with text such as "buyer(id, name) sale(id, ->buyer)".
func wantVisible(t *testing.T, policy *access.Policy, want string) {
	t.Helper()
	var tables []string
	for _, source := range policy.Catalog().Sources {
		for _, table := range source.Tables {
			var fields []string
			for _, column := range table.Columns {
				fields = append(fields, column.Name)
			}
			for _, relation := range table.Relations {
				fields = append(fields, "->"+relation.Name)
			}
			tables = append(tables, table.Published+"("+strings.Join(fields, ", ")+")")
		}
	}
	slices.Sort(tables)
	if got := strings.Join(tables, " "); got != want {
		t.Errorf("role %s sees %q, want %q", policy.Role.Name, got, want)
	}
}

func wantGrade(t *testing.T, policy *access.Policy, want repair.Grade, reason string) {
	t.Helper()
	grade, reasons := policy.Review().Grade()
	if grade != want || !strings.Contains(strings.Join(reasons, "\n"), reason) {
		t.Errorf("role %s is %v for %q, want %v for %q", policy.Role.Name, grade, reasons, want, reason)
	}
}

// lowerAsAdmin lowers by the whole schema, so that nothing but authorisation keeps a role from what it asks for.
func lowerAsAdmin(t *testing.T, h *catalogtest.History, text string) catalogtest.Request {
	t.Helper()
	return catalogtest.Lower(t, catalogtest.API(access.New(h.Catalog, nil).Of(access.Admin)), text, "")
}

func authorize(t *testing.T, h *catalogtest.History, policy *access.Policy, text string) *access.Authorized {
	t.Helper()
	request := lowerAsAdmin(t, h, text)
	return policy.Authorize(request.Root, request.Slots, 0)
}

// wantRead checks the rules that a request of one table is put under. want is "all rows", "denied", or their conditions.
func wantRead(t *testing.T, h *catalogtest.History, policy *access.Policy, text, want string) {
	t.Helper()
	root, _, _ := authorize(t, h, policy, text).Tree()
	got := "all rows"
	switch field := root.Fields[0]; {
	case field.Err == nil:
		if rules := rulesIn(h.Catalog, field.Nest.From); rules != "" {
			got = rules
		}
	case field.Err.Code == query.Forbidden:
		got = "denied"
	default:
		got = fmt.Sprint(field.Err)
	}
	if got != want {
		t.Errorf("role %s, %s: got %s, want %s", policy.Role.Name, text, got, want)
	}
}

func rulesIn(c *catalog.Catalog, tree query.Node) string {
	p := catalogtest.NewPrinter(c)
	p.NameSlots(tree)
	var rules []query.Expr
	query.Walk(tree, func(n query.Node) {
		if filter, ok := n.(*query.Filter); ok && filter.Rule {
			rules = append(rules, filter.Cond)
		}
	})
	// A rule reads a column into a slot of its own, also where the request reads it.
	return strings.ReplaceAll(catalogtest.List(rules, p.Expr), "#2", "")
}
