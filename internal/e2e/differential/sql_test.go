package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestGeneratedSQLEqualsPostgreSQL(t *testing.T) {
	w, withRows := newWorld(t, nil), 0
	refused := map[int]bool{}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		g := &sqlWriter{Rand: random, source: sourcePicker(random), variables: map[string]any{}, literals: map[string]string{}}
		text, ordered := g.statement()
		used := regexp.MustCompile(`:p\d+`).FindAllString(text, -1)
		maps.DeleteFunc(g.variables, func(name string, _ any) bool { return !slices.Contains(used, ":"+name) })
		direct := regexp.MustCompile(`\b(`+strings.Join(worldSources, "|")+`)\.`).ReplaceAllString(text, "")
		direct = regexp.MustCompile(`:p\d+`).ReplaceAllStringFunc(direct, func(name string) string { return g.literals[name[1:]] })
		answer, err := oracleJSON(t, w.oracle, rowsAsJSON(direct))
		if err != nil {
			t.Errorf("seed %d: PostgreSQL refuses %s: %v", seed, direct, err)
			continue
		}
		if strings.Contains(string(answer), `"c0"`) {
			withRows++
		}
		for mode, c := range w.gateways {
			response := c.RunSQL(harness.AsOwner(t), text, g.variables, gateway.Options{Explain: true})
			if slices.Contains(harness.Codes(response), "UNSUPPORTED") {
				refused[seed] = true // it orders text that only the gateway could compute
				continue
			}
			agrees(t, fmt.Sprintf("seed %d, %s: %s %v", seed, mode, text, g.variables), response, answer, ordered)
		}
	}
	if len(refused) > 1+*seedCount/100 {
		t.Errorf("the seeds %v are refused", slices.Sorted(maps.Keys(refused)))
	}
	if withRows < *seedCount/2 {
		t.Errorf("only %d of %d queries have rows", withRows, *seedCount)
	}
}

// sqlWriter writes random queries that cannot fail, and whose rows do not depend on the plan.
type sqlWriter struct {
	*rand.Rand
	source    func() string
	names     int
	variables map[string]any
	literals  map[string]string
	with      []sqlTable
}

// sqlScope lists the expressions that can be read, by type.
type sqlScope map[catalog.Kind][]string

type sqlTable struct {
	text  string
	kinds []catalog.Kind
}

func (s sqlScope) plus(other sqlScope) sqlScope {
	both := sqlScope{}
	for kind := range sqlTypes {
		both[kind] = slices.Concat(s[kind], other[kind])
	}
	return both
}

