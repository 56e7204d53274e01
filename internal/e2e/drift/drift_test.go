package drift

import (
	"testing"

	"qis/internal/e2e/harness"
)

func TestDriftThatLosesNothing(t *testing.T) {
	t.Parallel()
	driftCase{
		name: "added", unseen: true, deltas: "ADDED extra, ADDED pseudo.kind",
		probes: []probe{
			asked(`{ s_extra { n } }`, `{"s_extra":[{"n":7}]}`),
			storedAs("SELECT * FROM s.pseudo WHERE id = 3", "symbol kind", `[{"symbol":"C","kind":"x"}]`),
			storedAs("SELECT * FROM s.pseudo EXCEPT SELECT id, symbol, location FROM s.gene", "symbol", `[{"symbol":"C"}]`),
		},
	}.everywhere("BEGIN; ALTER TABLE pseudo ADD kind varchar(9) DEFAULT 'x'; CREATE TABLE extra(n int); INSERT INTO extra VALUES (7); COMMIT").run(t)
	driftCase{
		name: "resized", unseen: true, deltas: "RESIZED gene.location", schema: []string{"  location: String\n"},
		postgres: "ALTER TABLE gene ALTER location TYPE varchar(9)",
		mysql:    "ALTER TABLE gene MODIFY location varchar(9)",
		sqlite:   rebuiltGene("id int PRIMARY KEY, symbol text NOT NULL, location varchar(9), size int", "SELECT * FROM gene"),
		probes:   []probe{asked(`{ s_gene_by_pk(id: 1) { location } }`, `{"s_gene_by_pk":{"location":"1p"}}`)},
	}.run(t)
	driftCase{
		name: "NOT NULL lifted", deltas: "NULLABILITY gene.symbol",
		postgres: "ALTER TABLE gene ALTER symbol DROP NOT NULL; UPDATE gene SET symbol = nullif(symbol, 'B')",
		mysql:    "ALTER TABLE gene MODIFY symbol text; UPDATE gene SET symbol = nullif(symbol, 'B')",
		sqlite:   rebuiltGene("id int PRIMARY KEY, symbol text, location text, size int", "SELECT id, nullif(symbol, 'B'), location, size FROM gene"),
		probes: []probe{
			asked(`{ s_gene(order_by: {symbol: desc}) { symbol } }`, `{"s_gene":[{"symbol":null},{"symbol":"A"}]}`),
			asked(`{ s_protein_by_pk(id: 2) { gene { symbol } } }`, `{"s_protein_by_pk":{"gene":{"symbol":null}}}`),
			storedAs("SELECT id FROM s.pseudo WHERE symbol NOT IN (SELECT symbol FROM s.gene)", "id", "[]"),
			storedAs("SELECT upper(symbol) AS s FROM s.gene ORDER BY id", "s", `[{"s":"A"},{"s":null}]`),
			storedAs("SELECT symbol FROM s.gene UNION ALL SELECT symbol FROM s.gene WHERE id = 9", "symbol", `[{"symbol":"A"},{"symbol":null}]`),
		},
	}.run(t)
}

