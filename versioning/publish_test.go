package versioning_test

import (
	"slices"
	"testing"

	"qis/catalog"
	"qis/versioning"
)

type texts = []string

func TestNames(t *testing.T) {
	for _, c := range []struct {
		name         string
		tables, want texts
	}{
		{"forbidden characters", texts{"t(unit cost, 价格, 9-a, __v, order)"},
			texts{"t(unit_cost, " + hashed("价格", "价格") + ", _9_a, " + hashed("__v", "__v") + ", order)"}},
		{"a legal name goes first", texts{"t(a b, a_b)"}, texts{"t(" + hashed("a b", "a b") + ", a_b)"}},
		{"filter words", texts{"t(_and)"}, texts{"t(" + hashed("_and", "_and") + ")"}},
		{"enum values", texts{"t(true, true_, null)"}, texts{"t(true, " + hashed("true_", "true_") + ", null)"}},
		{"reserved names", texts{"Query(a)", "QisThing(a)", "qisCapture(a)", "qis_x(a)", "Int_comparison_exp(a)"}, texts{
			hashed("Int_comparison_exp", "s.Int_comparison_exp") + "(a)", "_QisThing(a)", hashed("Query", "s.Query") + "(a)", "_qisCapture(a)", "qis_x(a)"}},
		{"another schema", texts{"x.y(a)", "x_y(b)", "x.z(c)"}, texts{"x_y(b)", hashed("x_y", "s.x.y") + "(a)", "x_z(c)"}},
		{"no columns", texts{"empty()", "t(a)"}, texts{"t(a)"}},
		{"foreign key", texts{"artist(id*)", "album(artist_id>artist.id)"},
			texts{"album(artist_id) artist:artist", "artist(id) albums:album"}},
		{"PascalCase", texts{"Artist(ArtistId*)", "Album(ArtistId>Artist.ArtistId)", "SalesPerson(FanID>Artist.ArtistId)"},
			texts{"Album(ArtistId) Artist:Artist", "Artist(ArtistId) Albums:Album SalesPeople:SalesPerson", "SalesPerson(FanID) Fan:Artist"}},
		{"two keys to one table", texts{"city(id*)", "trip(src>city.id, dst>city.id)"},
			texts{"city(id) trips_by_dst:trip trips_by_src:trip", "trip(src, dst) city_by_dst:city city_by_src:city"}},
		{"key to itself", texts{"emp(id*, boss>emp.id)"}, texts{"emp(id, boss) emp_by_boss:emp emps:emp"}},
		{"columns have the names", texts{"artist(id*, albums)", "album(artist, artist_id>artist.id)"},
			texts{"album(artist, artist_id) artist_by_artist_id:artist", "artist(id, albums) albums_by_artist_id:album"}},
		{"plural tables and a shared key", texts{"users(id*)", "specimen(id*>users.id)"},
			texts{"specimen(id) user:users", "users(id) specimens:specimen"}},
		{"key to nothing", texts{"t(x_id>gone.id, y_id>t.gone)"}, texts{"t(x_id, y_id)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			start(t, c.tables...).want(c.want...)
			slices.Reverse(c.tables)
			start(t, c.tables...).want(c.want...)
		})
	}
}

func TestTwoCompositeKeysToOneTable(t *testing.T) {
	schema := schemaOf("", "cell(x*, y*)", "move(a, b, c, d)")
	for _, columns := range []texts{{"c", "d"}, {"a", "b"}, {"a", "b"}} {
		schema.Tables[1].ForeignKeys = append(schema.Tables[1].ForeignKeys,
			catalog.ForeignKey{Columns: columns, Target: schema.Tables[0].Name, TargetColumns: texts{"x", "y"}})
	}
	h := start(t)
	h.captureSchema(schema)
	h.want("cell(x, y) moves_by_a_b:move moves_by_c_d:move", "move(a, b, c, d) cell_by_a_b:cell cell_by_c_d:cell")
	if r := h.table("cell").Relations[0]; !r.Many || r.Aggregate != "moves_by_a_b_aggregate" || len(r.KeyTypes) != 2 {
		t.Errorf("got %+v", r)
	}
}

func TestLaterNamesGiveWay(t *testing.T) {
	h := start(t, "item(a b)", "item_aggregate(a)")
	if got := h.table("item").NameWith(catalog.SuffixAggregate); got != hashed("item_aggregate", "item_aggregate") {
		t.Errorf("the aggregate of item is %s", got)
	}
	h.do(func(d *versioning.Draft) error { return d.PutQuery(catalog.Query{Name: "q"}) })
	h.capture("item(a_b, a b, a-b)", "item_aggregate(a)", "item_by_pk(a)", "q_row(a)")
	h.want("item(a_b, "+hashed("a_b", "a_b")+", "+hashed("a-b", "a-b")+")", "item_aggregate(a)",
		hashed("item_by_pk", "s.item_by_pk")+"(a)", hashed("q_row", "s.q_row")+"(a)")
}