var (
	sqlKinds = []catalog.Kind{catalog.Int, catalog.Int, catalog.Int, catalog.BigInt, catalog.Decimal, catalog.Float, catalog.String, catalog.String, catalog.Date, catalog.Boolean}
	sqlTypes = map[catalog.Kind]string{
		catalog.Int: "int", catalog.BigInt: "bigint", catalog.Decimal: "numeric", catalog.Float: "float8",
		catalog.String: "text", catalog.Date: "date", catalog.Boolean: "boolean", catalog.DateTime: "timestamptz", catalog.JSON: "jsonb",
	}
	// In a form, $ and a letter stand for an expression of a type; $X is the form's own type and $Y any one other. $Z is a time zone.
	formKinds = map[string]catalog.Kind{
		"$I": catalog.Int, "$L": catalog.BigInt, "$D": catalog.Decimal, "$F": catalog.Float, "$S": catalog.String, "$T": catalog.Date, "$B": catalog.Boolean,
		"$M": catalog.DateTime, "$J": catalog.JSON,
	}
	formHole    = regexp.MustCompile(`\$[A-Z]`)
	commonForms = []string{"coalesce($X, $X)", "nullif($X, $X)", "CASE WHEN $B THEN $X ELSE $X END", "CASE $Y WHEN $Y THEN $X END", "greatest($X, $X)", "least($X, $X)"}
	sqlForms    = map[catalog.Kind][]string{
		catalog.Int: {
			"$I + $I", "$I - $I", "$I % 100 * 3", "$I / nullif($I, 0)", "$I % nullif($I, 0)", "- $I", "abs($I)", "length($S)", "strpos($S, $S)",
			"$T - $T", "CAST($D % 1000 AS int)", "CAST($F AS int)", "CAST(extract(dow FROM $T) AS int)",
			"cardinality(ARRAY[$I, $I])", "(ARRAY[$I, $I])[$I]", "CAST(extract(hour FROM $M AT TIME ZONE $Z) AS int)", "CAST(extract(day FROM $M - $M) AS int)",
		},
		catalog.BigInt:  {"$L + $I", "$L / 2", "$L % 5", "CAST($I AS bigint)"},
		catalog.Decimal: {"$D + $D", "$D - $I", "$D * $I", "round($D / nullif($D, 0), 3)", "round($D, 1)", "floor($D)", "ceil($D)", "abs($D)", "CAST($L AS numeric)", "CAST(extract(year FROM $T) AS numeric)"},
		catalog.Float:   {"$F + $F", "$F * 2", "$F / 4", "$F - $I", "round($F)", "floor($F)", "abs($F)"},
		catalog.String: {
			"$S || $S", "lower($S)", "upper($S)", "substr($S, $I % 4, 2)", "left($S, $I % 3)", "right($S, $I % 3)", "replace($S, 'a', $S)", "btrim($S, 'a')",
			"concat($S, $I)", "concat_ws('-', $S, $S)", "split_part($S, ' ', 1)", "CAST($I AS text)", "CAST($T AS text)",
			"$J ->> 'a'", "$J #>> '{b,c}'", "$J -> 'l' ->> $I", "jsonb_typeof($J -> 'b')", "regexp_replace($S, '[ab]', '<\\&>', 'g')", "(regexp_match($S, '(.)(.)'))[2]",
			"to_char($T, 'Dy DD Mon YYYY, IYYY-IW Q')", "to_char($M AT TIME ZONE $Z, 'YYYY-MM-DD HH24:MI')", "to_char($D, 'FM9990.00')", "array_to_string(ARRAY[$S, $S], '/')",
		},
		catalog.Date:     {"$T + $I % 50", "$T - 1", "CAST(date_trunc('month', $T) AS date)", "CAST($T + interval '1 month 2 days' AS date)", "CAST($M AT TIME ZONE $Z AS date)"},
		catalog.DateTime: {"date_trunc('week', $M)", "date_trunc('day', $M, $Z)", "$M + interval '1 month'", "$M - $I % 9 * interval '90 minutes'", "$M AT TIME ZONE 'UTC' AT TIME ZONE $Z"},
		catalog.JSON:     {"$J -> 'b'", "$J -> 2", "$J #> '{l}'", "$J || '[0]'"},
		catalog.Boolean: {
			"$Y = $Y", "$Y <> $Y", "$Y < $Y", "$Y >= $Y", "$I = $D", "$I <= $L", "$F > $I", "$Y IS NULL", "$Y IS NOT NULL", "$Y IS DISTINCT FROM $Y",
			"$B AND $B", "$B OR $B", "$B OR $B", "NOT $B", "$B IS NOT TRUE", "$Y BETWEEN $Y AND $Y", "$Y IN ($Y, $Y)", "$Y NOT IN ($Y, $Y)",
			"$S LIKE 'a%'", "$S NOT ILIKE '_'", `$S LIKE '%\%'`, "$S LIKE $S", "$S ILIKE 'É%'",
			"$S ~ '^a.?b'", "$S !~* '[a-c]$'", "$I = ANY (ARRAY[$I, $I])", "$I <> ALL (ARRAY[$I, 2])", "ARRAY[$I, $I] && ARRAY[1, 2]", "ARRAY[$S, $S] @> ARRAY['a']",
			`$J @> '{"a": 1}'`, "$J ? $S", "$J ?| ARRAY['l', 'c']", "$M < $M", "$M - $M > interval '1 day'",
		},
	}
)

