package views

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/app"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/impact"
	"qis/internal/store"
	"qis/resolvers"
	"qis/versioning/repair"
)

const (
	germanShop = `
		CREATE TABLE buch (isbn TEXT PRIMARY KEY, titel TEXT, preis NUMERIC(8,2), lager INTEGER, art TEXT);
		INSERT INTO buch VALUES ('a', 'FAUST', 18.72, 1, 'D'), ('b', NULL, 93.60, 2, 'R'), ('c', 'Momo', 187.20, NULL, 'X');
		CREATE TABLE art (code TEXT PRIMARY KEY, name TEXT);
		INSERT INTO art VALUES ('D', 'drama'), ('R', 'novel');`
	americanShop = `
		CREATE TABLE book (isbn TEXT, title TEXT, price NUMERIC(8,2), stock INTEGER, pages INTEGER);
		INSERT INTO book VALUES ('a', 'Faust', 12.00, 4, 158), ('b', 'Emma', 45.00, NULL, 474), ('d', 'Dune', 9.00, 7, 412);
		CREATE TABLE review (id INTEGER PRIMARY KEY, isbn TEXT, stars INTEGER);
		INSERT INTO review VALUES (1, 'a', 5), (2, 'c', 4), (3, 'c', 2);
		CREATE TABLE pub_article (id INTEGER, title TEXT, journal TEXT);
		CREATE TABLE pub_thesis (id INTEGER, title TEXT);
		INSERT INTO pub_article VALUES (1, 'On frogs', 'Nature');
		INSERT INTO pub_thesis VALUES (2, 'On toads');
		CREATE TABLE vendor (isbn TEXT, acme INTEGER, zenith INTEGER);
		INSERT INTO vendor VALUES ('a', 10, 11), ('b', NULL, 12);`
	bookViews = `
functions:
  dm2dollar: {args: [x], sql: "round(x / 1.872, 2)", inverse: "x * 1.872"}
  tidy: {args: [s], sql: "lower(trim(s))"}
  mean: {args: [a, b], sql: "coalesce((a + b) / 2.0, a, b)"}
views:
  books: {merge: [german_books, us.book], key: [isbn], reconcile: {price: min, stock: sum}}
  german_books:
    key: [isbn]
    sql: SELECT isbn, titel AS title, dm2dollar(preis) AS price, lager AS stock FROM de.buch
  genres:
    sql: SELECT isbn, coalesce(a.name, 'other') AS genre FROM de.buch b LEFT JOIN de.art a ON a.code = b.art
  rules:
    merge: [german_books, us.book]
    key: ISBN
    reconcile: {title: last, price: max, stock: avg, gap: book.price - german_books.price}
  titles:
    sql: |
      SELECT coalesce(u.title, g.title) AS title, mean(g.price, u.price) AS price
      FROM german_books g FULL JOIN us.book u ON tidy(g.title) = tidy(u.title)
  publications: {tables: "us.pub_*", name_as: type}
  offers: {unpivot: us.vendor, keep: [isbn], name_as: supplier, value_as: price}
links:
  - {from: us.review.isbn, to: books.isbn, name: book, reverse: reviews}
queries:
  cheap: {sql: "SELECT isbn, title FROM books WHERE price < :most ORDER BY isbn"}
`
)

// eachBookshop runs a test on the views over a SQLite and a PostgreSQL shop, with push-down on and off.
func eachBookshop(t *testing.T, test func(c harness.Client, de, us harness.Database, plain bool)) {
	for _, plain := range []bool{false, true} {
		t.Run(fmt.Sprint("plain=", plain), func(t *testing.T) {
			de, us := harness.NewSQLite(t, germanShop), harness.NewPostgres(t, americanShop)
			settings := must(harness.Declared(t, bookViews, de.Connect("de"), us.Connect("us")))
			settings.Plain = plain
			test(harness.Open(t, settings), de, us, plain)
		})
	}
}

