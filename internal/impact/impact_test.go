package impact_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/impact"
	"qis/internal/testkit/catalogtest"
	"qis/versioning"
	"qis/versioning/repair"
)

const (
	book         = "book#1(id#1*, title#2:String, year#3, price#4)"
	bookRenamed  = "book#1(id#1*, name#2:String, year#3, price#4)"
	bookNoTitle  = "book#1(id#1*, year#3, price#4)"
	bookNoYear   = "book#1(id#1*, title#2:String, price#4)"
	bookNoPrices = "book#1(id#1*, title#2:String, year#3)"
)

// shop has a stored query that shows book.title and filters on book.year, and an operation that only shows the title.
func shop(t *testing.T) *catalogtest.History {
	h := catalogtest.New(t).Capture("shop", book)
	return h.Change(func(draft *versioning.Draft) error {
		if err := draft.PutOperation(catalog.Operation{ID: "1", Name: "Titles", Text: "query Titles { book { title } }"}); err != nil {
			return err
		}
		return draft.PutQuery(catalog.Query{Name: "recent", SQL: "SELECT id, title FROM shop.book WHERE year > 2000", Author: "ann", Baseline: 1})
	})
}

func inventory(c *catalog.Catalog) impact.Inventory {
	roles := []access.Role{{Name: "reader", Queries: []string{"recent"}, Operations: []string{}}}
	return impact.NewInventory(catalogtest.Static(), c, roles, impact.Saved{
		Continual: []impact.Continual{{Name: "nightly", Reading: impact.Reading{Stored: "recent"}}},
		Boards:    []impact.Board{{ID: "wall", Queries: map[string]string{"nightly": ""}}},
	})
}

func grades(c *catalog.Catalog) string {
	var lines []string
	for _, d := range inventory(c).Dependents() {
		lines = append(lines, fmt.Sprint(d.Name, " ", d.Grade))
	}
	return strings.Join(lines, ", ")
}

func expect(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("\n got: %v\nwant: %v", got, want)
	}
}

func TestAChangeReachesWhatReadsThroughOthers(t *testing.T) {
	for table, want := range map[string]string{
		bookNoPrices: "recent OK, Titles OK, reader OK, nightly OK, wall OK",
		bookRenamed:  "recent REPAIRED, Titles REPAIRED, reader OK, nightly REPAIRED, wall OK",
		bookNoTitle:  "recent PARTIAL, Titles PARTIAL, reader PARTIAL, nightly PARTIAL, wall PARTIAL",
		bookNoYear:   "recent BROKEN, Titles OK, reader BROKEN, nightly BROKEN, wall BROKEN",
	} {
		expect(t, grades(shop(t).Capture("shop", table).Catalog), want)
	}
}

func TestUsesSayHowAColumnIsRead(t *testing.T) {
	h := shop(t)
	_, year := h.Find("shop", "book.year")
	var got []string
	for _, use := range impact.UsesOf(inventory(h.Catalog).Dependents(), year.ID) {
		got = append(got, use.Name)
		expect(t, use.Role, repair.Filter)
	}
	expect(t, got, "[recent reader nightly wall]")
}

func TestAlertsTellOfGradesThatChange(t *testing.T) {
	h := shop(t)
	before := inventory(h.Catalog)
	after := inventory(h.Capture("shop", bookNoYear).Catalog)
	var got []string
	for _, alert := range impact.StatusAlerts(before, after, false) {
		told, _, _ := strings.Cut(alert.Message, ":")
		got = append(got, told)
	}
	expect(t, strings.Join(got, "\n"), `Query recent was OK and is now BROKEN
Role reader was OK and is now BROKEN
Continual query nightly was OK and is now BROKEN
Board wall was OK and is now BROKEN`)
	expect(t, len(impact.StatusAlerts(after, after, false)), 0)

	var recipients []string
	for _, alert := range impact.DeltaAlerts(h.Deltas, after.Queries) {
		recipients = append(recipients, alert.Recipient)
	}
	expect(t, fmt.Sprintf("%q", recipients), `["" "ann"]`)
}

func TestBreakageListsWhatClientsWouldLose(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT id, title, price FROM shop.book":              "[]",
		"SELECT id FROM shop.book":                            "[recent would lose column title]",
		"SELECT id, year AS title FROM shop.book":             "[recent would give column title as Int, not String]",
		"SELECT id, title FROM shop.book WHERE year > :since": "[recent would require parameter :since continual query nightly would be broken board wall would be broken]",
	} {
		h := shop(t)
		before := inventory(h.Catalog)
		h.Change(func(draft *versioning.Draft) error {
			return draft.PutQuery(catalog.Query{Name: "recent", SQL: sql, Baseline: 2})
		})
		expect(t, impact.Breakage(before, inventory(h.Catalog)), want)
	}
}

func TestOnlyWhatNothingUsesIsUnneeded(t *testing.T) {
	h := shop(t).Capture("shop", "book#1(id#1*, year#3)")
	var removed []repair.Use
	for _, name := range []string{"book.title", "book.price"} {
		table, column := h.Find("shop", name)
		removed = append(removed, repair.Use{Source: h.Catalog.Source("shop"), Table: table, Column: column})
	}
	unneeded := inventory(h.Catalog).Unneeded(slices.Clone(removed), func(batch []repair.Use) impact.Inventory {
		next := *h
		return inventory(next.Change(func(draft *versioning.Draft) error {
			draft.Expire(batch)
			return nil
		}).Catalog)
	})
	if !slices.Equal(unneeded, removed[1:]) {
		t.Errorf("got %v, want book.price alone", unneeded)
	}
}

func TestAReadingThatDoesNotFitSaysWhy(t *testing.T) {
	api := inventory(shop(t).Catalog).Schema()
	for want, reading := range map[string]impact.Reading{
		`no stored query or persisted operation named "gone" can be run`:    {Stored: "gone"},
		`there is no parameter "limt": the parameters are limit, offset`:    {Stored: "recent", Variables: []byte(`{"limt": 1}`)},
		"variables must be an object, with a value for each variable":       {Stored: "recent", Variables: []byte(`[1]`)},
		"the document must hold one query, and no mutation or subscription": {GraphQL: "mutation { refresh }"},
		"<nil>": {Stored: "Titles"},
	} {
		_, err := reading.Bind(api)
		expect(t, err, want)
	}
}
