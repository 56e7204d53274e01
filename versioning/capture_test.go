package versioning_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/versioning"
)

func TestChanges(t *testing.T) {
	// Each step is a schema, with " & " between its tables. The deltas are those of the last.
	for _, c := range []struct {
		name                string
		steps, deltas, want texts
	}{
		{"first capture", texts{"t(a)"}, nil, texts{"t(a)"}},
		{"added", texts{"t(a)", "t(b, a) & u(c)"}, texts{"ADDED u", "ADDED t.b"}, texts{"t(a, b)", "u(c)"}},
		{"resized", texts{"t(a:String/char5)", "t(a:String/char9)"}, texts{"RESIZED t.a"}, texts{"t(a)"}},
		{"NOT NULL lifted", texts{"t(a!)", "t(a)"}, texts{"NULLABILITY t.a"}, texts{"t(a)"}},
		{"dropped", texts{"t(a, b) & u(c)", "t(a)"}, texts{"REMOVED u", "REMOVED t.b"}, texts{"t(a, b-)", "u-(c)"}},
		{"back again", texts{"t(a, b) & u(c)", "t(a)", "t(a, b) & u(d)"}, texts{"ADDED u", "ADDED t.b"}, texts{"t(a, b)", "u(c-, d)"}},
		{"retyped", texts{"t(a)", "t(a:BigInt)", "t(a:String)"}, texts{"RETYPED t.a"}, texts{"t(a|a_v2|a_v3)"}},
		{"type returns", texts{"t(a)", "t(a:BigInt)", "t(a)", "t(a:Float)"}, texts{"RETYPED t.a"}, texts{"t(a|a_v2|a|a_v3)"}},
		{"column renamed", texts{"t#1(a#1*)", "t#1(b#1*)"}, texts{"RENAMED t.a"}, texts{"t(a=b, b)"}},
		{"renamed and retyped", texts{"t#1(a#1)", "t#1(b#1:String)"}, texts{"RENAMED t.a", "RETYPED t.b"}, texts{"t(a|a_v2=b, b)"}},
		{"rename not proved", texts{"t(a)", "t(b)"}, texts{"REMOVED t.a", "ADDED t.b"}, texts{"t(a-, b)"}},
		{"column chain", texts{"t#1(a#1)", "t#1(b#1)", "t#1(c#1)"}, texts{"RENAMED t.b"}, texts{"t(a=c, b=c, c)"}},
		{"renamed back", texts{"t#1(a#1)", "u#1(b#1)", "t#1(a#1)"}, texts{"RENAMED u", "RENAMED t.b"}, texts{"t(a, b=a)", "u=t(b=a, a)"}},
		{"table chain", texts{"t#1(a)", "u#1(a)", "v#1(a, b)"}, texts{"RENAMED u", "ADDED v.b"}, texts{"t=v(a, b)", "u=v(a, b)", "v(a, b)"}},
		{"alias follows a name", texts{"t#1(a)", "u#1(a)", "u#2(a)"}, texts{"REPLACED u"}, texts{"t=u(a)", "u(a)"}},
		{"alias goes and returns", texts{"t#1(a)", "u#1(a)", "x#5(a)", "u#2(a)"}, texts{"REMOVED x", "ADDED u"}, texts{"t=u(a)", "u(a)", "x-(a)"}},
		{"old name reused", texts{"t#1(a)", "u#1(a)", "u#1(a) & t#2(b)"}, texts{"ADDED t"}, texts{"t(a-, b)", "u(a)"}},
		{"tables swapped", texts{"users#1(a#1) & users_new#2(b#1)", "users_old#1(a#1) & users#2(b#1)"},
			texts{"RENAMED users_new", "ADDED users_old", "REPLACED users", "REMOVED users.a", "ADDED users.b"},
			texts{"users(a-, b)", "users_new=users(b)", "users_old(a)"}},
		{"columns swapped", texts{"t#1(a#1, b#2)", "t#1(b#1, a#2)"}, texts{"REPLACED t.a", "REPLACED t.b"}, texts{"t(a, b)"}},
		{"rebuilt table reuses column ids", texts{"t#1(a#1, b#2)", "t#2(b#1)"}, texts{"REPLACED t", "REMOVED t.a"}, texts{"t(a-, b)"}},
		{"key dropped", texts{"t(a*)", "t(a)"}, texts{"KEY t"}, texts{"t(a)"}},
		{"foreign key dropped", texts{"p(id*) & c(p_id>p.id)", "p(id*) & c(p_id)"}, texts{"FOREIGN_KEY c"}, texts{"c(p_id) p:p-", "p(id) cs:c-"}},
		{"foreign key back", texts{"p(id*) & c(p_id>p.id)", "c(p_id)", "p(id*) & c(p_id>p.id)"},
			texts{"ADDED p", "FOREIGN_KEY c"}, texts{"c(p_id) p:p", "p(id) cs:c"}},
		{"foreign key column renamed", texts{"p#1(id#1*) & c#2(p_id#1>p.id)", "p#1(n#1*) & c#2(owner_id#1>p.n)"},
			texts{"RENAMED c.p_id", "RENAMED p.id"}, texts{"c(p_id=owner_id, owner_id) p:p owner:p", "p(id=n, n) cs:c"}},
		{"child renamed", texts{"p#1(id*) & c#2(p_id>p.id)", "p#1(id*) & kid#2(p_id>p.id)"},
			texts{"RENAMED c"}, texts{"c=kid(p_id) p:p", "p(id) cs:c kids:kid", "kid(p_id) p:p"}},
		{"parent renamed", texts{"p#1(id*) & c#2(p_id>p.id)", "q#1(id*) & c#2(p_id>q.id)"},
			texts{"RENAMED p"}, texts{"c(p_id) p:p", "p=q(id) cs:c", "q(id) cs:c"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := start(t)
			for _, step := range c.steps {
				h.capture(strings.Split(step, " & ")...)
			}
			h.wantDeltas(c.deltas...)
			h.want(c.want...)
		})
	}
}