func expectViewGrade(c harness.Client, name string, want repair.Grade) {
	c.T.Helper()
	views := c.Views(harness.AsOwner(c.T))
	if got := views[slices.IndexFunc(views, func(v impact.ViewStatus) bool { return v.Name == name })]; got.Grade != want {
		c.T.Errorf("view %s is %s %v, want %s", name, got.Grade, got.Reasons, want)
	}
}

func expectAllFiltered(t *testing.T, response *gateway.Response, part string) {
	t.Helper()
	for _, step := range harness.Statements(response) {
		if _, where, _ := strings.Cut(fmt.Sprint(step), "WHERE"); !strings.Contains(where, part) {
			t.Errorf("%s is not filtered by %s", fmt.Sprint(step), part)
		}
	}
}

func TestViewsAreServedLikeTables(t *testing.T) {
	eachBookshop(t, func(c harness.Client, _, _ harness.Database, plain bool) {
		c.Expect(`{ books(order_by: {isbn: asc}) { isbn title price stock pages _sources } }`, `{"books":[
			{"isbn":"a","title":"FAUST","price":"10.00","stock":"5","pages":158,"_sources":["german_books","us.book"]},
			{"isbn":"b","title":"Emma","price":"45.00","stock":"2","pages":474,"_sources":["german_books","us.book"]},
			{"isbn":"c","title":"Momo","price":"100.00","stock":null,"pages":null,"_sources":["german_books"]},
			{"isbn":"d","title":"Dune","price":"9.00","stock":"7","pages":412,"_sources":["us.book"]}]}`)
		byKey := c.Expect(`{ rules_by_pk(isbn: "a") { title price stock gap } }`,
			`{"rules_by_pk":{"title":"Faust","price":"12.00","stock":"2.5000000000000000","gap":"2.00"}}`)
		c.Expect(`{ books(where: {price: {_gt: 11}}, order_by: {price: desc}) { isbn } }`, `{"books":[{"isbn":"c"},{"isbn":"b"}]}`)
		c.Expect(`{ books_aggregate { aggregate { count sum { price } } } }`, `{"books_aggregate":{"aggregate":{"count":4,"sum":{"price":"164.00"}}}}`)
		c.Expect(`{ books_connection(first: 1) { nodes { isbn } } }`, `{"books_connection":{"nodes":[{"isbn":"a"}]}}`)
		linked := c.Expect(`{ us_review(where: {isbn: {_eq: "a"}}) { book { title reviews { stars } } } }`,
			`{"us_review":[{"book":{"title":"FAUST","reviews":[{"stars":5}]}}]}`)
		c.Expect(`{ us_review(where: {book: {title: {_eq: "Momo"}}}, limit: 5) { id } }`, `{"us_review":[{"id":2},{"id":3}]}`)
		c.Expect(`{ titles(where: {price: {_in: [11, 100]}}, order_by: {price: asc}) { title } }`, `{"titles":[{"title":"Faust"},{"title":"Momo"}]}`)
		c.Expect(`{ cheap(most: 11) { isbn } }`, `{"cheap":[{"isbn":"a"},{"isbn":"d"}]}`)
		c.Expect(`{ genres(order_by: {isbn: asc}) { genre } }`, `{"genres":[{"genre":"drama"},{"genre":"novel"},{"genre":"other"}]}`)
		c.Expect(`{ publications(order_by: {id: asc}) { type title journal } }`,
			`{"publications":[{"type":"pub_article","title":"On frogs","journal":"Nature"},{"type":"pub_thesis","title":"On toads","journal":null}]}`)
		c.Expect(`{ offers(where: {supplier: {_eq: "zenith"}}, order_by: {price: asc}) { isbn price } }`,
			`{"offers":[{"isbn":"a","price":11},{"isbn":"b","price":12}]}`)
		c.Expect(`{ offers_aggregate { aggregate { count } } }`, `{"offers_aggregate":{"aggregate":{"count":3}}}`)
		c.Expect(`{ qis { sources { name } } }`, `{"qis":{"sources":[{"name":"de"},{"name":"us"}]}}`)
		c.ExpectRowsOf(`SELECT table_name FROM catalog.tables WHERE source = 'de' ORDER BY 1`, `[{"table_name":"art"},{"table_name":"buch"}]`)
		c.ExpectRowsOf(`SELECT column_name, type FROM catalog.columns WHERE table_name = 'books' AND in_key`, `[{"column_name":"isbn","type":"String"}]`)
		c.ExpectRowsOf(`SELECT v.acme FROM catalog.columns c JOIN us.vendor v ON v.acme = c.ordinal + 7 WHERE c.table_name = 'vendor'`, `[{"acme":10}]`)
		if !plain {
			expectAllFiltered(c.T, byKey, "isbn")
			expectAllFiltered(c.T, linked, "isbn")
		}
	})
}

