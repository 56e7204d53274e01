package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/versioning"
)

// worldRelation joins two tables. It is a link between every pair of sources, named after the source that it leads to.
type worldRelation struct {
	name, from, to string
	near, far      []string
	many           bool
}

var worldLinks = []worldRelation{
	{"one", "t0", "t1", []string{"k"}, []string{"id"}, false},
	{"two", "t1", "t2", []string{"n"}, []string{"id"}, false},
	{"wide", "t2", "t0", []string{"b"}, []string{"id"}, false},
	{"exact", "t1", "t0", []string{"d"}, []string{"id"}, false},
	{"none", "t2", "vacant", []string{"k"}, []string{"id"}, false},
	{"pair", "t0", "t1", []string{"ok", "s"}, []string{"ok", "s"}, true},
	{"day", "t2", "t0", []string{"dt"}, []string{"dt"}, true},
}

func (r worldRelation) reverse() worldRelation {
	return worldRelation{r.name + "_back", r.to, r.from, r.far, r.near, true}
}

func (r worldRelation) link(from, to string) versioning.Link {
	link := versioning.Link{Name: r.name + "_" + to, Reverse: r.reverse().name + "_" + from, Many: r.many}
	for i := range r.near {
		link.From, link.To = append(link.From, from+"."+r.from+"."+r.near[i]), append(link.To, to+"."+r.to+"."+r.far[i])
	}
	return link
}

func everyLink() (links []versioning.Link) {
	for _, relation := range worldLinks {
		for _, from := range worldSources {
			for _, to := range worldSources {
				links = append(links, relation.link(from, to))
			}
		}
	}
	return links
}

func TestGeneratedGraphQLEqualsPostgreSQL(t *testing.T) {
	w := newWorld(t, everyLink())
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		g := &graphWriter{Rand: random, source: sourcePicker(random), variables: map[string]any{}}
		if seed%20 == 0 {
			w.checkConnection(t, g)
			continue
		}
		fields := []both{g.root()}
		if random.IntN(3) == 0 {
			fields = append(fields, g.root())
		}
		request, variables := object(fields), string(must(json.Marshal(g.variables)))
		if len(g.declarations) > 0 {
			request.graph = "query(" + strings.Join(g.declarations, " ") + ")" + request.graph
		}
		answer, err := oracleJSON(t, w.oracle, "SELECT "+request.sql)
		if err != nil {
			t.Fatalf("seed %d: PostgreSQL refuses %s: %v", seed, request.sql, err)
		}
		for mode, c := range w.gateways {
			agrees(t, fmt.Sprintf("seed %d, %s: %s %s", seed, mode, request.graph, variables), c.Ask(request.graph, variables), answer, true)
		}
	}
}

func (w world) checkConnection(t *testing.T, g *graphWriter) {
	g.variables = nil
	r := reading{oneOf(g.Rand, "t1", "t2"), "x", "true", g.source()}
	table, where, order := r.source+"_"+r.table, g.anyWhere(r), g.order(r)
	var ids []int
	must(0, json.Unmarshal(must(oracleJSON(t, w.oracle, "SELECT to_json(ARRAY(SELECT id"+r.rows(where.sql)+" ORDER BY "+order.sql+"))")), &ids))
	for _, c := range w.gateways {
		c.ExpectPages(table, "where: "+where.graph+" order_by: ["+order.graph+"]", ids...)
	}
}

// both is one part of a request, as GraphQL and as the SQL that means the same.
type both struct{ graph, sql string }

func joined(parts []both, sqlSeparator string) both {
	var graph, sql []string
	for _, part := range parts {
		graph, sql = append(graph, part.graph), append(sql, part.sql)
	}
	return both{strings.Join(graph, " "), strings.Join(sql, sqlSeparator)}
}

func object(fields []both) both {
	all := joined(fields, ", ")
	return both{"{" + all.graph + "}", "json_build_object(" + all.sql + ")"}
}

type graphWriter struct {
	*rand.Rand
	source       func() string
	names        int
	declarations []string
	variables    map[string]any // nil to write only literals
}

// reading is one mention of a table, and what ties it to the row that it is reached from.
type reading struct{ table, alias, tie, source string }

func (r reading) rows(condition string) string {
	return " FROM " + r.table + " " + r.alias + " WHERE " + r.tie + " AND " + condition
}

func (g *graphWriter) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *graphWriter) aliased(field both) both {
	alias := g.name("a")
	return both{alias + ": " + field.graph, harness.Quoted(alias) + ", " + field.sql}
}