func (g *sqlWriter) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }

func (g *sqlWriter) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *sqlWriter) kind() catalog.Kind { return oneOf(g.Rand, sqlKinds...) }

func (g *sqlWriter) kinds() []catalog.Kind {
	return []catalog.Kind{catalog.Int, g.kind(), g.kind()}[:1+g.IntN(3)]
}

func (g *sqlWriter) parameter(kind catalog.Kind, values ...string) string {
	name, literals := g.name("p"), []string{}
	for _, value := range values {
		literals = append(literals, harness.Quoted(value)+"::"+sqlTypes[kind])
	}
	g.variables[name], g.literals[name] = gateway.Text(values), strings.Join(literals, ", ")
	return ":" + name
}

func (g *sqlWriter) value(kind catalog.Kind) string { return oneOf(g.Rand, worldValues[kind]...) }

func (g *sqlWriter) leaf(s sqlScope, kind catalog.Kind) string {
	if len(s[kind]) > 0 && !g.chance(5) {
		return oneOf(g.Rand, s[kind]...)
	}
	constant := harness.Quoted(g.value(kind))
	if g.chance(4) {
		constant = g.parameter(kind, g.value(kind))
	} else if g.chance(12) {
		constant = "NULL"
	}
	return "CAST(" + constant + " AS " + sqlTypes[kind] + ")"
}

func (g *sqlWriter) expr(s sqlScope, kind catalog.Kind, depth int) string {
	if depth <= 0 {
		return g.leaf(s, kind)
	}
	form, other := oneOf(g.Rand, sqlForms[kind]...), g.kind()
	if g.chance(5) && kind != catalog.JSON {
		form = oneOf(g.Rand, commonForms...)
	}
	return "(" + formHole.ReplaceAllStringFunc(form, func(hole string) string {
		if hole == "$Z" {
			return harness.Quoted(oneOf(g.Rand, zones...))
		}
		of := map[string]catalog.Kind{"$X": kind, "$Y": other}
		if fixed, ok := formKinds[hole]; ok {
			of[hole] = fixed
		}
		return g.expr(s, of[hole], depth-1-g.IntN(2))
	}) + ")"
}

// condition may hold subqueries, which may read s.
func (g *sqlWriter) condition(s sqlScope, depth int) string {
	kind, not := g.kind(), oneOf(g.Rand, "", "NOT ")
	switch choice := g.IntN(10); {
	case choice < 2 && depth > 0:
		return "(" + g.expr(s, kind, g.IntN(3)-1) + " " + not + "IN (" + g.query([]catalog.Kind{kind}, oneOf(g.Rand, s, nil), depth-1) + "))"
	case choice < 4 && depth > 0:
		return "(" + not + "EXISTS (" + g.query(g.kinds(), s, depth-1) + "))"
	case choice < 6 && depth > 0:
		return "(" + g.condition(s, depth-g.IntN(2)) + oneOf(g.Rand, " AND ", " OR ") + g.condition(s, depth-1) + ")"
	case choice == 6:
		return "(" + g.leaf(s, kind) + " " + not + "IN (" + g.parameter(kind, g.value(kind), g.value(kind), g.value(kind)) + "))"
	}
	return g.expr(s, catalog.Boolean, 1+g.IntN(2))
}

func (g *sqlWriter) table(depth int) (string, sqlScope) {
	alias, s := g.name("x"), sqlScope{}
	var derived sqlTable
	if len(g.with) > 0 && g.chance(3) {
		derived = oneOf(g.Rand, g.with...)
	} else if depth > 0 && g.chance(3) {
		derived.kinds = g.kinds()
		derived.text = "(" + g.query(derived.kinds, nil, depth-1) + ")"
	}
	for i, kind := range derived.kinds {
		s[kind] = append(s[kind], fmt.Sprintf("%s.c%d", alias, i))
	}
	if derived.text == "" {
		return g.sourceTable()
	}
	return derived.text + " " + alias, s
}