func TestMergeKeys(t *testing.T) {
	eachBookshop(t, func(c harness.Client, de, us harness.Database, _ bool) {
		de.Exec(c.T, `INSERT INTO buch (isbn, titel) VALUES (NULL, 'x')`)
		us.Exec(c.T, `INSERT INTO book (isbn, title) VALUES (NULL, 'y'), (NULL, 'z')`)
		c.Expect(`{ books(where: {title: {_gt: "w"}}, order_by: {title: asc}) { title } }`, `{"books":[{"title":"x"},{"title":"y"},{"title":"z"}]}`)
		us.Exec(c.T, `INSERT INTO book (isbn) VALUES ('d')`)
		response := c.Expect(`{ books(where: {price: {_gt: 99}}) { title } }`, `{"books":null}`, "DATA_ERROR")
		if want := "the key (isbn) of view books is not unique in us.book: more than one row has (d)"; !strings.Contains(string(response.JSON()), want) {
			c.T.Errorf("%s lacks %s", response.JSON(), want)
		}
	})
}

func TestInvertibleFunctionsBoundTheColumn(t *testing.T) {
	rows := "CREATE TABLE t (i INTEGER, d NUMERIC(8,2), f DOUBLE PRECISION); INSERT INTO t VALUES (NULL, NULL, NULL)"
	for i := -30; i <= 30; i++ {
		rows += fmt.Sprintf(", (%d, %.2f, %g)", i, float64(i)*0.37, float64(i)*0.1)
	}
	harness.EachEngine(t, rows, func(t *testing.T, db harness.Database) {
		for _, body := range []string{"x / 3", "round(CAST(x AS numeric) / 1.872, 1)", "2 - x * 9 / 5", "floor(x * -0.5) + 1", "-x", "CAST(x / -2.0 AS integer)"} {
			yaml := fmt.Sprintf("functions: {f: {args: x, sql: %q, inverse: x}, bare: {args: x, sql: %q}}", body, body)
			c := harness.Open(t, must(harness.Declared(t, yaml, db.Connect("s"))))
			for _, column := range []string{"i", "d", "f"} {
				for _, condition := range []string{"%s(%s) < 1", "%s(%s) >= -2", "%s(%s) = 1", "0.5 >= %s(%s)", "%s(%s) < 1e30"} {
					sql := "SELECT i FROM s.t WHERE " + condition + " ORDER BY i"
					want := c.RunSQL(harness.AsOwner(t), fmt.Sprintf(sql, "bare", column), nil, gateway.Options{})
					got := c.RunSQL(harness.AsOwner(t), fmt.Sprintf(sql, "f", column), nil, gateway.Options{Explain: true})
					expectAllFiltered(t, c.Verify(got, body+sql, string(want.Data)), `"`+column+`"`)
				}
			}
		}
	})
}

