package differential

import (
	"fmt"
	"regexp"
	"strings"

	"qis/catalog"
	"qis/internal/e2e/harness"
)

// This part of the generator writes figures, groups, and what applies to JSON, lists and searches.

// spreadOf computes from exact numbers, as qis does.
func spreadOf(function, column string) string { return function + "(" + column + "::numeric)::float8" }

// figure is a function of a column, as a path of two fields and as SQL.
func (g *graphWriter) figure(r reading, functions ...string) (function, column, sql string) {
	function, column = oneOf(g.Rand, functions...), oneOf(g.Rand, "k", "b", "d", "f")
	switch {
	case function[0] == 'm':
		column = oneOf(g.Rand, column, "s", "dt")
	case function != "sum" && function != "avg":
		column = oneOf(g.Rand, "k", "d", "f")
		return function, column, spreadOf(function, r.alias+"."+column)
	}
	return function, column, function + "(" + r.alias + "." + column + ")"
}

// count has the arguments of a count, of which the first has some name.
func (g *graphWriter) count(r reading, name string) both {
	var names, columns, present []string
	for _, i := range g.Perm(len(worldColumns))[:g.IntN(3)] {
		column := r.alias + "." + worldColumns[i].name
		names, columns, present = append(names, worldColumns[i].name), append(columns, column), append(present, column+" IS NOT NULL")
	}
	if names == nil {
		return both{"", "count(*)"}
	}
	distinct := oneOf(g.Rand, both{"false", ""}, both{"true", "DISTINCT "})
	return both{
		fmt.Sprintf("%s: [%s] distinct: %s", name, strings.Join(names, " "), distinct.graph),
		fmt.Sprintf("count(%s(%s)) FILTER (WHERE %s)", distinct.sql, strings.Join(columns, ", "), strings.Join(present, " AND ")),
	}
}

func (g *graphWriter) figures(r reading) both {
	count := g.count(r, "columns")
	if count.graph != "" {
		count.graph = "(" + count.graph + ")"
	}
	fields := []both{{"count" + count.graph, "'count', " + count.sql}}
	for range g.IntN(3) {
		function, column, sql := g.figure(r, "sum", "avg", "min", "max", oneOf(g.Rand, "stddev", "variance", "stddev_pop", "var_pop", "stddev_samp", "var_samp"))
		inner := object([]both{{column, harness.Quoted(column) + ", " + sql}})
		fields = append(fields, g.aliased(both{function + inner.graph, inner.sql}))
	}
	all := object(fields)
	return both{"aggregate" + all.graph, "'aggregate', " + all.sql}
}

func (g *graphWriter) summary(field string, r reading) both {
	where := g.anyWhere(r)
	arguments, rows := "where: "+where.graph, r.rows(where.sql)
	order := g.order(r)
	if g.IntN(3) == 0 {
		arguments += " limit: 3 offset: 1"
		rows = " FROM (SELECT *" + rows + " ORDER BY " + order.sql + " LIMIT 3 OFFSET 1) " + r.alias
	}
	fields := []both{g.figures(r)}
	if g.IntN(3) == 0 {
		fields = append(fields, both{"nodes {id}", fmt.Sprintf("'nodes', to_json(ARRAY(SELECT json_build_object('id', %s.id)%s ORDER BY %s))", r.alias, rows, order.sql)})
	}
	all := object(fields)
	return both{field + "_aggregate(" + arguments + " order_by: [" + order.graph + "])" + all.graph, "(SELECT " + all.sql + rows + ")"}
}

func (g *graphWriter) numberTest() both {
	return oneOf(g.Rand, both{"{_gt: 1}", " > 1"}, both{"{_eq: 0}", " = 0"}, both{"{_lte: 2}", " <= 2"}, both{"{_in: [0, 3]}", " IN (0, 3)"}, both{"{_is_null: true}", " IS NULL"})
}

// figureTest is a condition on a figure other than a count.
func (g *graphWriter) figureTest(r reading) both {
	function, column, sql := g.figure(r, "sum", "avg", "min", "max")
	test := g.numberTest()
	switch column {
	case "s":
		test = both{`{_gte: "a"}`, " >= 'a'"}
	case "dt":
		test = both{`{_lt: "2024-03-01"}`, " < '2024-03-01'"}
	}
	return both{fmt.Sprintf("{%s: {%s: %s}}", function, column, test.graph), sql + test.sql}
}

// figureOrder is a term of a sort by a figure, less the direction in its SQL.
func (g *graphWriter) figureOrder(r reading, direction string) both {
	if g.IntN(3) == 0 {
		return both{"{count: " + direction + "}", "count(*)"}
	}
	function, column, sql := g.figure(r, "sum", "avg", "min", "max", "variance")
	return both{fmt.Sprintf("{%s: {%s: %s}}", function, column, direction), sql}
}

// byFigures is a condition on the figures of related rows.
func (g *graphWriter) byFigures(field string, target reading, depth int) both {
	test, filter := g.figureTest(target), both{"", "true"}
	if g.IntN(2) == 0 {
		count, predicate := g.count(target, "arguments"), g.numberTest()
		filter = g.where(target, depth-1)
		test = both{fmt.Sprintf("{count: {%s filter: %s predicate: %s}}", count.graph, filter.graph, predicate.graph), count.sql + predicate.sql}
	}
	return both{"{" + field + "_aggregate: " + test.graph + "}", "coalesce((SELECT " + test.sql + target.rows(filter.sql) + "), false)"}
}

