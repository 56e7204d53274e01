package access_test

import (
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

const wholeShop = "buyer(id, name, card, region, ->sales) sale(id, total, buyer_id, ->buyer)"

func TestGrantsCutTheCatalog(t *testing.T) {
	h := shop(t)
	for want, grants := range map[string][]access.Grant{
		"":                          nil,
		wholeShop:                   {grant("shop.*", "")},
		"sale(id, total, buyer_id)": {grant("SHOP.Sale", "")},
		"buyer(id, name, ->sales) sale(id, total, buyer_id, ->buyer)": {grant("*.*", ""), grant("shop.buyer", "", "id", "name")},
		// A relation would give away the column that it joins on.
		"buyer(name) sale(id, total, buyer_id)": {grant("shop.*", ""), grant("shop.b*", "", "name")},
	} {
		wantVisible(t, policyOf(h, role("clerk", grants...)), want)
	}
	builtIn := access.New(h.Catalog, nil)
	wantVisible(t, builtIn.Of(access.Admin), wholeShop)
	wantVisible(t, builtIn.Of(access.Curator), wholeShop)
	wantVisible(t, builtIn.Of(access.Guest), "")
}

func TestWhatIsNotGrantedIsDeniedInAnyPosition(t *testing.T) {
	h := shop(t)
	clerk := policyOf(h, role("clerk", grant("shop.buyer", "", "id", "name")))
	wantRead(t, h, clerk, `{ buyer { name } }`, "all rows")
	for _, text := range []string{
		`{ sale { id } }`,
		`{ sale_aggregate { aggregate { count } } }`,
		`{ buyer { card } }`,
		`{ buyer(where: {card: {_like: "4%"}}) { id } }`,
		`{ buyer(order_by: {card: asc}) { id } }`,
		`{ buyer(where: {sales: {total: {_gt: 1}}}) { id } }`,
	} {
		wantRead(t, h, clerk, text, "denied")
	}
}

func TestInheritance(t *testing.T) {
	h := shop(t)
	parents := []access.Role{
		role("north", grant("shop.buyer", "region = 'N'", "id", "name")),
		role("south", grant("shop.buyer", "region = 'S'", "id", "name")),
		role("north_cards", grant("shop.buyer", "region = 'N'", "id", "card")),
		role("all", grant("shop.buyer", "")),
	}
	of := func(child access.Role) *access.Policy { return policyOf(h, append(slices.Clip(parents), child)...) }
	const ids = `{ buyer { id } }`

	wantRead(t, h, of(heir("same_columns", "north", "south")), ids, "((buyer.region = 'N') OR (buyer.region = 'S'))")
	wantRead(t, h, of(heir("covered", "north", "all")), ids, "all rows")

	sameRows := of(heir("same_rows", "north", "north_cards"))
	wantVisible(t, sameRows, "buyer(id, name, card)")
	wantRead(t, h, sameRows, ids, "(buyer.region = 'N')")

	// The sum of these two would show the cards of the south, which neither does.
	ambiguous := of(heir("ambiguous", "south", "north_cards"))
	wantRead(t, h, ambiguous, ids, "denied")
	wantGrade(t, ambiguous, repair.Broken, "differ in both columns and rows")

	own := role("own", grant("shop.buyer", "id = 1", "id"))
	own.Inherits = []string{"all"}
	wantVisible(t, of(own), "buyer(id)")
	wantRead(t, h, of(own), ids, "(buyer.id = 1)")

	wantGrade(t, of(heir("loop", "all", "loop")), repair.Broken, "inherits from itself")
	wantVisible(t, of(heir("loop", "all", "loop")), "")
}

func TestCheckFindsMistakesInARole(t *testing.T) {
	deletesColumns := grant("shop.sale", "")
	deletesColumns.Write = map[query.WriteKind][]string{query.Delete: {"id"}}
	for want, r := range map[string]access.Role{
		"its name must be":        role("two words"),
		"it is built in":          role(access.Admin, grant("shop.sale", "")),
		"cannot inherit from":     heir("a", access.Curator),
		"no such role":            heir("a", "nobody"),
		"cycle: a -> b -> a":      heir("a", "b"),
		"names shop.sale twice":   role("a", grant("shop.sale", ""), grant("shop.sale", "id = 1")),
		"delete takes whole rows": role("a", deletesColumns),
	} {
		if err := r.Check([]access.Role{r, heir("b", "a")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMistakenGrantsGiveNothing(t *testing.T) {
	h := shop(t)
	for _, c := range []struct {
		grant   access.Grant
		missing bool
	}{
		{grant("shop.byer", ""), true},
		{grant("crm.*", ""), true},
		{grant("shop.buyer", "", "colour"), false},
		{grant("shop.buyer", "colour = 1"), false},
		{grant("shop.*", "colour = 1"), false},
	} {
		policy := policyOf(h, role("clerk", c.grant))
		mistakes := policy.Review().Mistakes
		if len(mistakes) != 1 {
			t.Fatalf("%+v: got the mistakes %+v", c.grant.Share, mistakes)
		}
		if c.missing && !mistakes[0].Missing {
			t.Errorf("%+v: the table is not marked as missing", c.grant.Share)
		}
		wantRead(t, h, policy, `{ buyer { id } }`, "denied")
	}
}

func TestAnExportBindsAdminsToo(t *testing.T) {
	h := shop(t)
	whole := *h
	h.Change(func(draft *versioning.Draft) error {
		access.SetExport(draft, "shop", []catalog.Share{{Table: "buyer", Columns: []string{"id", "name"}, Rows: "region = 'N'"}})
		access.Withhold(draft)
		return nil
	})
	admin := access.New(h.Catalog, nil).Of(access.Admin)
	wantVisible(t, admin, "buyer(id, name)")
	wantRead(t, &whole, admin, `{ buyer { id } }`, "(buyer.region = 'N')")
	wantRead(t, &whole, admin, `{ buyer { card } }`, "denied")
	wantRead(t, &whole, admin, `{ sale { id } }`, "denied")

	clerk := policyOf(h, role("clerk", grant("shop.buyer", "id > 5")))
	wantRead(t, h, clerk, `{ buyer { id } }`, "(buyer.id > 5), (buyer.region = 'N')")
	wantRead(t, h, policyOf(h, role("prying", grant("shop.buyer", "card LIKE '4%'"))), `{ buyer { id } }`, "denied")
}

func TestReadsAllRows(t *testing.T) {
	h := shop(t)
	buyer, _ := h.Find("shop", "buyer")
	for _, c := range []struct {
		grant access.Grant
		want  bool
	}{{grant("shop.buyer", "", "id"), true}, {grant("shop.buyer", "id > 5"), false}, {grant("shop.sale", ""), false}} {
		if got := policyOf(h, role("clerk", c.grant)).ReadsAllRows(buyer.ID); got != c.want {
			t.Errorf("%+v: got %v", c.grant.Share, got)
		}
	}
	if policyOf(h, role("clerk", grant("*.*", ""))).ReadsAllRows(h.Catalog.LastID + 1) {
		t.Error("a table that does not exist is read whole")
	}
}

func TestWritesNeedTheirOwnGrant(t *testing.T) {
	h := shop(t)
	editor := grant("shop.buyer", "region = 'N'")
	editor.Write = map[query.WriteKind][]string{query.Update: {"name"}}
	editor.WriteRows = "id > 5"
	policy := policyOf(h, role("editor", editor, grant("shop.sale", "")))
	try := func(field string) (*access.Write, *query.Error) {
		request := lowerAsAdmin(t, h, "mutation { "+field+" { affected_rows } }")
		return policy.AuthorizeMutation(&request.Writes[0].Mutation, nil, request.Slots, 0)
	}

	write, err := try(`update_buyer(where: {id: {_eq: 1}}, _set: {name: "Ann"})`)
	if err != nil {
		t.Fatal(err)
	}
	root, _, _ := write.Tree()
	if got := rulesIn(h.Catalog, root.Fields[0].Nest.From); got != "(buyer.id > 5), (buyer.region = 'N')" {
		t.Errorf("the write is under %s", got)
	}
	for _, field := range []string{
		`update_buyer(where: {id: {_eq: 1}}, _set: {region: "N"})`,
		`delete_buyer(where: {id: {_eq: 1}})`,
		`insert_sale(objects: {id: 1})`,
	} {
		if _, err := try(field); err == nil || err.Code != query.Forbidden {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestRulesCoverEveryScan(t *testing.T) {
	h := shop(t)
	policy := policyOf(h, role("clerk",
		grant("shop.buyer", "region = :region", "id", "name"),
		grant("shop.sale", "buyer_id IN (SELECT id FROM shop.buyer WHERE card IS NOT NULL)")))
	var cases catalogtest.Cases
	for _, c := range [][2]string{
		{"a rule may read a hidden column, and its claim is an argument", `{ buyer(limit: 1) { name } }`},
		{"a rule's own subquery is under no rule of the role", `{ sale_aggregate { aggregate { count } } }`},
		{"a relation", `{ sale { buyer { name } } }`},
		{"a condition through a relation", `{ sale(where: {buyer: {name: {_eq: "Ann"}}}) { id } }`},
		{"one denied field spares the others", `{ a: buyer { card } b: buyer { id } }`},
	} {
		root, _, _ := authorize(t, h, policy, c[1]).Tree()
		cases.Add(c[0], c[1], catalogtest.NewPrinter(h.Catalog).Object(root))
	}
	catalogtest.Golden(t, "rules", cases.String())
}
