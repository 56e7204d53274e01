package e2e

import (
	"context"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/sources"
)

func TestALinkOutlivesEitherOfItsSources(t *testing.T) {
	genes := newSQLite(t, `CREATE TABLE gene (symbol text PRIMARY KEY); INSERT INTO gene VALUES ('A')`)
	lab := newSQLite(t, `CREATE TABLE assay (id integer PRIMARY KEY, marker text); INSERT INTO assay VALUES (1, 'A')`)
	const links = `{ qis { dependents(kind: LINK) { name status } } }`
	graded := func(status string) string {
		return `{"qis": {"dependents": [{"name": "l_assay.gene", "status": "` + status + `"}]}}`
	}
	for _, stays := range []struct {
		name       string
		db         database
		read, rows string
	}{
		{"g", genes, `{ g_gene { symbol } }`, `{"g_gene": [{"symbol": "A"}]}`},
		{"l", lab, `{ l_assay { id } }`, `{"l_assay": [{"id": 1}]}`},
	} {
		t.Run("only "+stays.name+" stays", func(t *testing.T) {
			catalogs := lastingStore(t)
			both := func() gateway.Config {
				return gateway.Config{Store: catalogs, Sources: []gateway.Source{genes.connect("g"), lab.connect("l")}}
			}
			one := func() gateway.Config {
				return gateway.Config{Store: catalogs, Sources: []gateway.Source{stays.db.connect(stays.name)}}
			}
			c := open(t, both())
			c.decide(`qisAddLink(from: "l.assay.marker", to: "g.gene.symbol", name: "gene")`)
			must(0, c.Reload(t.Context(), one(), store.AuditEntry{}))
			c.expect(links, graded("BROKEN"))
			c.Close()

			c = open(t, one())
			c.expect(stays.read, stays.rows)
			c.expect(links, graded("BROKEN"))
			must(0, c.Reload(t.Context(), both(), store.AuditEntry{}))
			c.expect(`{ l_assay { gene { symbol } } }`, `{"l_assay": [{"gene": {"symbol": "A"}}]}`)
			c.expect(`{ qis { alerts { kind dependent status } } }`, `{"qis": {"alerts": [
				{"kind": "LINK_STATUS", "dependent": "l_assay.gene", "status": "BROKEN"},
				{"kind": "LINK_STATUS", "dependent": "l_assay.gene", "status": "OK"}]}}`)

			must(0, c.Reload(t.Context(), one(), store.AuditEntry{}))
			c.decide(`qisRemoveLink(source: "l", table: "assay", name: "gene")`)
			c.expect(links, `{"qis": {"dependents": []}}`)
		})
	}
}

func TestWhatTheAPIStoredNeverStopsAStart(t *testing.T) {
	docs, other := newSQLite(t, ownedDocs), newSQLite(t, `CREATE TABLE t (id int); INSERT INTO t VALUES (7)`)
	first := governed(t, `
views: {titles: {sql: "SELECT id, title FROM s.doc"}}
queries: {declared: {sql: "SELECT id FROM titles"}}
roles: {parent: {tables: {s.note: {}}}}`, docs.connect("s"), other.connect("o"))
	first.Store = lastingStore(t)
	c := open(t, first)
	c.decide(`qisSaveQuery(name: "saved", sql: "SELECT id FROM declared JOIN titles USING (id)")`)
	c.decide(`qisSaveRole(name: "made", inherits: ["parent"], queries: ["declared", "saved"], tables: [{table: "s.doc", rows: "id = 1"}, {table: "titles"}])`)
	c.decide(`qisRegisterOperation(id: "op", graphql: "query Op { titles { id } s_doc { id } }")`)
	c.decide(`qisAddLink(from: "s.doc.id", to: "o.t.id", name: "t", reverse: "docs")`)
	c.alterAndCapture("s", docs, `ALTER TABLE doc DROP COLUMN secret; DROP TABLE vault`)
	c.decide(`qisRestoreField(source: "s", element: "doc.secret", sql: "title")`)
	c.decide(`qisRetireField(source: "s", element: "vault")`)
	c.Close()

	for name, later := range map[string]func() gateway.Config{
		"no source": func() gateway.Config { return gateway.Config{Sources: []gateway.Source{other.connect("o")}} },
		"no view": func() gateway.Config {
			return gateway.Config{Sources: []gateway.Source{docs.connect("s"), other.connect("o")}}
		},
		"withheld": func() gateway.Config {
			return governed(t, `sources: {s: {url: x.db, export: {note: {}}}}`, docs.connect("s"), other.connect("o"))
		},
		"emptied": func() gateway.Config {
			return gateway.Config{Sources: []gateway.Source{newSQLite(t, `CREATE TABLE z (z int)`).connect("s"), other.connect("o")}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			config := later()
			config.Store = first.Store
			c := open(t, config)
			c.expect(`{ o_t { id } }`, `{"o_t": [{"id": 7}]}`)
			c.expect(`{ qis { dependents(kind: ROLE) { name status } } }`, `{"qis": {"dependents": [{"name": "made", "status": "BROKEN"}]}}`)
			if links := c.as("curator").succeeds(`{ qis { dependents(kind: LINK) { name reasons } } }`); name == "withheld" &&
				links != `{"qis":{"dependents":[{"name":"o_t.docs","reasons":["its source does not export what it joins on"]}]}}` {
				t.Errorf("the links to and from a withheld table are %s", links)
			}
			c.as("admin").succeeds(`{ qis { deltas { affected { name } } sources { tables { relations { status } } } } }`)
		})
	}
}