func (g *sqlWriter) sourceTable() (string, sqlScope) {
	alias, s := g.name("x"), sqlScope{}
	for _, column := range worldColumns {
		s[column.kind] = append(s[column.kind], alias+"."+column.name)
	}
	s[catalog.JSON], s[catalog.DateTime] = []string{alias + ".j"}, []string{alias + ".ts"}
	return g.source() + "." + oneOf(g.Rand, "t0", "t0", "t0", "t1", "t1", "t1", "t2", "t2", "twins", "twins", "twins", "vacant") + " " + alias, s
}

// match equates something of each of two scopes. Both have an Int.
func (g *sqlWriter) match(left, right sqlScope) string {
	leftKind := g.kind()
	rightKind := leftKind
	if leftKind == catalog.Int && g.chance(4) {
		rightKind = oneOf(g.Rand, catalog.BigInt, catalog.Decimal, catalog.Float)
	}
	if len(left[leftKind]) == 0 || len(right[rightKind]) == 0 {
		leftKind, rightKind = catalog.Int, catalog.Int
	}
	return oneOf(g.Rand, left[leftKind]...) + " = " + oneOf(g.Rand, right[rightKind]...)
}

func (g *sqlWriter) joinWithoutOn() (string, sqlScope) {
	left, s := g.sourceTable()
	right, more := g.sourceTable()
	if g.chance(3) {
		return left + oneOf(g.Rand, ", ", " CROSS JOIN ") + right, s.plus(more)
	}
	column := oneOf(g.Rand, worldColumns...)
	alias, kind := g.name("x"), oneOf(g.Rand, "", "LEFT", "RIGHT", "FULL")
	text := fmt.Sprintf("(SELECT %s AS merged, %s AS near, %s AS far FROM %s %s JOIN %s USING (%[1]s)) %[7]s",
		column.name, g.leaf(s, catalog.Int), g.leaf(more, catalog.Int), left, kind, right, alias)
	return text, sqlScope{column.kind: {alias + ".merged"}}.plus(sqlScope{catalog.Int: {alias + ".near", alias + ".far"}})
}

func (g *sqlWriter) from(depth int) (string, sqlScope) {
	if g.chance(8) {
		return g.joinWithoutOn()
	}
	text, s := g.table(depth)
	for range g.IntN(2 + min(depth, 2)) {
		right, more := g.table(depth)
		kind, on := oneOf(g.Rand, "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"), g.match(s, more)
		switch choice := g.IntN(8); {
		case choice == 0:
			on += " AND " + g.match(s, more)
		case kind == "FULL JOIN": // PostgreSQL needs an equality
		case choice == 1:
			on += " AND " + g.condition(s.plus(more), depth-1)
		case choice == 2:
			on += " OR " + g.match(s, more)
		}
		text, s = text+" "+kind+" "+right+" ON "+on, s.plus(more)
	}
	return text, s
}

