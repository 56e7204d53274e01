package differential

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"qis/internal/e2e/harness"
	"qis/internal/testkit/pgtest"
)

const stockTables = `
CREATE TABLE bin(id int PRIMARY KEY, label varchar(9));
CREATE TABLE item(id int PRIMARY KEY, name varchar(9) NOT NULL UNIQUE, n int CHECK (n < 12), d numeric(8,2), j json, bin_id int, owner varchar(9) DEFAULT 'ann',
  FOREIGN KEY (bin_id) REFERENCES bin(id));
CREATE TABLE part(id int PRIMARY KEY, item_id int NOT NULL, FOREIGN KEY (item_id) REFERENCES item(id) ON DELETE CASCADE);`

// hiddenStock meets most conditions. Its keys are apart from those that the generator writes, since a unique key is no secret.
const hiddenStock = `INSERT INTO item VALUES (-1, 'hid1', 1, 1, '{"a": 1}', NULL, 'bob'), (-2, 'hid2', 11, NULL, '7', NULL, 'bob'), (-3, 'hid3', NULL, 2, '[1]', NULL, NULL);`

const stockRole = `
roles:
  member:
    tables:
      s.item: {columns: [id, name, n, d, j, bin_id], rows: "owner = :sub", write: [insert, update, delete]}
      s.bin: {write: [insert, update]}
      s.part: {write: [insert]}
`

// The oracle is PostgreSQL running the same change as SQL, with no hidden rows. So this shows too that those change no response.
func TestGeneratedMutationsEqualPostgreSQLAndLeaveHiddenRowsAlone(t *testing.T) {
	for name, open := range map[string]func(*testing.T, string) harness.Database{"postgres": harness.NewPostgres, "mysql": harness.NewMySQL, "sqlite": harness.NewSQLite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tables := strings.Replace(stockTables, "json", "jsonb", 1)
			direct := pgtest.New(t)
			direct.Exec(t, tables)
			oracle := oracleAt(t, direct.URL)
			if name != "postgres" {
				tables = stockTables
			}
			c := harness.Open(t, harness.Governed(t, stockRole, harness.Writable(open(t, tables+hiddenStock).Connect("s"))))
			member := c.As("member", "sub", "ann")

			const hidden = `{ s_item(where: {id: {_lt: 0}}, order_by: {id: asc}) { id name n d j owner } }`
			before, changes := string(c.Ask(hidden).Data), 0
			for seed := *firstSeed; seed < *firstSeed+*seedCount/2 && !t.Failed(); seed++ {
				g := &mutationWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 9)), fresh: 100 + 10*seed}
				mutation := g.mutation()
				asked := fmt.Sprintf("seed %d: mutation { m: %s }", seed, mutation.graph)
				response := member.Ask("mutation { m: " + mutation.graph + " }")
				if answer, err := mutation.run(t, oracle); err == nil {
					agrees(t, asked, response, answer, false)
					changes++
				} else if string(response.Data) != `{"m":null}` || len(response.Errors) != 1 {
					t.Errorf("%s\n got: %s\nwant a failure, as: %v", asked, response.JSON(), err)
				}
				agrees(t, "after "+asked, member.Ask(allStock.graph), must(oracleJSON(t, oracle, allStock.sql)), false)
			}
			agrees(t, hidden, c.Ask(hidden), []byte(before), true)
			if changes < *seedCount/4 && !t.Failed() {
				t.Errorf("only %d mutations have succeeded", changes)
			}
		})
	}
}

const (
	itemFields  = "{ id name n d j bin_id }"
	itemColumns = "id, name, n, d, j, bin_id"
)

var allStock = both{
	"{ s_item " + itemFields + " s_bin { id label } s_part { id item_id } }",
	"SELECT json_build_object('s_item', ARRAY(SELECT to_json(x) FROM (SELECT " + itemColumns + " FROM item) x), 's_bin', ARRAY(SELECT to_json(bin) FROM bin), 's_part', ARRAY(SELECT to_json(part) FROM part))",
}

