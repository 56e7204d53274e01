package curation

import (
	"fmt"
	"slices"
	"testing"

	"qis/internal/e2e/harness"
)

func TestSuggestedLinks(t *testing.T) {
	harness.EachEngine(t, `
		CREATE TABLE customers (id integer PRIMARY KEY);
		CREATE TABLE gene (symbol text PRIMARY KEY);
		CREATE TABLE shop (id integer PRIMARY KEY);
		CREATE TABLE visit (shop_id integer REFERENCES shop (id));
		INSERT INTO customers VALUES (1), (2), (3), (4), (5);
		INSERT INTO gene VALUES ('A'), ('B'), ('C'), ('D'), ('E');
		INSERT INTO shop VALUES (1); INSERT INTO visit VALUES (1)`, func(t *testing.T, db harness.Database) {
		sales := harness.NewSQLite(t, `
			CREATE TABLE sale (id integer PRIMARY KEY, billingCustomerId integer, customer text, shop_id integer, marker text, quantity integer);
			INSERT INTO sale VALUES (1, 1, '1', 70, 'A', 1), (2, 1, '2', 80, 'B', 2), (3, 2, NULL, 1, 'C', 3), (4, 9, '2', 1, 'D', 4), (5, NULL, '2', 1, 'E', 5)`)
		c := harness.Serve(t, db.Connect("a"), sales.Connect("b"))
		suggestions := must(c.SuggestLinks(harness.AsOwner(t), "", 100))
		var got []string
		for _, link := range suggestions.Links {
			got = append(got, fmt.Sprintf("%s %s %d/%d named=%t cast=%t", link.From, link.To, link.Found, link.Sampled, link.Named, link.Cast))
		}
		want := []string{
			"b.sale.customer a.customers.id 2/2 named=true cast=true",
			"b.sale.marker a.gene.symbol 5/5 named=false cast=false",
			"b.sale.billingCustomerId a.customers.id 2/3 named=true cast=false",
		}
		if !slices.Equal(got, want) || !suggestions.Complete {
			t.Errorf("got %q, complete %t", got, suggestions.Complete)
		}
		if must(c.SuggestLinks(harness.AsOwner(t), "b", 1)).Complete {
			t.Error("one try was said to be complete")
		}
	})
}