func TestDriftOfDroppedColumns(t *testing.T) {
	t.Parallel()
	driftCase{
		name: "column", deltas: "REMOVED gene.location", schema: []string{`location: String @deprecated(reason: "Column location was removed from source s on 2`},
		probes: []probe{
			asked(`{ s_gene(order_by: {id: asc}) { id location } }`, `{"s_gene":[{"id":1,"location":null},{"id":2,"location":null}]}`, harness.DriftRemoved),
			asked(`{ s_protein(where: {id: {_eq: 1}}) { gene { symbol location } } }`, `{"s_protein":[{"gene":{"symbol":"A","location":null}}]}`, harness.DriftRemoved),
			asked(`{ o_note(limit: 1) { gene { id location } } }`, `{"o_note":[{"gene":{"id":1,"location":null}}]}`, harness.DriftRemoved),
			asked(`{ s_gene_aggregate { aggregate { count max { location } } } }`, `{"s_gene_aggregate":{"aggregate":{"count":2,"max":{"location":null}}}}`, harness.DriftRemoved),
			asked(`{ s_gene(where: {location: {_is_null: true}}) { id } o_note(limit: 1) { remark } }`, `{"s_gene":null,"o_note":[{"remark":"first"}]}`, harness.DriftObsolete),
			asked(`{ s_protein(where: {_not: {gene: {location: {_eq: "1p"}}}}) { id } }`, `{"s_protein":null}`, harness.DriftObsolete),
			asked(`{ s_protein(order_by: {gene: {location: asc}}) { id } }`, `{"s_protein":null}`, harness.DriftObsolete),
			asked(`{ s_gene(distinct_on: location) { id } }`, `{"s_gene":null}`, harness.DriftObsolete),
			asked(`{ s_gene_groups(by: [location]) { aggregate { count } } }`, `{"s_gene_groups":null}`, harness.DriftObsolete),
			storedAs("SELECT * FROM s.gene WHERE id = 1", "symbol location", `[{"symbol":"A","location":null}]`, harness.DriftRemoved),
			storedAs("SELECT coalesce(location, '?') AS l FROM s.gene WHERE id = 1", "l", `[{"l":null}]`, harness.DriftRemoved),
			storedAs("SELECT count(location) AS n FROM s.gene", "n", `[{"n":null}]`, harness.DriftRemoved),
			storedAs("SELECT id, location FROM s.gene WHERE id = 2 UNION ALL SELECT id, location FROM s.pseudo WHERE id = 3 ORDER BY id",
				"location", `[{"location":null},{"location":"3p"}]`, harness.DriftRemoved),
			storedAs("SELECT DISTINCT symbol, location FROM s.gene", "symbol", "null", harness.DriftObsolete),
			storedAs("SELECT location FROM s.gene UNION SELECT location FROM s.pseudo", "location", "null", harness.DriftObsolete),
			storedAs("SELECT location FROM s.pseudo INTERSECT SELECT location FROM s.gene", "location", "null", harness.DriftObsolete),
			storedAs("SELECT location FROM s.pseudo EXCEPT SELECT location FROM s.gene", "location", "null", harness.DriftObsolete),
			storedAs("SELECT g.id FROM s.gene g LEFT JOIN o.note n ON n.remark = g.location", "id", "null", harness.DriftObsolete),
			storedAs("SELECT id FROM s.pseudo WHERE location NOT IN (SELECT location FROM s.gene)", "id", "null", harness.DriftObsolete),
			storedAs("SELECT symbol FROM s.gene GROUP BY symbol HAVING max(location) > '1'", "symbol", "null", harness.DriftObsolete),
		},
	}.everywhere("ALTER TABLE gene DROP COLUMN location").run(t)
	const withoutKey = "BEGIN; CREATE TABLE p AS SELECT id, name FROM protein; DROP TABLE protein; ALTER TABLE p RENAME TO protein; COMMIT"
	driftCase{
		name: "join column", deltas: "REMOVED protein.gene_id", postgres: "ALTER TABLE protein DROP gene_id", csv: withoutKey,
		probes: []probe{
			asked(`{ s_protein(limit: 1) { name gene { id } } }`, `{"s_protein":[{"name":"a","gene":null}]}`, harness.DriftObsolete),
			asked(`{ s_gene(limit: 1) { id proteins { id } } }`, `{"s_gene":[{"id":1,"proteins":null}]}`, harness.DriftObsolete),
			asked(`{ s_gene(limit: 1) { proteins_aggregate { aggregate { count } } } }`, `{"s_gene":[{"proteins_aggregate":null}]}`, harness.DriftObsolete),
		},
	}.run(t)
	driftCase{
		name: "key column", deltas: "REMOVED pseudo.id", postgres: "ALTER TABLE pseudo DROP id", mysql: "ALTER TABLE pseudo DROP id",
		probes: []probe{
			asked(`{ s_pseudo(limit: 1) { id symbol } }`, `{"s_pseudo":[{"id":null,"symbol":"A"}]}`, harness.DriftRemoved),
			asked(`{ s_pseudo_by_pk(id: 1) { symbol } }`, `{"s_pseudo_by_pk":null}`, harness.DriftObsolete),
			asked(`{ s_pseudo_connection(first: 1) { nodes { symbol } } }`, `{"s_pseudo_connection":null}`, harness.DriftObsolete),
			storedAs("SELECT id, symbol, count(*) AS n FROM s.pseudo GROUP BY id", "symbol", "null", harness.DriftObsolete),
		},
	}.run(t)
	driftCase{
		name: "key", unseen: true, postgres: "ALTER TABLE pseudo DROP CONSTRAINT pseudo_pkey; ALTER TABLE pseudo ADD x int", deltas: "ADDED pseudo.x",
		schema: []string{"has lost the key that the query groups by"},
		probes: []probe{
			storedAs("SELECT id, symbol, count(*) AS n FROM s.pseudo GROUP BY id", "symbol", "null", harness.DriftObsolete),
			storedAs("SELECT * FROM s.pseudo WHERE id = 1 GROUP BY id, symbol, location", "symbol", `[{"symbol":"A"}]`),
		},
	}.run(t)
}