func TestViewsFollowDrift(t *testing.T) {
	eachBookshop(t, func(c harness.Client, de, us harness.Database, _ bool) {
		first := c.Catalog(c.T.Context()).Version
		c.AlterAndCapture("us", us, `CREATE TABLE pub_talk (id BIGINT, venue TEXT); INSERT INTO pub_talk VALUES (3, 'Oslo');
			ALTER TABLE vendor ADD nova INTEGER DEFAULT 5; ALTER TABLE vendor RENAME acme TO apex; ALTER TABLE book RENAME title TO name`)
		c.Expect(`{ publications(where: {id: {_eq: 3}}) { type venue } }`, `{"publications":[{"type":"pub_talk","venue":"Oslo"}]}`)
		suppliers := `{ offers(where: {isbn: {_eq: "a"}}, order_by: {supplier: asc}) { supplier } }`
		c.Expect(suppliers, `{"offers":[{"supplier":"apex"},{"supplier":"nova"},{"supplier":"zenith"}]}`)
		c.Expect(`{ books_by_pk(isbn: "d") { title } }`, `{"books_by_pk":{"title":"Dune"}}`)
		expectViewGrade(c, "books", repair.Repaired)

		us.Exec(c.T, `ALTER TABLE book DROP pages; ALTER TABLE vendor DROP nova; DROP TABLE pub_thesis`)
		c.Expect(`{ books_by_pk(isbn: "d") { title pages } }`, `{"books_by_pk":{"title":"Dune","pages":null}}`, "ELEMENT_REMOVED")
		c.Expect(`{ books_by_pk(isbn: "d") { title } }`, `{"books_by_pk":{"title":"Dune"}}`)
		c.Expect(`{ books(where: {pages: {_gt: 1}}) { title } }`, `{"books":null}`, "QUERY_OBSOLETE")
		c.Expect(suppliers, `{"offers":[{"supplier":"apex"},{"supplier":"zenith"}]}`, "SOURCE_SKIPPED")
		c.Expect(`{ publications(order_by: {id: asc}) { id } }`, `{"publications":[{"id":1},{"id":3}]}`, "SOURCE_SKIPPED")
		expectViewGrade(c, "books", repair.Partial)
		const affected = `{"element":"book.pages","affectedViews":[{"name":"books","status":"PARTIAL"},{"name":"rules","status":"PARTIAL"}]}`
		if deltas := c.Ask(`{ qis { deltas { element affectedViews { name status } } } }`).JSON(); !strings.Contains(string(deltas), affected) {
			c.T.Errorf("%s lacks %s", deltas, affected)
		}
		const deprecation = `pages: Int @deprecated(reason: "Column pages, or one that it is made from`
		if !strings.Contains(must(c.SDL(harness.AsOwner(c.T), 0)), deprecation) {
			c.T.Error("books.pages is not deprecated")
		}
		if old := must(c.SDL(harness.AsOwner(c.T), first)); !strings.Contains(old, "type books implements Node {") || strings.Contains(old, "venue") || strings.Contains(old, deprecation) {
			c.T.Error("the first version of the schema has changed")
		}

		c.AlterAndCapture("de", de, `DROP TABLE buch`)
		expectMergeWithoutGermany(c, "QUERY_OBSOLETE")
		expectViewGrade(c, "german_books", repair.Broken)
	})
}

// expectMergeWithoutGermany checks that a merge goes on only where that can do no worse than lose rows.
func expectMergeWithoutGermany(c harness.Client, code string) {
	c.T.Helper()
	c.Expect(`{ books(where: {pages: {_is_null: false}}) { isbn } }`, `{"books":null}`, "QUERY_OBSOLETE")
	expectSkipping(c, code)
}

