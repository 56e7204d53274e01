package versioning_test

import (
	"testing"

	"qis/catalog"
	"qis/versioning"
)

func TestConfirmRename(t *testing.T) {
	h := start(t, "p(id*)", "c(p_id>p.id, x)")
	h.capture("p(id*)", "c(owner_id>p.id, x)")
	h.confirm("c.p_id", "c.owner_id")
	h.wantDeltas("RENAMED c.p_id")
	h.want("c(p_id=owner_id, x, owner_id) p:p owner:p", "p(id) cs:c cs_by_owner_id:c")

	h.capture("p(id*)", "kid(owner_id>p.id, y)")
	h.confirm("c", "kid")
	h.confirm("c.x", "kid.y")
	h.capture("p(id*)", "kid(owner_id>p.id, z)")
	h.confirm("kid.y", "kid.z")
	h.want("c=kid(p_id=owner_id, x=z, owner_id, y=z, z) p:p owner:p", "p(id) cs:c cs_by_owner_id:c kids:kid", "kid(owner_id, y=z, z) owner:p")
}

func TestCurationIsChecked(t *testing.T) {
	h := start(t, "t(a, b, p_id>u.c)", "u(c)")
	h.capture("t(a, p_id>u.c)", "u(c)")
	for message, change := range map[string]func(*versioning.Draft) error{
		"the source had t.a":   func(d *versioning.Draft) error { return d.ConfirmRename("s", "t.a", "t.p_id") },
		"had no t.b":           func(d *versioning.Draft) error { return d.ConfirmRename("s", "t.b", "t.b") },
		"not in one table":     func(d *versioning.Draft) error { return d.ConfirmRename("s", "t.b", "u.c") },
		"two tables, or two":   func(d *versioning.Draft) error { return d.ConfirmRename("s", "t.b", "u") },
		"has not been removed": func(d *versioning.Draft) error { return d.Restore("s", "t.a", "1") },
		"only a column can":    func(d *versioning.Draft) error { return d.Restore("s", "t", "1") },
		"not deprecated":       func(d *versioning.Draft) error { return d.Retire("s", "t.a") },
		"still exists":         func(d *versioning.Draft) error { return d.Retire("s", "t.p") },
		"has no column zzz":    func(d *versioning.Draft) error { return d.Retire("s", "t.zzz") },
		"has no table":         func(d *versioning.Draft) error { return d.Retire("s", "") },
		"there is no source x": func(d *versioning.Draft) error { return d.Deprecate("x", "t", "old") },
		"give a caption":       func(d *versioning.Draft) error { return d.Annotate("s", "t", catalog.Annotation{}) },
		"no annotation 0":      func(d *versioning.Draft) error { return d.RemoveAnnotation("s", "t", versioning.NoteRef{}) },
	} {
		h.refuses(message, change)
	}
}

func TestRestore(t *testing.T) {
	h := start(t, "t#1(loc#1)")
	h.capture("t#1(location#1)")
	h.capture("u#1(location#1)")
	h.capture("u#1(arm#2, band#3)")
	h.do(func(d *versioning.Draft) error { return d.Restore("s", "u.location", "arm || band") })
	h.wantDeltas("RESTORED u.location")
	h.capture("u#1(arm#2, band#3, more#4)")
	h.want("t=u(loc+, location+, arm, band, more)", "u(location+, arm, band, more)")
	if column := h.column("t.loc"); column.Expression != "arm || band" || column.ExpressionAt != 5 {
		t.Errorf("got %+v", column)
	}
	h.capture("u#1(location#5)")
	h.want("t=u(loc=location, location, arm-, band-, more-)", "u(location, arm-, band-, more-)")
	if h.column("u.location").Expression != "" {
		t.Error("the expression outlived the column's return")
	}
}

func TestRetire(t *testing.T) {
	h := start(t, "p#1(id*)", "c#2(p_id>p.id, x_id>p.id, a b, n)")
	h.capture("q#1(id*)", "c#2(p_id>q.id, x_id, n:BigInt)")
	for _, element := range (texts{"c.a_b", "c.n", "c.x", "p"}) {
		h.retire(element)
	}
	h.wantDeltas("RETIRED p")
	h.want("c(p_id, x_id, a_b-~, n~|n_v2) p:q x:q-~", "p=q~(id) cs_by_p_id:c cs_by_x_id:c-", "q(id) cs:c")
	h.capture("q#1(id*)", "c#2(p_id>q.id, x_id>q.id, a b, n)")
	if got := h.describe(h.table("c")); got != "c(p_id, x_id, a_b, n|n_v2|n) p:q x:q" {
		t.Errorf("what comes back is served again, but got %s", got)
	}
}

func TestNotesFollowRenames(t *testing.T) {
	h := start(t, "t#1(a#1)")
	for _, element := range (texts{"", "t", "t.a"}) {
		h.do(func(d *versioning.Draft) error {
			return d.Annotate("s", element, catalog.Annotation{Text: "on " + element})
		})
	}
	h.capture("u#1(b#1)")
	for element, want := range map[string]string{"t.a": "on t.a", "t.b": "on t.a", "u.b": "on t.a"} {
		if notes := h.column(element).Annotations; len(notes) != 1 || notes[0].Text != want {
			t.Errorf("%s has %v", element, notes)
		}
	}
	if len(h.table("u").Annotations) != 1 || len(h.catalog.Source("s").Annotations) != 1 {
		t.Error("a note on the table or the source is lost")
	}
	h.do(func(d *versioning.Draft) error { return d.RemoveAnnotation("s", "u.b", versioning.NoteRef{}) })
	h.do(func(d *versioning.Draft) error { return d.Deprecate("s", "u.b", "Use c.") })
	h.wantDeltas("DEPRECATED u.b")
	if column := h.column("t.a"); column.Annotations != nil || column.Deprecation != "Use c." {
		t.Errorf("the alias is left behind: %+v", column)
	}
	h.do(func(d *versioning.Draft) error { return d.Deprecate("s", "u.b", "Use c.") })
	h.wantDeltas()
}

func TestProposals(t *testing.T) {
	sampled := func(values map[int]string, tables ...string) *catalog.Schema {
		schema := schemaOf("", tables...)
		for i, value := range values {
			schema.Tables[0].Columns[i].Sample = catalog.NewSample(texts{value})
		}
		return schema
	}
	h := start(t)
	h.captureSchema(sampled(map[int]string{1: "7q"}, "t(id, location:String)", "gene(a, b)"))
	h.captureSchema(sampled(map[int]string{1: "x", 2: "7q"}, "t(id, note:String, locus:String)", "genes(a, b)", "log(z)"))
	h.captureSchema(schemaOf("", "t(id, note:String, locus:String, location2:String)", "genes(a, b)", "log(z)"))
	var got texts
	for _, p := range versioning.Proposals(h.catalog.Source("s")) {
		got = append(got, p.From+" "+p.To)
	}
	same(t, got, texts{"gene genes", "t.location t.locus", "t.location t.note"})
	h.confirm("gene", "genes")
	h.confirm("t.location", "t.locus")
	if left := versioning.Proposals(h.catalog.Source("s")); len(left) > 0 {
		t.Errorf("still proposed: %v", left)
	}
}