// grouped gives a GROUP BY clause, and what can be read after it.
func (g *sqlWriter) grouped(s sqlScope, depth int) (string, sqlScope) {
	var keys []string
	after := sqlScope{}
	for range g.IntN(3) {
		if kind := g.kind(); len(s[kind]) > 0 {
			key := oneOf(g.Rand, s[kind]...)
			if g.chance(4) {
				key = "coalesce(" + key + ", " + oneOf(g.Rand, s[kind]...) + ")"
			}
			keys, after[kind] = append(keys, key), append(after[kind], key)
		}
	}
	add := func(result catalog.Kind, function string, of catalog.Kind) {
		if len(s[of]) == 0 {
			return
		}
		call := function + "(" + oneOf(g.Rand, "", "", "DISTINCT ") + oneOf(g.Rand, s[of]...) + ")"
		if g.chance(6) {
			call += " FILTER (WHERE " + g.expr(s, catalog.Boolean, 1) + ")"
		}
		after[result] = append(after[result], "CAST("+call+" AS "+sqlTypes[result]+")")
	}
	for _, kind := range []catalog.Kind{catalog.Int, catalog.Decimal, catalog.Float, catalog.String, catalog.Date, catalog.BigInt} {
		add(kind, oneOf(g.Rand, "min", "max"), kind)
	}
	add(catalog.Int, "count", g.kind())
	add(catalog.BigInt, "sum", catalog.Int)
	add(catalog.Float, "sum", catalog.Float)
	add(catalog.Decimal, oneOf(g.Rand, "sum", "avg"), catalog.Decimal)
	add(catalog.Decimal, "avg", catalog.Int)
	add(catalog.Boolean, oneOf(g.Rand, "bool_and", "bool_or"), catalog.Boolean)
	if len(s[catalog.String]) > 0 {
		text := oneOf(g.Rand, s[catalog.String]...)
		after[catalog.String] = append(after[catalog.String],
			fmt.Sprintf("string_agg(%s%s, ',' ORDER BY %[2]s)", oneOf(g.Rand, "", "DISTINCT "), text),
			fmt.Sprintf("(array_agg(%s ORDER BY %[1]s DESC) FILTER (WHERE %s))[1]", text, g.expr(s, catalog.Boolean, 1)))
	}
	clause := " HAVING count(*) >= " + oneOf(g.Rand, "0", "0", "1", "2")
	if len(keys) > 0 {
		clause = " GROUP BY " + strings.Join(keys, ", ") + clause
	}
	if g.chance(4) {
		clause += " AND " + g.condition(after, 0)
	} else if depth > 0 && g.chance(4) {
		clause += " AND count(*) " + oneOf(g.Rand, "", "NOT ") + "IN (" + g.query([]catalog.Kind{catalog.Int}, nil, depth-1) + ")"
	}
	return clause, after
}

func (g *sqlWriter) selection(kinds []catalog.Kind, outer sqlScope, depth int) string {
	text, s := g.from(depth)
	var conditions, outputs []string
	if len(outer[catalog.Int]) > 0 {
		conditions = append(conditions, g.match(s, outer))
	}
	if g.chance(2) {
		conditions = append(conditions, g.condition(s.plus(oneOf(g.Rand, outer, nil)), depth))
	}
	if len(conditions) > 0 {
		text += " WHERE " + strings.Join(conditions, " AND ")
	}
	grouped := g.chance(4)
	if grouped {
		var clause string
		clause, s = g.grouped(s, depth)
		text += clause
	}
	for i, kind := range kinds {
		output := g.expr(s, kind, g.IntN(4)-1)
		if kind == catalog.Boolean && !grouped {
			output = g.condition(s, depth)
		}
		switch choice := g.IntN(12); {
		case choice == 0 && len(s[kind]) > 0 && len(outer) == 0:
			output = g.window(s, kind)
		case choice == 1 && !grouped && kind != catalog.Boolean:
			output = g.scalarSubquery(s, kind)
		}
		outputs = append(outputs, fmt.Sprintf("%s AS c%d", output, i))
	}
	return "SELECT " + oneOf(g.Rand, "", "", "", "DISTINCT ") + strings.Join(outputs, ", ") + " FROM " + text
}