func expectSkipping(c harness.Client, code string) {
	c.T.Helper()
	c.Expect(`{ books_by_pk(isbn: "a") { title price _sources } }`, `{"books_by_pk":{"title":null,"price":null,"_sources":["us.book"]}}`, "SOURCE_SKIPPED")
	c.Expect(`{ rules_by_pk(isbn: "a") { title gap } }`, `{"rules_by_pk":{"title":"Faust","gap":null}}`, "SOURCE_SKIPPED")
	c.Expect(`{ books(where: {price: {_lt: 99}}) { isbn } }`, `{"books":[]}`, "SOURCE_SKIPPED")
	c.Expect(`{ books(where: {price: {_is_null: true}}) { isbn } }`, `{"books":null}`, code)
	c.Expect(`{ books(order_by: {price: asc}, limit: 1) { isbn } }`, `{"books":null}`, code)
	c.Expect(`{ books_aggregate { aggregate { count } } }`, `{"books_aggregate":null}`, code)
	c.ExpectRowsOf(`SELECT coalesce(price, 0) AS price FROM books`, `null`, code)
	if _, err := c.Conflicts(harness.AsOwner(c.T), "books"); err == nil {
		c.T.Error("conflicts were counted without an input")
	}
}

func TestViewsAcrossRestarts(t *testing.T) {
	de, us, catalogs := harness.NewSQLite(t, germanShop), harness.NewSQLite(t, americanShop), must(store.Open(t.Context(), ""))
	t.Cleanup(func() { catalogs.Close() })
	down := harness.Database{Connect: func(name string) gateway.Source {
		return harness.PostgresAt("postgres://qis@/none?host="+os.DevNull, name)
	}}
	start := func(yaml string, de harness.Database) harness.Client {
		settings := must(harness.Declared(t, yaml, de.Connect("de"), us.Connect("us")))
		settings.Store = catalogs
		return harness.Open(t, settings)
	}
	waiting := start(bookViews, down)
	expectViewGrade(waiting, "books", repair.Broken)
	expectViewGrade(waiting, "offers", repair.OK)

	version := start(bookViews, de).Catalog(harness.AsOwner(t)).Version
	c := start(bookViews, down)
	if again := c.Catalog(t.Context()).Version; again != version {
		t.Errorf("a restart made version %d of %d", again, version)
	}
	expectSkipping(c, "SOURCE_UNAVAILABLE")
	c.Expect(`{ books(order_by: {pages: desc}, limit: 1) { pages } }`, `{"books":[{"pages":474}]}`, "SOURCE_SKIPPED")

	c = start("views: {genres: {sql: SELECT isbn FROM de.buch}}", de)
	c.Expect(`{ genres(where: {isbn: {_eq: "a"}}) { isbn genre } }`, `{"genres":[{"isbn":"a","genre":null}]}`, "ELEMENT_REMOVED")
	if sdl := must(c.SDL(harness.AsOwner(t), 0)); strings.Contains(sdl, "books") {
		t.Error("a view that left the file is still served")
	}
	start(bookViews, de).Expect(`{ cheap(most: 10) { title } genres(limit: 1, order_by: {isbn: asc}) { genre } }`,
		`{"cheap":[{"title":"Dune"}],"genres":[{"genre":"drama"}]}`)
}