func (g *graphWriter) follow(r reading, toOneOnly bool) (field string, target reading, many bool) {
	var relations []worldRelation
	for _, link := range worldLinks {
		relations = append(relations, link, link.reverse())
	}
	relations = slices.DeleteFunc(relations, func(relation worldRelation) bool { return relation.from != r.table || toOneOnly && relation.many })
	if len(relations) == 0 {
		return "", target, false
	}
	if paired := map[string]string{"t0": "t2", "t2": "t0"}[r.table]; paired != "" && r.source != "csv" && r.source != "api" && !toOneOnly && g.IntN(4) == 0 {
		target = reading{paired, g.name("x"), "", r.source}
		target.tie = fmt.Sprintf("%s.id IN (SELECT %s_id FROM pairing WHERE %s_id = %s.id)", target.alias, paired, r.table, r.alias)
		return paired, target, true
	}
	relation := oneOf(g.Rand, relations...)
	target = reading{relation.to, g.name("x"), "true", g.source()}
	for i := range relation.near {
		target.tie += fmt.Sprintf(" AND %s.%s = %s.%s", r.alias, relation.near[i], target.alias, relation.far[i])
	}
	return relation.name + "_" + target.source, target, relation.many
}

// input is one value or a list of them, as a literal or a variable.
func (g *graphWriter) input(kind catalog.Kind, texts []string, list bool) both {
	values, literals := []any{}, []string{}
	for _, text := range texts {
		var value any = text
		if kind == catalog.Int || kind == catalog.Float || kind == catalog.Boolean {
			value = json.RawMessage(text)
		}
		values, literals = append(values, value), append(literals, harness.Quoted(text))
	}
	var value any = values
	declared, sql := "["+kind.String()+"!]", "ARRAY["+strings.Join(literals, ", ")+"]::"+sqlTypes[kind]+"[]"
	if !list {
		value, declared, sql = values[0], kind.String(), literals[0]
	}
	if g.variables == nil || g.IntN(2) == 0 {
		return both{string(must(json.Marshal(value))), sql}
	}
	name := g.name("v")
	g.variables[name], g.declarations = value, append(g.declarations, "$"+name+": "+declared)
	return both{"$" + name, sql}
}

func (g *graphWriter) comparison(r reading) both {
	if g.IntN(4) == 0 {
		return g.specialComparison(r)
	}
	column := oneOf(g.Rand, worldColumns...)
	options := worldValues[column.kind]
	texts := []string{oneOf(g.Rand, options...), oneOf(g.Rand, options...), oneOf(g.Rand, options...)}
	operator := oneOf(g.Rand, both{"_eq", "="}, both{"_neq", "<>"}, both{"_gt", ">"}, both{"_gte", ">="}, both{"_lt", "<"}, both{"_lte", "<="})
	var operand both
	switch choice := g.IntN(8); {
	case choice == 0:
		operator, operand = both{"_is_null", "IS"}, oneOf(g.Rand, both{"true", "NULL"}, both{"false", "NOT NULL"})
	case choice < 3:
		operator, operand = oneOf(g.Rand, both{"_in", "= ANY"}, both{"_nin", "<> ALL"}), g.input(column.kind, texts[:g.IntN(4)], true)
	case choice < 6 && column.kind == catalog.String:
		operator = oneOf(g.Rand, both{"_like", "LIKE"}, both{"_nlike", "NOT LIKE"}, both{"_ilike", "ILIKE"}, both{"_nilike", "NOT ILIKE"})
		operand = g.input(column.kind, []string{oneOf(g.Rand, "a%", "_", `%\%`, "É", `z\_`, "%b")}, false)
	default:
		operand = g.input(column.kind, texts[:1], false)
	}
	if operator.sql != "IS" {
		operand.sql = "(" + operand.sql + ")"
	}
	return both{"{" + column.name + ": {" + operator.graph + ": " + operand.graph + "}}", r.alias + "." + column.name + " " + operator.sql + " " + operand.sql}
}

func (g *graphWriter) where(r reading, depth int) both {
	switch choice := g.IntN(8); {
	case depth < 0:
		return both{"{}", "true"}
	case depth == 0 || choice < 2:
		return g.comparison(r)
	case choice == 2:
		inner := g.where(r, depth-1)
		return both{"{_not: " + inner.graph + "}", "NOT (" + inner.sql + ")"}
	case choice < 5:
		operator := oneOf(g.Rand, "and", "or")
		all := joined([]both{g.where(r, depth-1), g.where(r, depth-1)}, " "+operator+" ")
		return both{"{_" + operator + ": [" + all.graph + "]}", "(" + all.sql + ")"}
	}
	field, target, many := g.follow(r, false)
	if many && g.IntN(2) == 0 {
		return g.byFigures(field, target, depth)
	}

	inner := g.where(target, depth-1-g.IntN(2))
	return both{"{" + field + ": " + inner.graph + "}", "EXISTS (SELECT" + target.rows(inner.sql) + ")"}
}

