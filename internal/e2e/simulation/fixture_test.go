//go:build linux

package simulation

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// settings is qis.yaml. Source x is the same database behind an export.
const settings = `
sources:
  s: {url: %[1]q, writable: true}
  x:
    url: %[1]q
    export:
      "*": {}
      doc: {columns: [id, title], rows: "shared = 1"}
queries:
  dearItems: {sql: "SELECT id, name, price FROM s.item WHERE price >= :least"}
  paidItems: {sql: "SELECT id, sold_at, weight FROM s.item WHERE stage = 'paid'"}
  firstKind: {sql: "SELECT id, lat, lon, status FROM s.item WHERE kind = 1"}
  takings: {sql: "SELECT place, count(*) AS count, sum(amount) AS amount FROM s.event GROUP BY place"}
  sharedTitles: {sql: "SELECT id, title FROM s.doc WHERE shared = 1"}
roles:
  clerk:
    tables:
      s.item: {write: [insert, update, delete]}
      s.owner: {}
      s.news: {}
      s.doc: {columns: [id, title], rows: "author = :sub", write: {update: [title], delete: true}}
  browser:
    tables:
      "s.*": {}
      s.doc: {columns: [id, title], rows: "shared = 1"}
  reader:
    tables:
      s.doc: {columns: [id, title], rows: "level <> 'private'"}
  auditor:
    queries: [sharedTitles]
`

// What the rules read follows from a document's id, so the model knows who may see it whatever becomes of the columns.
var (
	authors = []string{"ann", "bob", "cyd"}
	levels  = []string{"public", "private", "team", "private", "public"}
	stages  = []string{"new", "paid", "sent", "void"}
)

func authorOf(id int) string { return authors[id%len(authors)] }
func levelOf(id int) string  { return levels[id%len(levels)] }
func isShared(id int) bool   { return id%4 == 1 }

// owners is the least number of rows in a table, so every owner_id up to it has an owner and an org.
const owners = 20

func define(name string, of sqlType) *column {
	return &column{meaning: meaning{fact: name}, name: name, sqlType: of}
}

func defineEnum(name string, labels ...string) *column {
	c := define(name, enum)
	c.labels = labels
	c.enumType = name + "_type"
	return c
}

func keyed(name string, columns ...*column) *table {
	id := define("id", integer)
	id.options = "NOT NULL"
	return &table{name: name, content: name, columns: append([]*column{id}, columns...), key: []string{"id"}}
}

// firstSchema lists parents before their children.
func firstSchema() []*table {
	return []*table{
		keyed("owner", define("handle", varchar), define("tier", integer)),
		keyed("org", define("label", varchar)),
		keyed("item", define("owner_id", integer), define("name", varchar), define("price", integer),
			define("weight", decimal), define("lat", float), define("lon", float), define("status", varchar),
			define("kind", integer), defineEnum("stage", stages...), define("sold_at", timestamp),
			define("note", varchar), define("hits", integer), define("updated_at", timestamp)),
		{name: "event", content: "event", columns: []*column{
			define("ref", varchar), define("place", varchar), define("amount", integer), define("logged_at", timestamp),
		}},
		keyed("doc", define("author", varchar), define("shared", integer), define("title", varchar),
			define("secret", varchar), defineEnum("level", "public", "team", "private")),
		keyed("news", define("headline", varchar)),
		// No clerk may see these two. One has just the columns of news.
		keyed("draft", define("headline", varchar)),
		keyed("memo", define("headline", varchar), define("reviewer", varchar)),
	}
}

func (e *episode) createFirstSchema() {
	for _, t := range firstSchema() {
		s := &subject{name: t.name, accepted: t.name, holder: t}
		for _, c := range t.columns {
			s.fields = append(s.fields, &field{meaning: c.meaning, subject: s, name: c.name, sqlType: c.sqlType, names: []string{c.name}})
			if c.sqlType == enum {
				e.createEnum(c)
			}
		}
		e.subjects[s.name] = s
		if t.name == "item" {
			t.parent = e.subjects["owner"]
		}
		e.createTable(t)
		size := owners + e.rows.IntN(20)
		if slices.Contains([]string{"item", "event", "doc"}, t.name) {
			size = owners + e.rows.IntN(pick(e.rows, []int{10, 80, 280}))
		}
		e.queueRows("%s", e.insertion(s, size))
	}
	e.commit()
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func chance(random *rand.Rand, percent int) bool { return random.IntN(100) < percent }

// cell makes a value for a row, in the first schema's unit. It is null for a fact that clients never knew.
func (e *episode) cell(random *rand.Rand, t *table, fact string, id int) value {
	switch fact {
	case "id":
		return float64(id)
	case "ref":
		return fmt.Sprintf("ref-%d", id)
	case "author":
		return authorOf(id)
	case "level":
		return levelOf(id)
	case "shared":
		if isShared(id) {
			return 1.0
		}
		return 0.0
	case "headline":
		return fmt.Sprintf("%s-%d-%d", t.content, id, random.IntN(1000))
	case "title", "secret", "name", "handle", "label", "reviewer":
		return fmt.Sprintf("%s-%d-%d", fact, id, random.IntN(1000))
	case "updated_at":
		return e.clock
	}
	if chance(random, 8) {
		return nil
	}
	return e.measurement(random, fact)
}

func (e *episode) measurement(random *rand.Rand, fact string) value {
	switch fact {
	case "price", "amount", "hits":
		return float64(max(0, random.IntN(22000)-2000) * e.priceStep)
	case "weight":
		return float64(max(0, random.IntN(55000)-5000)) / 1000
	case "lat", "lon":
		return float64(random.IntN(160000)-80000) / 1000
	case "owner_id":
		return float64(1 + random.IntN(owners))
	case "kind", "tier":
		return float64(random.IntN(3))
	case "status":
		return pick(random, []string{"open", "held", "closed"})
	case "stage":
		return pick(random, e.stages)
	case "place":
		return pick(random, []string{"north", "south", "east", "west"})
	case "note":
		return pick(random, strings.Fields("fragile heavy urgent gift used"))
	case "sold_at", "logged_at":
		// In the daytime, when no clock changes for summer.
		return moment(time.Date(2024, 1, 1+random.IntN(365), 8+random.IntN(10), random.IntN(60), 0, 0, time.UTC).Unix())
	}
	return nil
}