func TestMistakesInViews(t *testing.T) {
	db := harness.NewSQLite(t, germanShop+americanShop)
	for yaml, want := range map[string]string{
		"views: {a: {sql: SELECT * FROM b}, b: {sql: SELECT * FROM a}}":                  "views form a cycle: a -> b -> a",
		"views: {a: {sql: SELECT * FROM q}}\nqueries: {q: {sql: SELECT * FROM a}}":       "views form a cycle: a -> a",
		"views: {a: {sql: SELECT nope FROM s.buch}}":                                     "qis.yaml:1: view a: line 1, column 8: unknown column nope",
		"views: {a: {sql: 'SELECT :x AS x'}}":                                            "a view cannot have parameters",
		"views: {a: {sql: SELECT isbn FROM s.buch, key: id}}":                            "the columns are isbn",
		"views: {s_buch: {sql: SELECT 1 AS x}}":                                          "the name s_buch is taken",
		"views: {a: {merge: [s.buch, s.book]}}":                                          "needs the key key",
		"views: {a: {merge: [s.buch, s.book], key: isbn, keep: x}}":                      "cannot have keep",
		"views: {a: {merge: [s.buch, s.book], key: title}}":                              "view a: s.buch needs one column title for the key",
		"views: {a: {merge: [s.buch, s.book], key: isbn, reconcile: {prize: min}}}":      "no input has a column prize to reconcile: did you mean price?",
		"views: {a: {merge: [s.buch, s.book], key: isbn, reconcile: {title: sum}}}":      "values of type String have no sum",
		"views: {a: {merge: [s.buch, b], key: isbn}, b: {sql: SELECT 1 AS isbn}}":        "column isbn is String in s.buch and Int in b",
		"views: {a: {tables: s.none*, name_as: t}}":                                      "no table matches s.none*",
		"views: {a: {tables: s.pub*, name_as: title}}":                                   "a table has a column of that name",
		"views: {a: {unpivot: s.vendor, keep: isbm, name_as: n, value_as: v}}":           "unknown column isbm",
		"functions: {f: {args: x, sql: g(x)}, g: {args: x, sql: f(x)}}":                  "functions form a cycle: f -> g -> f",
		"functions: {f: {args: x, sql: y + 1}}":                                          "function f: line 1, column 1: unknown column y",
		"functions: {lower: {args: x, sql: x}}":                                          "SQL has a function lower already",
		"functions: {f: {args: x, sql: x}}\nviews: {a: {sql: 'SELECT f(1, 2) AS nine'}}": "f takes 1 argument, not 2",
	} {
		settings, err := harness.Declared(t, yaml, db.Connect("s"))
		if err == nil {
			_, err = harness.TryOpen(t, settings)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got: %v\nwant: %s", yaml, err, want)
		}
	}
}

func TestMergeWithinOneSource(t *testing.T) {
	harness.EachEngine(t, germanShop+americanShop, func(t *testing.T, db harness.Database) {
		c := harness.Open(t, must(harness.Declared(t, "views: {m: {merge: [s.buch, s.book], key: isbn}}", db.Connect("s"))))
		c.Expect(`{ m(where: {lager: {_gt: 1}}) { title lager } }`, `{"m":[{"title":"Emma","lager":2}]}`)
	})
}

func TestConflictsOfAMerge(t *testing.T) {
	eachBookshop(t, func(c harness.Client, _, us harness.Database, _ bool) {
		us.Exec(c.T, `UPDATE book SET price = CASE isbn WHEN 'a' THEN 20 ELSE 100 END, stock = NULL`)
		c.Expect(`{ qis { conflicts(view: "books") { column count proposal examples { key values } } } }`, `{"qis":{"conflicts":[
			{"column":"title","count":1,"proposal":"german_books.title and us.book.title differ only in case: apply lower() to both.",
				"examples":[{"key":["a"],"values":["FAUST","Faust"]}]},
			{"column":"price","count":2,"proposal":"A constant factor: german_books.price = us.book.price * 0.5.",
				"examples":[{"key":["a"],"values":["10.00","20.00"]},{"key":["b"],"values":["50.00","100.00"]}]}]}}`)
		c.Expect(`{ qis { conflicts(view: "offers") { column } } }`, `{"qis":{"conflicts":null}}`, "BAD_USER_INPUT")
	})
}