// mutation is a field, and the statements that do the same. Those of item give its rows.
type mutation struct {
	graph      string
	statements []string
	// form is "one" for a row, "many" for a response to each statement, and otherwise one response.
	form string
}

func (m mutation) run(t *testing.T, oracle *pgx.Conn) ([]byte, error) {
	tx := must(oracle.Begin(t.Context()))
	defer func() { _ = tx.Rollback(t.Context()) }()
	type response struct {
		Count int               `json:"affected_rows"`
		Rows  []json.RawMessage `json:"returning"`
	}
	all, each := response{Rows: []json.RawMessage{}}, []response{}
	for _, statement := range m.statements {
		ofItem := regexp.MustCompile(`^\w+ (\w+ )?item `).MatchString(statement)
		returned := map[bool]string{true: itemColumns, false: "id"}[ofItem]
		text, err := oracleJSON(t, oracle, "WITH x AS ("+statement+" RETURNING "+returned+") SELECT coalesce(json_agg(x), '[]') FROM x")
		if err != nil {
			return nil, err
		}
		var own response
		must(0, json.Unmarshal(text, &own.Rows))
		own.Count = len(own.Rows)
		each = append(each, own)
		all.Count += own.Count
		if ofItem {
			all.Rows = append(all.Rows, own.Rows...)
		}
	}
	answer := map[string]any{"": all, "many": each, "one": append(all.Rows, json.RawMessage("null"))[0]}[m.form]
	return must(json.Marshal(map[string]any{"m": answer})), tx.Commit(t.Context())
}

type mutationWriter struct {
	*rand.Rand
	// fresh is a key that no row has had.
	fresh int
}

func (g *mutationWriter) mutation() mutation {
	const response = " { affected_rows returning " + itemFields + " }"
	id := strconv.Itoa(g.IntN(8))
	where, change := g.where(), g.change()
	switch g.IntN(12) {
	case 0, 1:
		return mutation{"update_s_item(where: " + where.graph + " " + change.graph + ")" + response, []string{"UPDATE item SET " + change.sql + " WHERE " + where.sql}, ""}
	case 2, 3:
		return mutation{"update_s_item_by_pk(pk_columns: {id: " + id + "} " + change.graph + ")" + itemFields, []string{"UPDATE item SET " + change.sql + " WHERE id = " + id}, "one"}
	case 4, 5:
		second, then := g.where(), g.change()
		return mutation{
			fmt.Sprintf("update_s_item_many(updates: [{where: %s %s} {where: %s %s}])%s", where.graph, change.graph, second.graph, then.graph, response),
			[]string{"UPDATE item SET " + change.sql + " WHERE " + where.sql, "UPDATE item SET " + then.sql + " WHERE " + second.sql}, "many",
		}
	case 6:
		return mutation{"delete_s_item_by_pk(id: " + id + ")" + itemFields, []string{"DELETE FROM item WHERE id = " + id}, "one"}
	case 7:
		return g.nestedInsert(response)
	}

	conflict, row := g.conflict(), g.row(g.IntN(8))
	const insert = "INSERT INTO item (id, name, n, d, j) VALUES "
	if g.IntN(2) == 0 {
		return mutation{"insert_s_item_one(object: {" + row.graph + "}" + conflict.graph + ")" + itemFields, []string{insert + "(" + row.sql + ")" + conflict.sql}, "one"}
	}
	other := g.row(g.fresh)
	return mutation{
		"insert_s_item(objects: [{" + row.graph + "} {" + other.graph + "}]" + conflict.graph + ")" + response,
		[]string{insert + "(" + row.sql + "), (" + other.sql + ")" + conflict.sql}, "",
	}
}

