package sqltext

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// overridable are the functions of SQL whose names a function of the catalog may take.
var overridable = strings.Fields(`date_trunc to_char regexp_match regexp_replace cardinality array_to_string string_agg array_agg
jsonb_typeof json_typeof jsonb_array_length json_array_length stddev stddev_samp stddev_pop variance var_samp var_pop`)

// CheckFunction finds what is wrong with a function of the catalog, whatever the types of its arguments.
func CheckFunction(c *catalog.Catalog, name string) error {
	_, builtIn := functions[name]
	if (builtIn || isAggregate(name)) && !slices.Contains(overridable, name) {
		return fmt.Errorf("SQL has a function %s already: choose another name", name)
	}
	f := c.Functions()[name]
	args := slices.Repeat([]value{{expr: query.Null(catalog.Type{})}}, len(f.Args))
	if err := syntax.Catch(func() { newBinder(Env{Catalog: c}).body(name, f.SQL, f.Args, args) }); err != nil {
		return err
	}
	if f.Inverse != "" {
		if err := syntax.Catch(func() { newBinder(Env{Catalog: c}).body(name, f.Inverse, f.Args, args) }); err != nil {
			return fmt.Errorf("inverse: %w", err)
		}
	}
	return nil
}

// function finds a function of SQL or of the catalog. The latter is written out where it is called.
func (b *binder) function(name string) (function, bool) {
	f, ok := b.catalog.Functions()[name]
	if builtIn, known := functions[name]; known && !ok {
		return builtIn, true
	}
	return function{len(f.Args), len(f.Args), func(in invocation) query.Expr {
		if i := slices.Index(b.calling, name); i >= 0 {
			panic(in.parsed.Errorf("functions form a cycle: %s -> %s", strings.Join(b.calling[i:], " -> "), name))
		}
		if slices.ContainsFunc(in.args, func(arg value) bool { return len(query.Subqueries(arg.expr)) > 0 }) {
			panic(in.parsed.Errorf("a subquery cannot be an argument of %s", name))
		}
		var result query.Expr
		if err := syntax.Catch(func() { result = b.body(name, f.SQL, f.Args, in.args) }); err != nil {
			panic(in.parsed.Around(err, "in the function %s,", name))
		}
		if call, ok := result.(*query.Call); ok && f.Inverse != "" {
			marked := *call
			marked.Invertible = true
			result = &marked
		}
		if b.applied != nil && f.Inverse != "" && result != in.args[0].expr {
			b.applied[result] = application{name, in.args[0].expr}
		}
		return result
	}}, ok
}

func (b *binder) body(name, text string, names []string, args []value) query.Expr {
	defer func(calling []string, noSubqueries bool) { b.calling, b.noSubqueries = calling, noSubqueries }(b.calling, b.noSubqueries)
	b.calling = append(b.calling, name)
	b.noSubqueries = true
	s := &scope{clause: "a function"}
	for i, arg := range args {
		s.arguments = append(s.arguments, &term{candidate{name: names[i]}, arg})
	}
	return b.typed(syntax.ParseExpr(text), s)
}

// named binds a name: an argument inside a function, and otherwise a column.
func (b *binder) named(name syntax.Path, s *scope) value {
	if found := lookUp(b, name[0], s.arguments); len(name) == 1 && len(found) > 0 {
		query.Inspect(found[0].expr, func(query.Expr) { b.spend(name.Pos(), 1) })
		return found[0].value
	}
	return value{at: name.Pos(), expr: b.column(name, s).read()}
}