func TestSettingsThatWereServedStartWhateverTheSourceHasBecome(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	const settings = `roles: {tenant: {tables: {"s.log_*": {rows: "owner = :sub"}, s.note: {}}}}`
	catalogs := lastingStore(t)
	start := func(yaml string) (client, error) {
		config := governed(t, yaml, db.connect("s"))
		config.Store = catalogs
		return tryOpen(t, config)
	}
	must(start(settings)).Close()

	// The pattern's first table lacks the column of its rule.
	db.exec(t, `CREATE TABLE log_1 (id int); INSERT INTO log_1 VALUES (1)`)
	c := must(start(settings))
	tenant := c.as("tenant", "sub", "ann")
	tenant.cannotName(`{ s_log_1 { id } }`)
	tenant.succeeds(`{ s_note { id } }`)
	c.expect(`{ qis { alerts { kind status } } }`,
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
	docs, other := newSQLite(t, ownedDocs), newSQLite(t, `CREATE TABLE t (id int); INSERT INTO t VALUES (7)`)
	for name, spoil := range map[string]func(*catalog.Schema){
		"refused":              func(s *catalog.Schema) { s.Tables = append(s.Tables, s.Tables[0]) },
		"the connector panics": func(*catalog.Schema) { panic("spoiled") },
		"the draft panics":     func(s *catalog.Schema) { s.Tables = append(s.Tables, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			source := docs.connect("s")
			connector := &tampered{source.Connector, spoil}
			source.Connector = connector
			c := serve(t, source, other.connect("o"))
			c.expect(`{ o_t { id } qis { sources { health } } }`, `{"o_t": [{"id": 7}], "qis": {"sources": [{"health": "DOWN"}, {"health": "UP"}]}}`)

			connector.spoil = nil
			c.decide(`qisCapture(source: "s")`)
			c.expect(`{ s_vault { id } }`, `{"s_vault": [{"id": 1}]}`)
		})
	}
}

func TestADefinitionMayNameWhatAMigrationHasJustMade(t *testing.T) {
	eachEngine(t, ownedDocs, func(t *testing.T, db database) {
		source := db.connect("s")
		c := serve(t, source)
		for table, mutation := range map[string]string{
			"a": `qisSaveQuery(name: "q", sql: "SELECT id FROM s.a")`,
			"b": `qisSaveRole(name: "r", tables: [{table: "s.b", rows: "id = 1"}])`,
			"c": `qisAddLink(from: "s.c.id", to: "s.doc.id")`,
			"d": `qisRegisterOperation(graphql: "{ s_d { id } }")`,
			"e": `qisAnnotate(source: "s", element: "e.id", note: {text: "New."})`,
			"f": `qisDeprecateField(source: "s", element: "f.id", reason: "Not yet.")`,
		} {
			db.exec(t, `CREATE TABLE `+table+` (id int)`)
			c.decide(mutation)
		}

		db.exec(t, `CREATE TABLE fresh (id int); INSERT INTO fresh VALUES (1), (2)`)
		reloaded := governed(t, `roles: {reader: {tables: {s.fresh: {rows: "id = 2"}}}}`, source)
		must(0, c.Reload(t.Context(), reloaded, store.AuditEntry{}))
		c.as("reader").expect(`{ s_fresh { id } }`, `{"s_fresh": [{"id": 2}]}`)
		if alerts := c.as("admin").succeeds(`{ qis { alerts { kind } } }`); strings.Contains(alerts, "STATUS") {
			t.Errorf("nothing changed its status, and the alerts are %s", alerts)
		}
	})
}

func TestAStartWithANewRoleRaisesNoAlertAboutIt(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	first := governed(t, authorRole, db.connect("s"))
	first.Store = lastingStore(t)
	c := open(t, first)
	c.expect(`{ qis { alerts { kind } } }`, `{"qis": {"alerts": []}}`)
	c.Close()

	// Only the role that the change made worse is told of.
	db.exec(t, `CREATE TABLE fresh (id int); ALTER TABLE doc DROP COLUMN pages`)
	second := governed(t, authorRole+"  newcomer: {tables: {s.fresh: {}}}", db.connect("s"))
	second.Store = first.Store
	open(t, second).expect(`{ qis { alerts { role status } } }`, `{"qis": {"alerts": [
		{"role": null, "status": null}, {"role": null, "status": null}, {"role": "author", "status": "PARTIAL"}]}}`)
}