// window is a call whose value does not depend on how ties fall: one that picks a value is sorted by that value.
func (g *sqlWriter) window(s sqlScope, kind catalog.Kind) string {
	value, partition := oneOf(g.Rand, s[kind]...), ""
	if other := g.kind(); len(s[other]) > 0 && g.chance(2) {
		partition = "PARTITION BY " + oneOf(g.Rand, s[other]...)
	}
	over := " OVER (" + partition + " ORDER BY " + value + oneOf(g.Rand, "", " DESC", " NULLS FIRST")
	whole := over + " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
	calls := []string{"first_value(%s)" + over + ")", "last_value(%s)" + over + ")", "nth_value(%s, 2)" + whole}
	switch kind {
	case catalog.Int, catalog.BigInt:
		calls = append(calls, "rank()"+over+")", "dense_rank()"+over+")", "count(%s)"+over+")", "count(*) OVER ("+partition+")")
	case catalog.Decimal, catalog.Float:
		calls = append(calls, "sum(%s)"+over+")", "max(%s) OVER ("+partition+")", "cume_dist()"+over+") * 0")
	}
	return "CAST(" + strings.Replace(oneOf(g.Rand, calls...), "%s", value, 1) + " AS " + sqlTypes[kind] + ")"
}

func (g *sqlWriter) scalarSubquery(outer sqlScope, kind catalog.Kind) string {
	table, s := g.sourceTable()
	value := oneOf(g.Rand, s[kind]...)
	if len(outer[catalog.Int]) > 0 && !g.chance(4) {
		table += " WHERE " + g.match(s, outer)
	}
	switch {
	case g.chance(3):
		return "(SELECT " + value + " FROM " + table + " ORDER BY 1 DESC LIMIT 1)"
	case kind == catalog.Int:
		return "(SELECT CAST(count(" + value + ") AS int) FROM " + table + ")"
	}
	return "(SELECT max(" + value + ") FROM " + table + ")"
}

// order sorts by every column, so that a limit keeps the same rows anywhere.
func (g *sqlWriter) order(columns int) string {
	var terms []string
	for _, i := range g.Perm(columns) {
		terms = append(terms, fmt.Sprint(i+1, oneOf(g.Rand, "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")))
	}
	return " ORDER BY " + strings.Join(terms, ", ")
}

func (g *sqlWriter) limit() string {
	if g.chance(4) {
		return " LIMIT " + g.parameter(catalog.Int, "4")
	}
	return oneOf(g.Rand, " LIMIT 1", " LIMIT 5", " LIMIT 5 OFFSET 2", " OFFSET 1")
}

func (g *sqlWriter) query(kinds []catalog.Kind, outer sqlScope, depth int) string {
	var text string
	if depth > 0 && g.chance(4) {
		operator := oneOf(g.Rand, "UNION", "UNION", "INTERSECT", "EXCEPT") + oneOf(g.Rand, "", " ALL")
		text = "(" + g.query(kinds, outer, depth-1) + ") " + operator + " (" + g.query(kinds, outer, depth-1) + ")"
	} else {
		text = g.selection(kinds, outer, depth)
	}
	if g.chance(12) {
		first := strings.Replace(g.order(len(kinds)), "BY ", "BY c0, ", 1)
		return "SELECT DISTINCT ON (c0) * FROM (" + text + ") " + g.name("x") + first
	}
	if g.chance(6) {
		text += g.order(len(kinds)) + g.limit()
	}
	return text
}

func (g *sqlWriter) statement() (text string, ordered bool) {
	if g.chance(6) {
		named := sqlTable{g.name("w"), g.kinds()}
		text, g.with = "WITH "+named.text+" AS ("+g.query(named.kinds, nil, 1)+") ", []sqlTable{named}
		text += "SELECT * FROM (" + g.query(g.kinds(), nil, 1) + ") whole WHERE c0 IN (SELECT c0 FROM " + named.text + ") OR c0 > 0"
		return text, false
	}
	kinds := append(g.kinds(), g.kind())
	if g.chance(3) {
		return g.selection(kinds, nil, 1+g.IntN(2)) + g.order(len(kinds)) + oneOf(g.Rand, "", " LIMIT 7"), true
	}
	return g.query(kinds, nil, 1+g.IntN(2)), false
}