func TestDriftOfDroppedTables(t *testing.T) {
	t.Parallel()
	const both = "(SELECT symbol FROM s.gene UNION SELECT symbol FROM s.pseudo)"
	driftCase{
		name: "table", deltas: "REMOVED pseudo", schema: []string{`@deprecated(reason: "Table pseudo was removed from source s on 2`},
		probes: []probe{
			asked(`{ s_pseudo { id } s_gene(limit: 1) { id } }`, `{"s_pseudo":null,"s_gene":[{"id":1}]}`, harness.DriftObsolete),
			asked(`{ s_pseudo_aggregate { aggregate { count } } }`, `{"s_pseudo_aggregate":null}`, harness.DriftObsolete),
			storedAs(both+" ORDER BY 1", "symbol", `[{"symbol":"A"},{"symbol":"B"}]`, harness.DriftSkipped),
			storedAs("SELECT symbol FROM s.pseudo UNION ALL SELECT remark FROM o.note ORDER BY 1", "symbol", `[{"symbol":"first"},{"symbol":"second"}]`, harness.DriftSkipped),
			storedAs("SELECT count(*) AS n FROM "+both+" u", "n", "null", harness.DriftObsolete),
			storedAs("SELECT remark FROM o.note WHERE symbol NOT IN "+both, "remark", "null", harness.DriftObsolete),
			storedAs("SELECT remark FROM o.note WHERE symbol IN ("+both+" ORDER BY 1 DESC LIMIT 1)", "remark", "null", harness.DriftObsolete),
			storedAs("SELECT remark FROM o.note n LEFT JOIN "+both+" u ON u.symbol = n.symbol", "remark", "null", harness.DriftObsolete),
			storedAs("SELECT symbol FROM s.gene INTERSECT SELECT symbol FROM s.pseudo", "symbol", "null", harness.DriftObsolete),
			storedAs("SELECT symbol FROM s.gene EXCEPT SELECT symbol FROM s.pseudo", "symbol", "null", harness.DriftObsolete),
		},
	}.everywhere("DROP TABLE pseudo").run(t)
	driftCase{
		name: "related table", deltas: "REMOVED protein",
		probes: []probe{asked(`{ s_gene(limit: 1) { id proteins { id } } }`, `{"s_gene":[{"id":1,"proteins":null}]}`, harness.DriftObsolete)},
	}.everywhere("DROP TABLE protein").run(t)
}