func (g *graphWriter) anyWhere(r reading) both {
	return g.where(r, oneOf(g.Rand, -1, -1, -1, 0, 1, 2, 3))
}

func (g *graphWriter) sortValue(r reading, direction string) both {
	if field, target, _ := g.follow(r, true); field != "" && g.IntN(3) == 0 {
		inner := g.sortValue(target, direction)
		return both{"{" + field + ": " + inner.graph + "}", "(SELECT " + inner.sql + target.rows("true") + ")"}
	}
	if field, target, many := g.follow(r, false); many && g.IntN(3) == 0 {
		inner := g.figureOrder(target, direction)
		return both{"{" + field + "_aggregate: " + inner.graph + "}", "(SELECT " + inner.sql + target.rows("true") + ")"}
	}
	column := oneOf(g.Rand, worldColumns...).name
	return both{"{" + column + ": " + direction + "}", r.alias + "." + column}
}

func (g *graphWriter) order(r reading) both {
	var terms []both
	for range g.IntN(3) {
		direction := oneOf(g.Rand, "asc", "desc", "asc_nulls_first", "desc_nulls_last")
		term := g.sortValue(r, direction)
		terms = append(terms, both{term.graph, term.sql + " " + strings.ReplaceAll(direction, "_", " ")})
	}
	return joined(append(terms, both{"{id: asc}", r.alias + ".id"}), ", ")
}

func (g *graphWriter) list(field string, r reading, depth int) both {
	where, order, row := g.anyWhere(r), g.order(r), g.row(r, depth)
	paging := oneOf(g.Rand, both{}, both{}, both{"limit: 1", "LIMIT 1"}, both{"limit: 3 offset: 1", "LIMIT 3 OFFSET 1"}, both{"offset: 2", "OFFSET 2"})
	if g.IntN(5) == 0 {
		column := oneOf(g.Rand, worldColumns...).name
		paging.graph += " distinct_on: " + column
		firsts := "SELECT DISTINCT ON (%[1]s.%[2]s) %[1]s.id%[3]s ORDER BY %[1]s.%[2]s, %[4]s"
		where.sql = r.alias + ".id IN (" + fmt.Sprintf(firsts, r.alias, column, r.rows(where.sql), order.sql) + ")"
	}
	return both{
		fmt.Sprintf("%s(where: %s order_by: [%s] %s) %s", field, where.graph, order.graph, paging.graph, row.graph),
		fmt.Sprintf("to_json(ARRAY(SELECT %s%s ORDER BY %s %s))", row.sql, r.rows(where.sql), order.sql, paging.sql),
	}
}

func (g *graphWriter) row(r reading, depth int) both {
	var fields []both
	for range 1 + g.IntN(3) {
		column := oneOf(g.Rand, worldColumns...).name
		value := both{column, r.alias + "." + column}
		if g.IntN(8) == 0 {
			value = g.atPath(r)
		}
		if depth > 0 && g.IntN(3) > 0 {
			value = g.related(r, depth-1)
		}
		fields = append(fields, g.aliased(value))
	}
	return object(fields)
}

func (g *graphWriter) related(r reading, depth int) both {
	field, target, many := g.follow(r, r.table != "vacant" && g.IntN(3) == 0)
	switch {
	case !many:
		return g.single(field, target, depth)
	case g.IntN(3) == 0:
		return g.summary(field, target)
	case g.IntN(4) == 0:
		return g.page(field, target, depth)
	}
	return g.list(field, target, depth)
}

func (g *graphWriter) single(field string, r reading, depth int) both {
	row := g.row(r, depth)
	return both{field + row.graph, "(SELECT " + row.sql + r.rows("true") + ")"}
}

func (g *graphWriter) root() both {
	r := reading{oneOf(g.Rand, "t0", "t0", "t1", "t2"), g.name("x"), "true", g.source()}
	field, depth := r.source+"_"+r.table, cmp.Or(g.IntN(4), 1)
	switch g.IntN(10) {
	case 0:
		return g.aliased(g.summary(field, r))
	case 1, 3:
		return g.aliased(g.groups(field, r))
	case 4:
		return g.aliased(g.page(field, r, depth))
	case 2:
		id := fmt.Sprint(g.IntN(10))
		r.tie = r.alias + ".id = " + id
		return g.aliased(g.single(field+"_by_pk(id: "+id+")", r, depth))
	}
	return g.aliased(g.list(field, r, depth))
}
