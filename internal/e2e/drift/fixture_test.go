package drift

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/internal/testkit/filetest"
	"qis/versioning"
)

// newFolder is a folder with a file for each table that the statements so far have made.
func newFolder(t *testing.T, format filetest.Format, statements string) harness.Database {
	folder, staging := t.TempDir(), t.TempDir()
	db := must(sql.Open("sqlite", ":memory:"))
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	written := map[string]string{}
	exec := func(t *testing.T, statements string) {
		t.Helper()
		must(db.Exec(statements))
		var tables []string
		for _, row := range harness.TextRows(db, "SELECT name FROM sqlite_schema WHERE type = 'table'")[1:] {
			rows := harness.TextRows(db, "SELECT * FROM "+row[0])
			name, text := row[0]+"."+format.Extension, format.Save(t, filetest.Table{Name: row[0], Header: rows[0], Rows: rows[1:]})
			if tables = append(tables, name); written[name] != text {
				written[name] = text
				must(0, os.Rename(harness.WriteFile(t, filepath.Join(staging, name), text), filepath.Join(folder, name)))
			}
		}
		for name := range written {
			if !slices.Contains(tables, name) {
				delete(written, name)
				must(0, os.Remove(filepath.Join(folder, name)))
			}
		}
	}
	exec(t, statements)
	return harness.Database{Exec: exec, Connect: func(name string) gateway.Source { return harness.FileSource(name, folder) }}
}

// probe is GraphQL with its answer after a change. With sql, it is that text stored as the query q.
type probe struct{ sql, ask, data, codes string }

func asked(text, data string, codes ...string) probe {
	return probe{ask: text, data: data, codes: strings.Join(codes, " ")}
}

func storedAs(text, fields, rows string, codes ...string) probe {
	return probe{text, "{ q { " + fields + " } }", `{"q":` + rows + `}`, strings.Join(codes, " ")}
}

// driftCase is a change to source s, which holds genesAndProteins. Source o is a file that stays as it is.
type driftCase struct {
	name string
	// Each engine has the statements that make the change in it, or none if it cannot occur there. Those for csv serve every format of file.
	postgres, mysql, trino, sqlite, csv string
	// unseen marks a change that gives a request no sign, so that only a capture finds it.
	unseen bool
	// direct marks one that a site settles itself, so that its gateway sees another.
	direct bool
	deltas string
	schema []string
	probes []probe
}

func (d driftCase) everywhere(statements string) driftCase {
	d.postgres, d.mysql, d.trino, d.sqlite, d.csv = statements, statements, statements, statements, statements
	return d
}

// run has the change met by each probe's own request, by the watcher, and by a restart.
func (d driftCase) run(t *testing.T) {
	for _, engine := range []struct {
		name, change string
		make         func(*testing.T, string) harness.Database
	}{
		{"postgres", d.postgres, harness.NewPostgres}, {"site", d.postgres, harness.NewPostgresSite}, {"mysql", d.mysql, harness.NewMySQL},
		{"trino", d.trino, harness.NewTrino}, {"sqlite", d.sqlite, harness.NewSQLite},
	} {
		if engine.change != "" && (!d.direct || engine.name != "site") {
			t.Run(d.name+"/"+engine.name, func(t *testing.T) { d.runOn(t, engine.make(t, harness.GenesAndProteins), engine.change, false) })
		}
	}
	for _, format := range filetest.Formats {
		if d.csv != "" {
			t.Run(d.name+"/"+format.Extension, func(t *testing.T) { d.runOn(t, newFolder(t, format, harness.GenesAndProteins), d.csv, true) })
		}
	}
}

func (d driftCase) runOn(t *testing.T, db harness.Database, change string, isFile bool) {
	other := harness.WriteFile(t, filepath.Join(t.TempDir(), "note.csv"), "symbol,remark\nA,first\nB,second\n")
	configure := func(config gateway.Config, probes ...probe) gateway.Config {
		config.Sources = []gateway.Source{db.Connect("s"), harness.FileSource("o", other)}
		config.Links = []versioning.Link{{From: []string{"o.note.symbol"}, To: []string{"s.gene.symbol"}, Name: "gene", Reverse: "notes"}}
		if isFile || config.Sources[0].Options.Keys != nil { // a source that has no keys of its own
			config.Links = append(config.Links, versioning.Link{From: []string{"s.protein.gene_id"}, To: []string{"s.gene.id"}, Name: "gene", Reverse: "proteins"})
		}
		for i, p := range probes {
			if p.sql != "" {
				config.Queries = append(config.Queries, harness.StoredQuery(probeName(i), p.sql))
			}
		}
		return config
	}
	// A file is served from its loaded copy, so no request meets a change in it.
	var unaware []harness.Client
	for i := 0; i < len(d.probes) && !d.unseen && !isFile; i++ {
		unaware = append(unaware, harness.Open(t, configure(gateway.Config{}, d.probes[i])))
		unaware[i].Ask(d.probes[i].named(0).ask) // leaves a plan and a prepared statement to go stale
	}
	catalogs := must(store.Open(t.Context(), ""))
	t.Cleanup(func() { catalogs.Close() })
	harness.Open(t, configure(gateway.Config{Store: catalogs}, d.probes...)).Close()
	watching := harness.Open(t, configure(gateway.Config{Watch: 20 * time.Millisecond}, d.probes...))

	db.Exec(t, change)

	for i, c := range unaware {
		d.probes[i].named(0).send(c, "request")
		c.Close()
	}
	restarted := harness.Open(t, configure(gateway.Config{Store: catalogs}, d.probes...))
	awaitTrue(t, "the watcher to find "+d.deltas, func() bool { return harness.DeltasOf(watching) == harness.DeltasOf(restarted) })
	if got := harness.DeltasOf(restarted); got != d.deltas {
		t.Errorf("deltas: got %s, want %s", got, d.deltas)
	}
	for finder, c := range map[string]harness.Client{"watcher": watching, "restart": restarted} {
		for i, p := range d.probes {
			p.named(i).send(c, finder)
		}
		sdl := must(c.SDL(harness.AsOwner(t), 0))
		for _, part := range d.schema {
			if !strings.Contains(sdl, part) {
				t.Errorf("%s: the schema lacks %q", finder, part)
			}
		}
	}
}

func probeName(i int) string { return "q" + string(rune('a'+i)) }

func (p probe) named(i int) probe {
	if p.sql != "" {
		p.ask = strings.Replace(p.ask, "q", "q: "+probeName(i), 1)
	}
	return p
}

func (p probe) send(c harness.Client, finder string) {
	c.T.Helper()
	c.Verify(c.Ask(p.ask), finder+": "+p.ask+" "+p.sql, p.data, strings.Fields(p.codes)...)
}

func awaitTrue(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}

// rebuiltGene is how SQLite changes a column: a new table takes the rows and the name of the old.
func rebuiltGene(columns, rows string) string {
	return "BEGIN; CREATE TABLE rebuilt(" + columns + "); INSERT INTO rebuilt " + rows + "; DROP TABLE gene; ALTER TABLE rebuilt RENAME TO gene; COMMIT"
}