func (g *graphWriter) groups(field string, r reading) both {
	var keys, values []both
	for _, i := range g.Perm(len(worldColumns))[:1+g.IntN(2)] {
		name := worldColumns[i].name
		keys, values = append(keys, both{name, name}), append(values, both{name, harness.Quoted(name) + ", " + name})
	}
	by, where := joined(keys, ", "), g.anyWhere(r)
	arguments := "by: [" + by.graph + "] where: " + where.graph
	if g.IntN(2) == 0 {
		period, zone := oneOf(g.Rand, "YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR"), oneOf(g.Rand, zones...)
		start := fmt.Sprintf("date_trunc('%s', ts, '%s')", period, zone)
		arguments += " buckets: {ts: " + period + "} time_zone: " + g.input(catalog.String, []string{zone}, false).graph
		by.sql += ", " + start
		values = append(values, both{"ts", "'ts', to_char(" + start + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`})
	}

	count := g.numberTest()
	test := g.figureTest(r)
	having := oneOf(g.Rand, both{"{}", "true"}, both{"{}", "true"}, test,
		both{"{_or: [{count: " + count.graph + "} {_not: " + test.graph + "}]}", "count(*)" + count.sql + " OR NOT " + test.sql})
	first := oneOf(g.Rand, g.figureOrder(r, "desc"), both{"{key: {" + keys[0].graph + ": desc}}", keys[0].sql})

	key := object(values)
	group := object([]both{{"key" + key.graph, "'key', " + key.sql}, g.figures(r)})
	return both{
		fmt.Sprintf("%s_groups(%s having: %s order_by: [%s] limit: 5) %s", field, arguments, having.graph, first.graph, group.graph),
		fmt.Sprintf("to_json(ARRAY(SELECT %s%s GROUP BY %s HAVING %s ORDER BY %s DESC, %[3]s LIMIT 5))", group.sql, r.rows(where.sql), by.sql, having.sql, first.sql),
	}
}

// page is the first of a connection.
func (g *graphWriter) page(field string, r reading, depth int) both {
	where, order, row := g.anyWhere(r), g.order(r), g.row(r, depth)
	total := "(SELECT count(*)" + r.rows(where.sql) + ")"
	return both{
		fmt.Sprintf("%s_connection(first: 2 where: %s order_by: [%s]) {totalCount nodes %s pageInfo {hasNextPage}}", field, where.graph, order.graph, row.graph),
		fmt.Sprintf("json_build_object('totalCount', %s, 'nodes', ARRAY(SELECT %s%s ORDER BY %s LIMIT 2), 'pageInfo', json_build_object('hasNextPage', %[1]s > 2))",
			total, row.sql, r.rows(where.sql), order.sql),
	}
}

// jsonLiteral writes JSON as GraphQL does, with bare keys.
func jsonLiteral(text string) string {
	return regexp.MustCompile(`"(\w+)":`).ReplaceAllString(text, "$1:")
}

// specialComparison is one of JSON, of a list, or of text against a pattern or some words.
func (g *graphWriter) specialComparison(r reading) both {
	compare := func(column string, operator, operand both) both {
		return both{"{" + column + ": {" + operator.graph + ": " + operand.graph + "}}", r.alias + "." + column + " " + operator.sql + " " + operand.sql}
	}
	words := g.input(catalog.String, []string{oneOf(g.Rand, "a", "b", "l"), oneOf(g.Rand, "a", "b", "c")}[:1+g.IntN(2)], true)
	switch choice := g.IntN(7); {
	case choice == 0:
		part := oneOf(g.Rand, jsonParts...)
		g.forget(words)
		return compare("j", oneOf(g.Rand, both{"_contains", "@>"}, both{"_contained_in", "<@"}), both{jsonLiteral(part), harness.Quoted(part)})
	case choice == 1:
		return compare("j", oneOf(g.Rand, both{"_has_keys_any", "?|"}, both{"_has_keys_all", "?&"}), words)
	case choice < 4 && r.inPostgres():
		return compare("tags", oneOf(g.Rand, both{"_contains", "@>"}, both{"_contained_in", "<@"}, both{"_overlaps", "&&"}), words)
	}

	g.forget(words)
	text := func(options ...string) both {
		return g.input(catalog.String, []string{oneOf(g.Rand, options...)}, false)
	}
	switch choice := g.IntN(4); {
	case choice == 0:
		return compare("j", both{"_has_key", "?"}, text("a", "b", "c"))
	case choice == 1 && r.inPostgres():
		wanted := text("b", "ab or 2", "ab -b")
		return both{"{s: {_search: " + wanted.graph + "}}", "to_tsvector(" + r.alias + ".s) @@ websearch_to_tsquery(" + wanted.sql + ")"}
	}
	operator := oneOf(g.Rand, both{"_regex", "~"}, both{"_iregex", "~*"}, both{"_nregex", "!~"}, both{"_niregex", "!~*"})
	return compare("s", operator, text("^a", "b$", "^.$", `a\s?b`, "[A-Z]", `\d|%`, "^(a|z)[_%]*$", "É"))
}

// forget takes back the last input, since a variable must be used.
func (g *graphWriter) forget(input both) {
	if name, isVariable := strings.CutPrefix(input.graph, "$"); isVariable {
		delete(g.variables, name)
		g.declarations = g.declarations[:len(g.declarations)-1]
	}
}

func (r reading) inPostgres() bool { return strings.HasPrefix(r.source, "pg") }

func (g *graphWriter) atPath(r reading) both {
	path := oneOf(g.Rand, both{"$", "{}"}, both{"a", "{a}"}, both{"$.b.c", "{b,c}"}, both{"l[1]", "{l,1}"}, both{"[2].a", "{2,a}"})
	return both{`j(path: "` + path.graph + `")`, r.alias + ".j #> " + harness.Quoted(path.sql)}
}