func TestDumpAndRestore(t *testing.T) {
	h := start(t, "t#1(a#1, b#3)", "u#2(c#1)")
	h.captureSchema(schemaOf("restored", "t#7(a#1, b#2)", "v#2(c#1)"))
	h.wantDeltas("REMOVED u", "ADDED v")
	if got := h.table("t"); got.Version != 1 || got.Def.Origin != "7" {
		t.Errorf("new ids must be kept, and change nothing: %+v", got)
	}
	h.captureSchema(schemaOf("restored", "w#7(a#1, z#2)", "v#2(c#1)"))
	h.wantDeltas("RENAMED t", "RENAMED w.b")
}

func TestUnreadableTableStays(t *testing.T) {
	h := start(t, "p#1(id*)", "c#2(p_id>p.id)")
	before := h.catalog
	schema := schemaOf("e", "p#1(id*)")
	schema.Problems = []catalog.Problem{{Table: catalog.TableName{Name: "c"}}, {Table: catalog.TableName{Name: "half_written"}}}
	if h.captureSchema(schema); h.catalog != before {
		t.Error("a problem made a version")
	}
	schema.Epoch = "restored"
	h.options.Keys = map[string][]string{"half_written": {"id"}}
	h.captureSchema(schema)
	h.captureSchema(schemaOf("restored", "p#1(id*)", "half_written#2(id)"))
	h.wantDeltas("REMOVED c", "ADDED half_written")
	if len(h.table("half_written").Key) != 1 {
		t.Error("the key did not wait for its table")
	}
}

func TestVersionsAndSharing(t *testing.T) {
	h := start(t, "t(a, b, c)", "u(d)")
	first := h.catalog
	sampled := schemaOf("e", "t(a, b, c)", "u(d)")
	sampled.Tables[0].Columns[0].Sample = catalog.NewSample(texts{"x"})
	if h.captureSchema(sampled); h.catalog != first {
		t.Error("a sample made a version")
	}
	h.capture("t(a, c)", "u(d)")
	got := fmt.Sprint(h.catalog.Source("s").Version, h.table("t").Version, h.column("t.b").Version, h.column("t.c").Version)
	if got != "2 2 2 1" || h.column("t.b").Left != h.catalog.Stamp || h.table("u") != first.Sources[0].Tables[1] {
		t.Errorf("versions are %s, or the unchanged table is not shared", got)
	}
	h.capture("t(z, c, a)", "u(d)")
	if got := versioning.Captured(h.catalog.Source("s")); !reflect.DeepEqual(got, schemaOf("e", "t(z, c, a)", "u(d)")) {
		t.Errorf("captured %+v", got.Tables[0])
	}
}

func TestKeyArgumentsNeverChange(t *testing.T) {
	h := start(t, "t#1(a#1, b#2)")
	for _, step := range []struct {
		table string
		lost  int
	}{{"t#1(a#1*, b#2)", 0}, {"t#1(z#1:BigInt*, b#2)", 0}, {"t#1(z#1*, b#2*)", 4}, {"t#1(z#1, b#2*)", 4}, {"t#1(z#1*, b#2)", 0}} {
		h.capture(step.table)
		want := []catalog.KeyPart{{Column: h.column("t.a").ID, Name: "a", Type: catalog.Int.Type()}}
		if table := h.table("t"); !reflect.DeepEqual(table.Key, want) || table.KeyLost.Version != step.lost {
			t.Errorf("%s: key %v, lost %v", step.table, table.Key, table.KeyLost)
		}
	}
}

func TestDetachedSourceKeepsItsHistory(t *testing.T) {
	h := start(t, "t(a, b)")
	h.do(func(d *versioning.Draft) error { d.KeepSources(nil); return nil })
	if h.catalog.Source("s") != nil {
		t.Error("the source is still served")
	}
	h.capture("t(a)")
	h.wantDeltas("REMOVED t.b")
}

func largeSchema() *catalog.Schema {
	tables := make(texts, 5000)
	name := func(i int) string {
		return string([]byte{'t', 'a' + byte(i%26), 'a' + byte(i/26%26), 'a' + byte(i/676)})
	}
	for i := range tables {
		columns := texts{"id#1*", "parent_id#2>" + name(i/2) + ".id"}
		for j := 3; j <= 20; j++ {
			columns = append(columns, fmt.Sprintf("column%d#%d:String/text", j, j))
		}
		tables[i] = fmt.Sprintf("%s#%d(%s)", name(i), i, strings.Join(columns, ", "))
	}
	return schemaOf("e", tables...)
}

func captureOnto(b *testing.B, previous *catalog.Catalog, schema *catalog.Schema) *catalog.Catalog {
	draft := versioning.Next(previous, time.Now())
	if err := draft.Capture("s", versioning.SourceOptions{}, schema); err != nil {
		b.Fatal(err)
	}
	next, _ := draft.Finish()
	return next
}

func BenchmarkFirstCapture(b *testing.B) {
	schema := largeSchema()
	for b.Loop() {
		captureOnto(b, &catalog.Catalog{}, schema)
	}
}

func BenchmarkOneColumnChange(b *testing.B) {
	schema := largeSchema()
	first := captureOnto(b, &catalog.Catalog{}, schema)
	schema.Tables[9].Columns[9].Name = "renamed"
	for b.Loop() {
		captureOnto(b, first, schema)
	}
}
