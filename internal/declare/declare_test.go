package declare_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/internal/testkit/catalogtest"
	"qis/versioning"
)

const book = "book(id*, title:String, year)"

func declaration(sources ...string) *declare.Declaration {
	d := &declare.Declaration{Static: catalogtest.Static(), Log: slog.New(slog.DiscardHandler)}
	for _, name := range sources {
		d.Sources = append(d.Sources, declare.Source{Name: name})
	}
	return d
}

func stored(sql string) declare.Query {
	return declare.Query{Query: catalog.Query{Name: "q", SQL: sql}, Place: "qis.yaml:7"}
}

func view(name, sql string) declare.View {
	return declare.View{View: catalog.View{Name: name, SQL: sql}, Place: "qis.yaml:7"}
}

func TestAMistakeNamesItsPlace(t *testing.T) {
	for want, edit := range map[string]func(*declare.Declaration){
		"qis.yaml:7: query q: ": func(d *declare.Declaration) {
			d.Queries = []declare.Query{stored("SELECT titel FROM shop.book")}
		},
		"qis.yaml:7: view b: views form a cycle: a -> b -> a": func(d *declare.Declaration) {
			d.Views = []declare.View{view("a", "SELECT * FROM b"), view("b", "SELECT * FROM a")}
		},
		"qis.yaml:7: role r: ": func(d *declare.Declaration) {
			d.Roles = []access.Role{{Name: "r", Declared: true, Place: "qis.yaml:7", Tables: []access.Grant{{Share: catalog.Share{Table: "shop.bok"}}}}}
		},
		`ops.graphql:1: operation O: Cannot query field "titel"`: func(d *declare.Declaration) {
			d.Operations = []persisted.Operation{{Operation: catalog.Operation{ID: "1", Name: "O", Text: "query O { book { titel } }"}, Place: "ops.graphql:1"}}
		},
	} {
		d := declaration("shop")
		edit(d)
		err := d.Apply(versioning.Next(catalogtest.New(t).Capture("shop", book).Catalog, time.Now()))
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s…", err, want)
		}
	}
}

func TestDriftIsNoMistake(t *testing.T) {
	d := declaration("shop")
	d.Queries = []declare.Query{stored("SELECT title FROM shop.book WHERE year > 2000")}
	d.Views = []declare.View{view("titles", "SELECT id, title FROM shop.book")}
	h := catalogtest.New(t).Capture("shop", book).Change(d.Apply)
	baseline := h.Catalog.Query("q").Baseline

	h.Capture("shop", "book(id*)").Change(d.Apply)
	if got := h.Catalog.Query("q").Baseline; got != baseline {
		t.Errorf("the baseline went from %d to %d", baseline, got)
	}
	if status := h.Catalog.View("titles").Column("title").Status; status != catalog.Removed {
		t.Errorf("the view's title is %v, and not removed", status)
	}
}

func TestAQueryWaitsForItsSource(t *testing.T) {
	d := declaration("shop", "late")
	d.Queries = []declare.Query{stored("SELECT id FROM late.sale")}
	h := catalogtest.New(t).Capture("shop", book).Change(d.Apply)
	if baseline := h.Catalog.Query("q").Baseline; baseline != 0 {
		t.Errorf("it was bound in version %d, with no source", baseline)
	}
	h.Capture("late", "sale(id*)").Change(d.Refit)
	if baseline := h.Catalog.Query("q").Baseline; baseline != h.Catalog.Version {
		t.Errorf("its baseline is %d, and not %d", baseline, h.Catalog.Version)
	}
}

func TestAViewMayReadOneThatIsDeclaredLater(t *testing.T) {
	d := declaration("shop")
	d.Views = []declare.View{view("outer_one", "SELECT title FROM inner_one"), view("inner_one", "SELECT id, title FROM shop.book")}
	c := catalogtest.New(t).Capture("shop", book).Change(d.Apply).Catalog
	if columns := c.View("outer_one").Columns; len(columns) != 1 || columns[0].Name != "title" {
		t.Errorf("its columns are %v", columns)
	}
}

func TestWhatIsNoLongerDeclaredGoes(t *testing.T) {
	first, second := declaration("shop"), declaration("shop")
	first.Queries = []declare.Query{stored("SELECT id FROM shop.book")}
	h := catalogtest.New(t).Capture("shop", book).Change(first.Apply).Change(func(draft *versioning.Draft) error {
		return draft.PutQuery(catalog.Query{Name: "saved", SQL: "SELECT id FROM shop.book", Baseline: 1})
	})
	if !first.HoldsIn(h.Catalog) || second.HoldsIn(h.Catalog) {
		t.Error("only the first declaration should hold")
	}
	h.Change(second.Apply)
	if h.Catalog.Query("q") != nil || h.Catalog.Query("saved") == nil {
		t.Errorf("only the curator's query should stay, of %v", h.Catalog.Queries)
	}
}