func TestDriftOfNames(t *testing.T) {
	t.Parallel()
	const renameColumn = "ALTER TABLE gene RENAME COLUMN location TO locus"
	driftCase{
		name: "proved", deltas: "RENAMED gene, RENAMED locus.id, RENAMED locus.symbol",
		postgres: "ALTER TABLE gene RENAME symbol TO code; ALTER TABLE gene RENAME id TO no; ALTER TABLE gene RENAME TO locus",
		schema:   []string{"Column symbol was renamed to code", "Table gene was renamed to locus", "  s_locus("},
		probes: []probe{
			asked(`{ s_gene(where: {symbol: {_eq: "B"}}) { id proteins { name } notes { remark } } }`,
				`{"s_gene":[{"id":2,"proteins":[{"name":"b"}],"notes":[{"remark":"second"}]}]}`),
			asked(`{ s_gene_by_pk(id: 1) { symbol } }`, `{"s_gene_by_pk":{"symbol":"A"}}`),
			asked(`{ s_protein(order_by: {gene: {symbol: desc}}, limit: 1) { gene { symbol } } }`, `{"s_protein":[{"gene":{"symbol":"B"}}]}`),
			storedAs("SELECT * FROM s.gene WHERE id = 1", "id symbol", `[{"id":1,"symbol":"A"}]`),
			storedAs("SELECT id, symbol FROM s.gene GROUP BY id ORDER BY id LIMIT 1", "symbol", `[{"symbol":"A"}]`),
			storedAs("SELECT symbol FROM s.gene EXCEPT SELECT symbol FROM s.pseudo", "symbol", `[{"symbol":"B"}]`),
		},
	}.run(t)
	driftCase{
		name: "not proved", deltas: "ADDED gene.locus, REMOVED gene.location", mysql: renameColumn, trino: renameColumn, sqlite: renameColumn, csv: renameColumn,
		probes: []probe{
			asked(`{ s_gene(limit: 1) { location } }`, `{"s_gene":[{"location":null}]}`, harness.DriftRemoved),
			storedAs("SELECT id FROM s.gene WHERE location = '1p'", "id", "null", harness.DriftObsolete),
		},
	}.run(t)
	driftCase{
		name: "tables swapped", deltas: "REPLACED pseudo",
		postgres: "CREATE TABLE fresh (LIKE pseudo INCLUDING ALL); INSERT INTO fresh VALUES (9, 'Z', '9q'); DROP TABLE pseudo; ALTER TABLE fresh RENAME TO pseudo",
		probes:   []probe{asked(`{ s_pseudo { symbol } }`, `{"s_pseudo":[{"symbol":"Z"}]}`)},
	}.run(t)
	driftCase{
		name: "old table kept", deltas: "ADDED pseudo_old, REPLACED pseudo",
		postgres: "ALTER TABLE pseudo RENAME TO pseudo_old; CREATE TABLE pseudo (LIKE pseudo_old INCLUDING ALL); INSERT INTO pseudo VALUES (9, 'Z', '9q')",
		probes:   []probe{storedAs("SELECT symbol FROM s.pseudo", "symbol", `[{"symbol":"Z"}]`)},
	}.run(t)
	const swapColumns = "BEGIN; ALTER TABLE pseudo RENAME symbol TO x; ALTER TABLE pseudo RENAME location TO symbol; ALTER TABLE pseudo RENAME x TO location; COMMIT"
	swapped := []probe{
		asked(`{ s_pseudo(where: {symbol: {_eq: "3p"}}) { location } }`, `{"s_pseudo":null}`, harness.DriftObsolete),
		asked(`{ s_pseudo(where: {id: {_eq: 1}}) { symbol } }`, `{"s_pseudo":[{"symbol":null}]}`, "MEANING_CHANGED"),
		storedAs("SELECT symbol FROM s.pseudo WHERE id = 1", "symbol", `[{"symbol":null}]`, "MEANING_CHANGED"),
	}
	driftCase{
		name: "columns swapped", deltas: "MEANING_CHANGED pseudo.location, MEANING_CHANGED pseudo.symbol", probes: swapped, direct: true,
		postgres: swapColumns, sqlite: swapColumns, csv: swapColumns, mysql: "ALTER TABLE pseudo CHANGE symbol location text, CHANGE location symbol text",
	}.run(t)
	driftCase{
		name: "rebuilt with other ids", deltas: "ADDED pseudo.kind, REMOVED pseudo.symbol, REPLACED pseudo",
		postgres: "DROP TABLE pseudo; CREATE TABLE pseudo(id int PRIMARY KEY, kind text, location text); INSERT INTO pseudo VALUES (1, 'k', '1p')",
		probes:   []probe{asked(`{ s_pseudo { symbol location } }`, `{"s_pseudo":[{"symbol":null,"location":"1p"}]}`, harness.DriftRemoved)},
	}.run(t)
}

