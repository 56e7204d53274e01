package curation

import (
	"context"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/sources"
)

func TestALinkOutlivesEitherOfItsSources(t *testing.T) {
	genes := harness.NewSQLite(t, `CREATE TABLE gene (symbol text PRIMARY KEY); INSERT INTO gene VALUES ('A')`)
	lab := harness.NewSQLite(t, `CREATE TABLE assay (id integer PRIMARY KEY, marker text); INSERT INTO assay VALUES (1, 'A')`)
	const links = `{ qis { dependents(kind: LINK) { name status } } }`
	graded := func(status string) string {
		return `{"qis": {"dependents": [{"name": "l_assay.gene", "status": "` + status + `"}]}}`
	}
	for _, stays := range []struct {
		name       string
		db         harness.Database
		read, rows string
	}{
		{"g", genes, `{ g_gene { symbol } }`, `{"g_gene": [{"symbol": "A"}]}`},
		{"l", lab, `{ l_assay { id } }`, `{"l_assay": [{"id": 1}]}`},
	} {
		t.Run("only "+stays.name+" stays", func(t *testing.T) {
			catalogs := harness.LastingStore(t)
			both := func() gateway.Config {
				return gateway.Config{Store: catalogs, Sources: []gateway.Source{genes.Connect("g"), lab.Connect("l")}}
			}
			one := func() gateway.Config {
				return gateway.Config{Store: catalogs, Sources: []gateway.Source{stays.db.Connect(stays.name)}}
			}
			c := harness.Open(t, both())
			decide(c, `qisAddLink(from: "l.assay.marker", to: "g.gene.symbol", name: "gene")`)
			must(0, c.Reload(t.Context(), one(), store.AuditEntry{}))
			c.Expect(links, graded("BROKEN"))
			c.Close()

			c = harness.Open(t, one())
			c.Expect(stays.read, stays.rows)
			c.Expect(links, graded("BROKEN"))
			must(0, c.Reload(t.Context(), both(), store.AuditEntry{}))
			c.Expect(`{ l_assay { gene { symbol } } }`, `{"l_assay": [{"gene": {"symbol": "A"}}]}`)
			c.Expect(`{ qis { alerts { kind dependent status } } }`, `{"qis": {"alerts": [
				{"kind": "LINK_STATUS", "dependent": "l_assay.gene", "status": "BROKEN"},
				{"kind": "LINK_STATUS", "dependent": "l_assay.gene", "status": "OK"}]}}`)

			must(0, c.Reload(t.Context(), one(), store.AuditEntry{}))
			decide(c, `qisRemoveLink(source: "l", table: "assay", name: "gene")`)
			c.Expect(links, `{"qis": {"dependents": []}}`)
		})
	}
}

func TestWhatTheAPIStoredNeverStopsAStart(t *testing.T) {
	docs, other := harness.NewSQLite(t, harness.OwnedDocs), harness.NewSQLite(t, `CREATE TABLE t (id int); INSERT INTO t VALUES (7)`)
	first := harness.Governed(t, `
views: {titles: {sql: "SELECT id, title FROM s.doc"}}
queries: {declared: {sql: "SELECT id FROM titles"}}
roles: {parent: {tables: {s.note: {}}}}`, docs.Connect("s"), other.Connect("o"))
	first.Store = harness.LastingStore(t)
	c := harness.Open(t, first)
	decide(c, `qisSaveQuery(name: "saved", sql: "SELECT id FROM declared JOIN titles USING (id)")`)
	decide(c, `qisSaveRole(name: "made", inherits: ["parent"], queries: ["declared", "saved"], tables: [{table: "s.doc", rows: "id = 1"}, {table: "titles"}])`)
	decide(c, `qisRegisterOperation(id: "op", graphql: "query Op { titles { id } s_doc { id } }")`)
	decide(c, `qisAddLink(from: "s.doc.id", to: "o.t.id", name: "t", reverse: "docs")`)
	c.AlterAndCapture("s", docs, `ALTER TABLE doc DROP COLUMN secret; DROP TABLE vault`)
	decide(c, `qisRestoreField(source: "s", element: "doc.secret", sql: "title")`)
	decide(c, `qisRetireField(source: "s", element: "vault")`)
	c.Close()

	for name, later := range map[string]func() gateway.Config{
		"no source": func() gateway.Config { return gateway.Config{Sources: []gateway.Source{other.Connect("o")}} },
		"no view": func() gateway.Config {
			return gateway.Config{Sources: []gateway.Source{docs.Connect("s"), other.Connect("o")}}
		},
		"withheld": func() gateway.Config {
			return harness.Governed(t, `sources: {s: {url: x.db, export: {note: {}}}}`, docs.Connect("s"), other.Connect("o"))
		},
		"emptied": func() gateway.Config {
			return gateway.Config{Sources: []gateway.Source{harness.NewSQLite(t, `CREATE TABLE z (z int)`).Connect("s"), other.Connect("o")}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := later()
			config.Store = first.Store
			c := harness.Open(t, config)
			c.Expect(`{ o_t { id } }`, `{"o_t": [{"id": 7}]}`)
			c.Expect(`{ qis { dependents(kind: ROLE) { name status } } }`, `{"qis": {"dependents": [{"name": "made", "status": "BROKEN"}]}}`)
			if links := c.As("curator").Succeeds(`{ qis { dependents(kind: LINK) { name reasons } } }`); name == "withheld" &&
				links != `{"qis":{"dependents":[{"name":"o_t.docs","reasons":["its source does not export what it joins on"]}]}}` {
				t.Errorf("the links to and from a withheld table are %s", links)
			}
			c.As("admin").Succeeds(`{ qis { deltas { affected { name } } sources { tables { relations { status } } } } }`)
		})
	}
}

