package versioning_test

import (
	"testing"

	"qis/catalog"
	"qis/versioning"
)

func setLinks(links ...versioning.Link) func(*versioning.Draft) error {
	return func(d *versioning.Draft) error { return d.SetLinks(links, texts{"s", "o"}) }
}

func TestLinkLifetime(t *testing.T) {
	link := versioning.Link{From: texts{"s.sale.track_id"}, To: texts{"o.track.id"}, Reverse: "sales"}
	h := start(t, "sale#1(track_id#1)")
	h.do(setLinks(link))
	h.want("sale(track_id)")
	h.do(func(d *versioning.Draft) error {
		return d.Capture("o", versioning.SourceOptions{}, schemaOf("", "track(id:BigInt*)"))
	})
	h.do(setLinks(link))
	h.want("sale(track_id) track:o_track", "o_track(id) sales:sale")
	linked := h.catalog
	if h.do(setLinks(link)); h.catalog != linked {
		t.Error("the same links made a version")
	}

	h.capture("sold#1(track_id#1)")
	h.do(setLinks(link))
	h.capture("sold#1(track_id#1:String)")
	link.From = texts{"s.sold.track_id"}
	h.do(setLinks(link))
	h.want("sale=sold(track_id|track_id_v2) track:o_track", "sold(track_id|track_id_v2) track:o_track", "o_track(id) sales:sale")
	if got := h.table("sold").Relations[0]; got.KeyTypes[0] != catalog.BigInt.Type() || got.Cast {
		t.Errorf("got %+v", got)
	}
	h.do(setLinks())
	h.want("sale=sold(track_id|track_id_v2)", "sold(track_id|track_id_v2)", "o_track(id)")
}

func TestLinkOptions(t *testing.T) {
	h := start(t, "a(n, b_id>b.id)", "b(id*, code:String)")
	h.capture("a(n, b_id)", "b(id*, code:String)")
	h.do(setLinks(
		versioning.Link{From: texts{"s.a.n"}, To: texts{"s.b.code"}, Cast: true, Many: true},
		versioning.Link{From: texts{"s.a.b_id"}, To: texts{"s.b.id"}, Name: "b"},
	))
	h.want("a(n, b_id) b:b bs:b", "b(id, code) as:a-")
	if got := h.table("a").Relations[1]; !got.Cast || !got.Many || got.Aggregate != "bs_aggregate" || got.KeyTypes[0] != catalog.String.Type() {
		t.Errorf("got %+v", got)
	}
}

func TestBadLinks(t *testing.T) {
	h := start(t, "a(n, m)", "b(id*, code:String)")
	for message, link := range map[string]versioning.Link{
		"qis.yaml:9: link: s.a.n is Int and s.b.code is String, which cannot be compared: add `cast: text`": {From: texts{"s.a.n"}, To: texts{"s.b.code"}},

		"did you mean code?":    {From: texts{"o.t.waits"}, To: texts{"s.b.cod"}},
		"there is no source x":  {From: texts{"x.a.n"}, To: texts{"s.b.id"}},
		"source.table.column":   {From: texts{"a.n"}, To: texts{"s.b.id"}},
		"not 2 and 1":           {From: texts{"s.a.n", "s.a.m"}, To: texts{"s.b.id"}},
		"not in one table":      {From: texts{"s.a.n", "s.b.id"}, To: texts{"s.b.id", "s.b.id"}},
		"already has a field m": {From: texts{"s.a.n"}, To: texts{"s.b.id"}, Name: "m"},
		"not a GraphQL name":    {From: texts{"s.a.n"}, To: texts{"s.b.id"}, Reverse: "a b"},
	} {
		link.Place = "qis.yaml:9"
		h.refuses(message, setLinks(link))
	}
}
