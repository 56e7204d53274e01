package config

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/declare"
)

// viewKinds lists, for each kind of view, the keys that it needs, and then those that it may have.
var viewKinds = map[string][2][]string{
	"sql":     {nil, {"key"}},
	"merge":   {{"key"}, {"reconcile"}},
	"tables":  {{"name_as"}, {"key"}},
	"unpivot": {{"name_as", "value_as"}, {"keep", "key"}},
}

func (r *reader) view(named entry) declare.View {
	view := declare.View{View: catalog.View{Name: named.key}, Place: r.place(named.line)}
	what, before := "view "+show(named.key), len(r.mistakes)
	if !catalog.Legal(named.key) {
		r.fail(named.line, "the name of %s must be %s", what, nameRule)
	}
	r.keyed(what, named, fields{
		"description": func(e entry) { view.Description = r.remark(e) },
		"key":         func(e entry) { view.Key = r.names(e) },
		"sql":         func(e entry) { view.SQL = r.sql(e) },
		"merge": func(e entry) {
			view.Merge = r.names(e)
			if len(view.Merge) == 1 {
				r.reject(e, "a list of two or more tables")
			}
		},
		"reconcile": func(e entry) {
			if rules := mapOf(r, e, r.sql); len(rules) > 0 {
				view.Reconcile = rules
			}
		},
		"tables":   func(e entry) { view.Tables = r.names(e) },
		"unpivot":  r.into(&view.Unpivot),
		"keep":     func(e entry) { view.Keep = r.names(e) },
		"name_as":  r.into(&view.NameAs),
		"value_as": r.into(&view.ValueAs),
	})
	if len(r.mistakes) == before {
		r.checkViewKind(what, named)
	}
	return view
}

func (r *reader) checkViewKind(what string, v entry) {
	i := slices.IndexFunc(v.entries, func(e entry) bool { _, isKind := viewKinds[e.key]; return isKind })
	if i < 0 {
		r.fail(v.line, "%s needs one of the keys sql, merge, tables and unpivot", what)
		return
	}
	kind := v.entries[i].key
	needed, optional := viewKinds[kind][0], viewKinds[kind][1]
	for _, e := range v.entries {
		if !slices.Contains(slices.Concat(needed, optional, []string{kind, "description"}), e.key) {
			r.fail(e.line, "%s has %s, so it cannot have %s", what, kind, e.key)
		}
	}
	for _, key := range needed {
		if v.find(key) < 0 {
			r.fail(v.line, "%s has %s, so it needs the key %s", what, kind, key)
		}
	}
}

func (r *reader) functions(e entry) (functions []declare.Function) {
	for _, named := range r.entries(e.key, e.value) {
		if slices.ContainsFunc(functions, func(f declare.Function) bool { return strings.EqualFold(f.Name, named.key) }) {
			r.fail(named.line, "function %s differs from another only in case, which SQL ignores", show(named.key))
		}
		functions = append(functions, r.function(named))
	}
	return functions
}

func (r *reader) function(named entry) declare.Function {
	function := declare.Function{Name: named.key, Place: r.place(named.line)}
	what := "function " + show(named.key)
	if !catalog.Legal(named.key) {
		r.fail(named.line, "the name of %s must be %s", what, nameRule)
	}
	r.keyed(what, named, fields{
		"args": func(e entry) {
			if e.shape != list || len(e.items) > 0 {
				function.Args = r.names(e)
			}
		},
		"sql":     func(e entry) { function.SQL = r.sql(e) },
		"inverse": func(e entry) { function.Inverse = r.sql(e) },
	}, "sql")
	if len(slices.Compact(slices.Sorted(slices.Values(function.Args)))) < len(function.Args) {
		r.fail(named.line, "%s has two arguments of one name", what)
	}
	if function.Inverse != "" && len(function.Args) != 1 {
		r.fail(named.line, "%s has an inverse, so it must have one argument", what)
	}
	return function
}

// sql is text that is stored and shown, so the environment is never written into it.
func (r *reader) sql(e entry) string {
	text := strings.TrimRight(e.text, " \t\n")
	if !e.scalar() || text == "" {
		r.reject(e, "SQL text")
	}
	return text
}
