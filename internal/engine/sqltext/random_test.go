package sqltext

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"qis/query"
)

// grammar gives the choices for each <symbol>. The first of each ends the recursion.
var grammar = map[string][]string{
	"<query>": {
		"SELECT <n> AS i FROM shop.t", "SELECT DISTINCT <n> AS i FROM shop.t WHERE <c> ORDER BY 1", "SELECT qty AS i FROM shop.sale WHERE <c>",
		"SELECT sum(<n>) FILTER (WHERE <c>) AS i FROM shop.t GROUP BY i, b, n, s, d HAVING <c>", "SELECT <n> AS i FROM shop.t GROUP BY 1",
		"(<query>) UNION ALL (<query>)", "(<query>) EXCEPT (<query>) ORDER BY i LIMIT :p", "WITH w AS (<query>) SELECT i FROM w FULL JOIN w v USING (i)",
		"SELECT DISTINCT ON (<n> + i) <n> AS i FROM shop.t LEFT JOIN (<query>) q (x) ON <c>",
	},
	"<n>": {
		"i", "b", "n", "1", "2.5", ":p", ":q", "NULL", "'3'", "(<n> + <n>)", "(<n> - <n>)", "(<n> * <n>)", "abs(<n>)", "round(<n>)", "coalesce(<n>, <n>)",
		"CASE WHEN <c> THEN <n> ELSE <n> END", "CASE <n> WHEN <n> THEN <n> WHEN 1 THEN 2 END", "length(<s>)", "(<d> - <d>)", "(<n>)::bigint", "extract(day FROM <d>)",
	},
	"<s>": {"s", "'a'", ":s", "(<s> || <n>)", "concat_ws(<s>, <c>, <d>)", "substr(<s>, <n>)"},
	"<d>": {"d", "'2024-03-10'", ":d", "(<d> + <n>)", "greatest(<d>, <d>)"},
	"<c>": {
		"i > 0", ":c", "<n> = <n>", "<d> < <d>", "<s> LIKE <s>", "(<c> OR <c>)", "(NOT <c>)", "<n> IS NULL", "<n> BETWEEN <n> AND <n>",
		"<n> IN (<n>, <n>)", "<n> IN (:set)", "<n> IN (<query>)", "<n> NOT IN (<query>)", "EXISTS (<query>)",
	},
}

var grammarSymbol = regexp.MustCompile(`<[a-z]+>`)

func expand(random *rand.Rand, text string, depth int) string {
	return grammarSymbol.ReplaceAllStringFunc(text, func(symbol string) string {
		choices := grammar[symbol]
		if depth <= 0 {
			choices = choices[:1]
		}
		return expand(random, choices[random.IntN(len(choices))], depth-1)
	})
}

func TestRandomQueriesAreWellFormed(t *testing.T) {
	const count = 3000
	random, c, bound := rand.New(rand.NewPCG(1, 2)), testCatalog(), 0
	for range count {
		sql, slots := expand(random, "<query>", 4), &query.Slots{}
		statement, err := Bind(sql, Env{Catalog: c, Slots: slots})
		if err == nil {
			bound++
			checkWellFormed(t, statement, slots)
		} else if strings.Contains(err.Error(), "not unknown") {
			t.Errorf("a type that was not known yet reached a message: %v", err)
		}
		if t.Failed() {
			t.Fatal(sql)
		}
	}
	if bound < count/2 {
		t.Errorf("only %d of %d queries were bound", bound, count)
	}
}