func (g *mutationWriter) row(id int) both {
	name := fmt.Sprint("n", oneOf(g.Rand, id, id, id+1))
	n, d := oneOf(g.Rand, "0", "1", "5", "null"), oneOf(g.Rand, "0.1", "2.25", "null")
	j := oneOf(g.Rand, `{"a": 1, "b": {"c": [1, 2]}}`, `[1, "a", [2, 3]]`, `{}`, `[]`)
	return both{
		fmt.Sprintf(`id: %d name: "%s" n: %s d: %s j: %s`, id, name, n, d, jsonLiteral(j)),
		fmt.Sprintf("%d, '%s', %s, %s, '%s'", id, name, n, d, j),
	}
}

func (g *mutationWriter) conflict() both {
	constraint := oneOf(g.Rand, both{"item_pkey", "id"}, both{"item_name_key", "name"})
	start := both{" on_conflict: {constraint: " + constraint.graph, " ON CONFLICT (" + constraint.sql + ") DO "}
	where := g.where()
	return oneOf(g.Rand,
		both{},
		both{start.graph + "}", start.sql + "NOTHING"},
		both{start.graph + " update_columns: [n j]}", start.sql + "UPDATE SET n = excluded.n, j = excluded.j"},
		both{start.graph + " update_columns: [d] where: " + where.graph + "}", start.sql + "UPDATE SET d = excluded.d WHERE " + where.sql})
}

func (g *mutationWriter) nestedInsert(response string) mutation {
	bin, row := g.IntN(3), g.row(g.fresh)
	lastPart := oneOf(g.Rand, g.fresh+1, g.fresh+1, g.fresh) // which may repeat a key
	return mutation{
		fmt.Sprintf(`insert_s_item(objects: {%s bin: {data: {id: %d label: "b%d"} on_conflict: {constraint: bin_pkey update_columns: [label]}} parts: {data: [{id: %[3]d} {id: %d}]}})%s`,
			row.graph, bin, g.fresh, lastPart, response),
		[]string{
			fmt.Sprintf("INSERT INTO bin VALUES (%d, 'b%d') ON CONFLICT (id) DO UPDATE SET label = excluded.label", bin, g.fresh),
			fmt.Sprintf("INSERT INTO item (%s) VALUES (%s, %d)", itemColumns, row.sql, bin),
			fmt.Sprintf("INSERT INTO part VALUES (%d, %[1]d), (%d, %[1]d)", g.fresh, lastPart),
		}, "",
	}
}

func (g *mutationWriter) where() both {
	return oneOf(g.Rand,
		both{"{id: {_lt: 4}}", "item.id < 4"}, both{"{n: {_gt: 0}}", "item.n > 0"}, both{"{n: {_is_null: true}}", "item.n IS NULL"},
		both{"{_not: {id: {_in: [1, 2]}}}", "item.id NOT IN (1, 2)"}, both{"{d: {_gte: 1}}", "item.d >= 1"})
}

func (g *mutationWriter) change() both {
	part := oneOf(g.Rand, `{"a": 2, "z": null}`, `[9]`, `"x"`)
	return oneOf(g.Rand,
		both{"_set: {n: 3}", "n = 3"},
		both{"_inc: {n: 2}", "n = n + 2"},
		both{`_inc: {n: -1 d: "0.15"}`, "n = n - 1, d = d + 0.15"},
		both{"_set: {n: 0} _append: {j: " + jsonLiteral(part) + "}", "n = 0, j = j || '" + part + "'"},
		both{"_prepend: {j: " + jsonLiteral(part) + "}", "j = '" + part + "' || j"},
		both{`_delete_key: {j: "a"}`, "j = j - 'a'"},
		both{"_delete_elem: {j: -1}", "j = j - (-1)"},
		both{`_delete_at_path: {j: ["b", "c", "0"]}`, "j = j #- '{b,c,0}'"},
		both{`_delete_at_path: {j: ["2", "0"]}`, "j = j #- '{2,0}'"})
}
