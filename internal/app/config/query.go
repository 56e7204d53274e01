package config

import (
	"encoding/json"
	"regexp"
	"strings"

	"qis/catalog"
	"qis/internal/declare"
	"qis/sources"
)

func (r *reader) query(named entry) declare.Query {
	query := declare.Query{Query: catalog.Query{Name: named.key, Declared: true}, Place: r.place(named.line)}
	if !catalog.Legal(named.key) {
		r.fail(named.line, "the name of query %s must be %s", show(named.key), nameRule)
	}
	n := native{Native: sources.Native{Name: named.key}, line: named.line}
	required := []string{"sql"}
	if named.find("native") >= 0 {
		required = []string{"source"}
	}
	r.keyed("query "+show(named.key), named, fields{
		"description": func(e entry) { query.Description = r.remark(e) },
		"author":      func(e entry) { query.Author = r.remark(e) },
		"params":      func(e entry) { query.Params = mapOf(r, e, r.param) },
		"sql":         func(e entry) { query.SQL = r.verbatim(e, "the text of a SELECT") },
		"cache":       func(e entry) { query.Cache = r.duration(e) },
		"refresh":     func(e entry) { query.Refresh = r.duration(e) },
		"source":      r.into(&n.source),
		"native":      func(e entry) { n.SQL = r.verbatim(e, "a query in its source's own SQL") },
		"columns":     func(e entry) { n.columns = mapOf(r, e, r.scalarType) },
	}, required...)
	if n.source != "" || n.SQL != "" || n.columns != nil {
		r.nativeQuery(&query, n)
	}
	if err := query.CheckCache(); err != nil {
		r.fail(named.line, "query %s: %v", show(named.key), err)
	}
	return query
}

func (r *reader) param(named entry) (param catalog.ParamSpec) {
	r.object("parameter "+show(named.key), named.value, fields{
		"description": func(e entry) { param.Description = r.remark(e) },
		"type":        func(e entry) { param.Type = r.scalarType(e) },
		"default": func(e entry) {
			encoded, _ := json.Marshal(r.jsonValue(e.value)) // It holds only what JSON can.
			param.Default = string(encoded)
		},
	})
	return param
}

// remark is text for people, which may be left blank.
func (r *reader) remark(e entry) string {
	if e.empty() {
		return ""
	}
	return strings.TrimSpace(r.text(e))
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// jsonValue keeps every digit of a number.
func (r *reader) jsonValue(v value) any {
	switch v.shape {
	case absent, null:
		return nil
	case list:
		items := []any{}
		for _, item := range v.items {
			items = append(items, r.jsonValue(item))
		}
		return items
	case mapping:
		return mapOf(r, entry{value: v}, func(e entry) any { return r.jsonValue(e.value) })
	}
	text, _ := r.expand(v)
	switch {
	case v.shape == quoted:
		return text
	case jsonNumber.MatchString(text):
		return json.Number(text)
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true")
	}
	return text
}