func TestSettingsThatWereServedStartWhateverTheSourceHasBecome(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	const settings = `roles: {tenant: {tables: {"s.log_*": {rows: "owner = :sub"}, s.note: {}}}}`
	catalogs := harness.LastingStore(t)
	start := func(yaml string) (harness.Client, error) {
		config := harness.Governed(t, yaml, db.Connect("s"))
		config.Store = catalogs
		return harness.TryOpen(t, config)
	}
	must(start(settings)).Close()

	// The pattern's first table lacks the column of its rule.
	db.Exec(t, `CREATE TABLE log_1 (id int); INSERT INTO log_1 VALUES (1)`)
	c := must(start(settings))
	tenant := c.As("tenant", "sub", "ann")
	tenant.CannotName(`{ s_log_1 { id } }`)
	tenant.Succeeds(`{ s_note { id } }`)
	c.Expect(`{ qis { alerts { kind status } } }`,
		`{"qis": {"alerts": [{"kind": "DELTA", "status": null}, {"kind": "ROLE_STATUS", "status": "BROKEN"}]}}`)
	c.Close()

	if _, err := start(strings.Replace(settings, "owner", "ownr", 1)); err == nil {
		t.Error("a new mistake was accepted")
	}
}

// tampered is a connector whose captures a test may spoil.
type tampered struct {
	sources.Connector
	spoil func(*catalog.Schema)
}

func (c *tampered) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	schema, err := c.Connector.Capture(ctx, previous)
	if err == nil && c.spoil != nil {
		c.spoil(schema)
	}
	return schema, err
}

func TestACaptureThatFailsAtTheStartLeavesItsSourceDown(t *testing.T) {
	docs, other := harness.NewSQLite(t, harness.OwnedDocs), harness.NewSQLite(t, `CREATE TABLE t (id int); INSERT INTO t VALUES (7)`)
	for name, spoil := range map[string]func(*catalog.Schema){
		"refused":              func(s *catalog.Schema) { s.Tables = append(s.Tables, s.Tables[0]) },
		"the connector panics": func(*catalog.Schema) { panic("spoiled") },
		"the draft panics":     func(s *catalog.Schema) { s.Tables = append(s.Tables, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			source := docs.Connect("s")
			connector := &tampered{source.Connector, spoil}
			source.Connector = connector
			c := harness.Serve(t, source, other.Connect("o"))
			c.Expect(`{ o_t { id } qis { sources { health } } }`, `{"o_t": [{"id": 7}], "qis": {"sources": [{"health": "DOWN"}, {"health": "UP"}]}}`)

			connector.spoil = nil
			decide(c, `qisCapture(source: "s")`)
			c.Expect(`{ s_vault { id } }`, `{"s_vault": [{"id": 1}]}`)
		})
	}
}

func TestADefinitionMayNameWhatAMigrationHasJustMade(t *testing.T) {
	harness.EachEngine(t, harness.OwnedDocs, func(t *testing.T, db harness.Database) {
		source := db.Connect("s")
		c := harness.Serve(t, source)
		for table, mutation := range map[string]string{
			"a": `qisSaveQuery(name: "q", sql: "SELECT id FROM s.a")`,
			"b": `qisSaveRole(name: "r", tables: [{table: "s.b", rows: "id = 1"}])`,
			"c": `qisAddLink(from: "s.c.id", to: "s.doc.id")`,
			"d": `qisRegisterOperation(graphql: "{ s_d { id } }")`,
			"e": `qisAnnotate(source: "s", element: "e.id", note: {text: "New."})`,
			"f": `qisDeprecateField(source: "s", element: "f.id", reason: "Not yet.")`,
		} {
			db.Exec(t, `CREATE TABLE `+table+` (id int)`)
			decide(c, mutation)
		}

		db.Exec(t, `CREATE TABLE fresh (id int); INSERT INTO fresh VALUES (1), (2)`)
		reloaded := harness.Governed(t, `roles: {reader: {tables: {s.fresh: {rows: "id = 2"}}}}`, source)
		must(0, c.Reload(t.Context(), reloaded, store.AuditEntry{}))
		c.As("reader").Expect(`{ s_fresh { id } }`, `{"s_fresh": [{"id": 2}]}`)
		if alerts := c.As("admin").Succeeds(`{ qis { alerts { kind } } }`); strings.Contains(alerts, "STATUS") {
			t.Errorf("nothing changed its status, and the alerts are %s", alerts)
		}
	})
}

func TestAStartWithANewRoleRaisesNoAlertAboutIt(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	first := harness.Governed(t, harness.AuthorRole, db.Connect("s"))
	first.Store = harness.LastingStore(t)
	c := harness.Open(t, first)
	c.Expect(`{ qis { alerts { kind } } }`, `{"qis": {"alerts": []}}`)
	c.Close()

	// Only the role that the change made worse is told of.
	db.Exec(t, `CREATE TABLE fresh (id int); ALTER TABLE doc DROP COLUMN pages`)
	second := harness.Governed(t, harness.AuthorRole+"  newcomer: {tables: {s.fresh: {}}}", db.Connect("s"))
	second.Store = first.Store
	harness.Open(t, second).Expect(`{ qis { alerts { role status } } }`, `{"qis": {"alerts": [
		{"role": null, "status": null}, {"role": null, "status": null}, {"role": "author", "status": "PARTIAL"}]}}`)
}