func TestCheckGradesViews(t *testing.T) {
	settings := must(harness.Declared(t, bookViews, harness.NewSQLite(t, germanShop).Connect("de"), harness.NewSQLite(t, americanShop).Connect("us")))
	settings.Static = new(resolvers.Services).Static
	migrated := harness.NewSQLite(t, germanShop+"ALTER TABLE buch DROP art; ALTER TABLE buch DROP lager").Connect("de")
	forecast := must(app.Trial{Baseline: &catalog.Catalog{}, Declared: true, Migrated: migrated}.Forecast(harness.AsOwner(t), settings))
	for _, source := range append(settings.Sources, migrated) {
		must(0, source.Connector.Close())
	}
	var got []string
	for _, impact := range forecast.Impacts {
		if impact.Now.Grade != repair.OK {
			got = append(got, fmt.Sprint(impact.Now.Kind, " ", impact.Now.Name, " ", impact.Now.Grade))
		}
	}
	slices.Sort(got)
	if want := []string{"view books PARTIAL", "view genres BROKEN", "view german_books PARTIAL", "view rules PARTIAL"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestViewOfAFolder(t *testing.T) {
	folder := t.TempDir()
	harness.WriteFile(t, filepath.Join(folder, "a.csv"), "id,n\n1,10\n")
	harness.WriteFile(t, filepath.Join(folder, "b.csv"), "ID;N\n2;20\n")
	c := harness.Open(t, must(harness.Declared(t, `views: {runs: {tables: "lab.*", name_as: run}}`, harness.FileSource("lab", folder))))
	const list, rows = `{ runs(order_by: {id: asc}) { run n } }`, `{"runs":[{"run":"a","n":10},{"run":"b","n":20}]}`
	const count = `{ runs_aggregate { aggregate { count } } }`
	c.Expect(list, rows)

	harness.WriteFile(t, filepath.Join(folder, "c.csv"), "id,n\n3,\"30\n")
	must(c.Capture(t.Context(), "lab"))
	c.Expect(list, rows, "SOURCE_SKIPPED")
	c.Expect(count, `{"runs_aggregate":null}`, "QUERY_OBSOLETE")
	expectViewGrade(c, "runs", repair.Partial)

	must(0, os.Remove(filepath.Join(folder, "c.csv")))
	must(c.Capture(t.Context(), "lab"))
	c.Expect(list, rows)

	must(0, os.Remove(filepath.Join(folder, "b.csv")))
	must(c.Capture(t.Context(), "lab"))
	must(c.Retire(harness.AsOwner(t), "lab", "b", false))
	c.Expect(count, `{"runs_aggregate":{"aggregate":{"count":1}}}`)
}

func TestViewOfAWideTable(t *testing.T) {
	table := "CREATE TABLE wide (id INTEGER"
	for i := range 600 {
		table += fmt.Sprintf(", c%d INTEGER DEFAULT %[1]d", i)
	}
	harness.EachEngine(t, table+"); INSERT INTO wide (id) VALUES (1)", func(t *testing.T, db harness.Database) {
		c := harness.Open(t, must(harness.Declared(t, "views: {long: {unpivot: s.wide, keep: id, name_as: name, value_as: value}}", db.Connect("s"))))
		c.Expect(`{ long(where: {value: {_gt: 598}}) { id name } }`, `{"long":[{"id":1,"name":"c599"}]}`)
	})
}

func TestViewOverAMergeOrStoredQuery(t *testing.T) {
	de, us := harness.NewSQLite(t, germanShop), harness.NewSQLite(t, americanShop)
	c := harness.Open(t, must(harness.Declared(t, `
views:
  both_shops: {merge: [de.buch, us.book], key: isbn}
  rated: {merge: [both_shops, ratings], key: isbn}
queries:
  ratings: {sql: "SELECT isbn, max(stars) AS stars FROM us.review GROUP BY isbn"}`, de.Connect("de"), us.Connect("us"))))
	const ask = `{ rated_by_pk(isbn: "c") { titel stars _sources } }`
	c.Expect(ask, `{"rated_by_pk":{"titel":"Momo","stars":4,"_sources":["both_shops","ratings"]}}`)
	c.AlterAndCapture("de", de, "DROP TABLE buch")
	c.Expect(ask, `{"rated_by_pk":{"titel":null,"stars":4,"_sources":["ratings"]}}`, "SOURCE_SKIPPED")
}