func TestDriftOfTypes(t *testing.T) {
	t.Parallel()
	asText := rebuiltGene("id int PRIMARY KEY, symbol text NOT NULL, location text, size text", "SELECT id, symbol, location, replace(size, '20', 'big') FROM gene")
	driftCase{
		name: "to text", deltas: "RETYPED gene.size", schema: []string{"size: Int @deprecated", "size_v2: String\n"},
		postgres: "ALTER TABLE gene ALTER size TYPE text USING replace(size::text, '20', 'big')", sqlite: asText, csv: asText,
		trino: "ALTER TABLE gene ALTER size TYPE text USING replace(size::text, '20', 'big')",
		mysql: "ALTER TABLE gene MODIFY size text; UPDATE gene SET size = 'big' WHERE id = 2",
		probes: []probe{
			asked(`{ s_gene(order_by: {id: asc}) { size } }`, `{"s_gene":[{"size":10},{"size":null}]}`, harness.DriftUnconvertible),
			asked(`{ s_gene(where: {size: {_gt: 9}}) { id } }`, `{"s_gene":[{"id":1}]}`, harness.DriftUnconvertible),
			asked(`{ s_gene_aggregate { aggregate { sum { size } } } }`, `{"s_gene_aggregate":{"aggregate":{"sum":{"size":"10"}}}}`, harness.DriftUnconvertible),
			storedAs("SELECT size + 1 AS n FROM s.gene WHERE id = 1", "n", `[{"n":11}]`),
			storedAs("SELECT p.name FROM s.gene g JOIN s.protein p ON p.id * 10 = g.size", "name", `[{"name":"a"}]`, harness.DriftUnconvertible),
		},
	}.run(t)
	const overflow = "UPDATE gene SET size = 3000000000 WHERE id = 2"
	driftCase{
		name: "widened", deltas: "RETYPED gene.size", schema: []string{"size_v2: BigInt\n"},
		postgres: "ALTER TABLE gene ALTER size TYPE bigint;" + overflow, mysql: "ALTER TABLE gene MODIFY size bigint;" + overflow, csv: overflow,
		trino: "ALTER TABLE gene ALTER size TYPE bigint;" + overflow,
		probes: []probe{
			asked(`{ s_gene(where: {id: {_eq: 1}}) { size } }`, `{"s_gene":[{"size":10}]}`),
			asked(`{ s_gene(order_by: {id: asc}) { size } }`, `{"s_gene":[{"size":10},{"size":null}]}`, harness.DriftUnconvertible),
		},
	}.run(t)
	driftCase{
		name: "join column", deltas: "RETYPED protein.gene_id",
		postgres: "ALTER TABLE protein DROP CONSTRAINT protein_gene_id_fkey, ALTER gene_id TYPE text",
		mysql:    "SET foreign_key_checks = 0; ALTER TABLE protein DROP FOREIGN KEY protein_ibfk_1, MODIFY gene_id varchar(9), ALGORITHM = COPY",
		probes: []probe{
			asked(`{ s_gene(limit: 1) { proteins { name } } }`, `{"s_gene":[{"proteins":[{"name":"a"}]}]}`),
			asked(`{ s_protein(where: {gene: {symbol: {_eq: "B"}}}) { gene { id } } }`, `{"s_protein":[{"gene":{"id":2}}]}`),
		},
	}.run(t)
}