func TestPrefixes(t *testing.T) {
	h := start(t, "o_t(a)")
	h.do(func(d *versioning.Draft) error {
		return d.Capture("o", versioning.SourceOptions{}, schemaOf("", "t(a)", "u(a)"))
	})
	h.options.Prefix = new("p_")
	h.capture("o_t(a)", "v(a)")
	h.wantDeltas("RECONFIGURED ", "ADDED v")
	h.want("o_t(a)", "p_v(a)", hashed("o_t", "o.t")+"(a)", "o_u(a)")
}

func TestOptionsOutliveDrift(t *testing.T) {
	h := start(t)
	h.options.Names = map[string]string{"人": "person", "人.价格": "price"}
	h.options.Types = map[string]catalog.Type{"人.ID": catalog.BigInt.Type()}
	h.options.Keys = map[string][]string{"人": {"id"}}
	h.capture("人#1(id#1, 价格#2)")
	h.capture("people#1(n#1, 价格#2)")
	h.want("person=people(id=n, price, n)", "people(n, price)")
	h.wantDeltas("RENAMED 人", "RENAMED people.id")
	if table := h.table("people"); !table.Def.KeyAssumed || len(table.Key) != 1 || table.Key[0].Type != catalog.BigInt.Type() {
		t.Errorf("got %+v", table)
	}
	h.capture("people#1(other#3)")
	if h.table("people").KeyLost.Version != 3 {
		t.Error("the key outlived its column")
	}
	h.capture("else#2(a)")
}

func TestBadOptions(t *testing.T) {
	type options = versioning.SourceOptions
	type names = map[string]string
	for message, o := range map[string]options{
		"qis.yaml:3: source s: names: albun: source s has no table albun; did you mean album?": {Names: names{"albun": "x"}},
		"has no column titel; did you mean title?":                                             {Types: map[string]catalog.Type{"album.titel": catalog.Int.Type()}},
		"write table.column":                    {Types: map[string]catalog.Type{"album": catalog.Int.Type()}},
		"keys: album: table s.album has no col": {Keys: map[string][]string{"album": {"zzz"}}},
		"already published as album":            {Names: names{"album": "record"}},
		"already published as title":            {Names: names{"album.title": "name"}},
		"not a GraphQL name":                    {Names: names{"fresh": "a b"}},
		"published as Query, which is taken":    {Names: names{"fresh": "Query"}},
		"published as title, which is taken":    {Names: names{"album.year": "title"}},
	} {
		o.Place, o.Prefix = "qis.yaml:3", new("")
		start(t, "album(title)").refuses(message, func(d *versioning.Draft) error {
			return d.Capture("s", o, schemaOf("e", "album(title, year)", "fresh(a)"))
		})
	}
}

func TestQueries(t *testing.T) {
	h := start(t, "t(a)", "x_row(a)")
	put := func(q catalog.Query) func(*versioning.Draft) error {
		return func(d *versioning.Draft) error { return d.PutQuery(q) }
	}
	for name, message := range map[string]string{
		"t": "already has", "t_by_pk": "already has", "String": "already has", "x": "x_row", "a b": "use letters", "qisQ": "curator API",
	} {
		h.refuses(message, put(catalog.Query{Name: name}))
	}
	for _, step := range []struct {
		query             catalog.Query
		version, revision int
	}{
		{catalog.Query{Name: "q", SQL: "1"}, 2, 1},
		{catalog.Query{Name: "q", SQL: "1", Params: map[string]catalog.ParamSpec{}}, 2, 1},
		{catalog.Query{Name: "q", SQL: "1", Baseline: 2}, 3, 1},
		{catalog.Query{Name: "q", SQL: "2", Baseline: 2}, 4, 2},
	} {
		h.do(put(step.query))
		if got := h.catalog.Query("q").Revision; h.catalog.Version != step.version || got != step.revision {
			t.Errorf("%+v gave version %d, revision %d", step, h.catalog.Version, got)
		}
	}
	h.refuses("already has", put(catalog.Query{Name: "q_row"}))
	h.do(func(d *versioning.Draft) error { d.DeleteQuery("q"); return d.PutQuery(catalog.Query{Name: "q_row"}) })
}

func TestResolve(t *testing.T) {
	h := start(t, "T(Name, NAME, x.y)", "other.u(v)")
	for element, want := range map[string]string{"t.Name": "Name", `t."X.Y"`: "x.y", "other.U.v": "v"} {
		if got := h.column(element).Name; got != want {
			t.Errorf("%s is %s", element, got)
		}
	}
	if table, column := h.find("other.u"); table.Published != "other_u" || column != nil {
		t.Errorf("got %v, %v", table, column)
	}
	if _, _, err := versioning.Resolve(h.catalog, "s", "t.name"); err == nil {
		t.Error("an ambiguous name was resolved")
	}
}
