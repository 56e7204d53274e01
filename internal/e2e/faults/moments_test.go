//go:build linux

package faults

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"

	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/relay"
	"qis/internal/testkit/testproc"
)

// Each account's balance is the sum of its entries.
const accounts = `
	CREATE TABLE acct (id int PRIMARY KEY, bal int NOT NULL);
	CREATE TABLE entry (id int PRIMARY KEY, acct_id int NOT NULL, amt int NOT NULL, FOREIGN KEY (acct_id) REFERENCES acct (id));
	INSERT INTO acct VALUES (1, 0), (2, 0);
	INSERT INTO entry VALUES (1, 1, 0), (2, 2, 0), (3, 1, 0), (4, 2, 0)`

const (
	nestedLedger = `{ s_acct { bal entries { amt } } }`
	// The file of tags stands between two reads of the ledger.
	ledgerSettings = `
sources: {s: %s, f: {url: tag.csv}}
links:
  - {from: s.acct.id, to: f.tag.acct, name: tag}
  - {from: s.entry.acct_id, to: f.tag.acct, name: tag, reverse: entries}`
)

var ledgerShapes = map[string]string{
	"nested":         nestedLedger,
	"two roots":      `{ a: s_acct_aggregate { aggregate { sum { bal } } } b: s_entry_aggregate { aggregate { sum { amt } } } }`,
	"through a file": `{ s_acct { bal tag { entries { amt } } } }`,
}

// sumOf adds up every member of a name, at any depth.
func sumOf(value any, name string) (sum int) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			sum += sumOf(item, name)
		}
	case map[string]any:
		for key, member := range value {
			if key == name {
				sum += int(must(strconv.ParseFloat(fmt.Sprint(member), 64)))
			} else {
				sum += sumOf(member, name)
			}
		}
	}
	return sum
}

// keepPosting adds to an entry and to its account in one transaction, until the test ends.
func keepPosting(t *testing.T, db *sql.DB) {
	var writer sync.WaitGroup
	t.Cleanup(writer.Wait)
	writer.Go(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for t.Context().Err() == nil {
			entry := 1 + random.IntN(4)
			tx := must(db.Begin())
			must(tx.Exec(fmt.Sprintf("UPDATE entry SET amt = amt + 1 WHERE id = %d", entry)))
			must(tx.Exec(fmt.Sprintf("UPDATE acct SET bal = bal + 1 WHERE id = %d", 2-entry%2)))
			must(0, tx.Commit())
			time.Sleep(time.Millisecond)
		}
	})
}

func openSQL(t *testing.T, driver, address string) *sql.DB {
	db := must(sql.Open(driver, address))
	t.Cleanup(func() { db.Close() })
	return db
}

func postgresLedger(t *testing.T) (*pgtest.DB, *sql.DB) {
	db := pgtest.New(t)
	db.Exec(t, accounts)
	return db, openSQL(t, "pgx", db.URL)
}

func at(url string) string { return fmt.Sprintf("{url: %q}", url) }

// ledgers make a database each, and give its entry in qis.yaml and its owner's connection.
var ledgers = map[string]func(*testing.T, folder) (string, *sql.DB){
	"postgres": func(t *testing.T, _ folder) (string, *sql.DB) {
		db, owner := postgresLedger(t)
		return at(db.URL), owner
	},
	"one connection": func(t *testing.T, _ folder) (string, *sql.DB) {
		db, owner := postgresLedger(t)
		return at(db.URL + "&pool_max_conns=1"), owner
	},
	"pgbouncer": func(t *testing.T, _ folder) (string, *sql.DB) {
		db, owner := postgresLedger(t)
		return at(pgtest.Bouncer(t, db)), owner
	},
	"standby": func(t *testing.T, _ folder) (string, *sql.DB) {
		primary, err := pgtest.Start()
		testproc.Check(t, err)
		t.Cleanup(primary.Close)
		db := &pgtest.DB{URL: must(primary.Create("ledger"))}
		db.Exec(t, accounts)
		standby := must(primary.Standby())
		t.Cleanup(standby.Close)
		return at(standby.URL("ledger")), openSQL(t, "pgx", db.URL)
	},
	"mysql": func(t *testing.T, _ folder) (string, *sql.DB) {
		server, err := mysqltest.Start()
		testproc.Check(t, err)
		t.Cleanup(server.Close)
		db := server.Create(t)
		db.Exec(t, accounts)
		return at(db.URL), db.Open(t)
	},
	"sqlite": func(t *testing.T, home folder) (string, *sql.DB) {
		home.sqlite("s.db", "PRAGMA journal_mode = WAL;"+accounts)
		return at("s.db"), openSQL(t, "sqlite", "file:"+home.path("s.db")+"?_pragma=busy_timeout(30000)&_pragma=synchronous(off)")
	},
	"source server": func(t *testing.T, _ folder) (string, *sql.DB) {
		db, owner := postgresLedger(t)
		site := newFolder(t, "sources: {s: "+at(db.URL)+"}").serve(t, "source-server")
		return at("qis+" + site.url + "/s"), owner
	},
}

// QIS_TEST_RESPONSES sets how many responses of each shape are checked.
func TestNoResponseShowsAStateThatNeverWas(t *testing.T) {
	responses := int64(must(strconv.Atoi(cmp.Or(os.Getenv("QIS_TEST_RESPONSES"), "600"))))
	for name, open := range ledgers {
		t.Run(name, func(t *testing.T) {
			home := newFolder(t, "")
			source, owner := open(t, home)
			home.write("qis.yaml", fmt.Sprintf(ledgerSettings, source))
			home.write("tag.csv", "acct,label\n1,cash\n2,bank\n")
			qis := home.serve(t)
			keepPosting(t, owner)
			for shape, request := range ledgerShapes {
				states := qis.checkLedger(request, responses)
				t.Logf("%s: %d responses showed %d states", shape, responses, states)
			}
		})
	}
}

// checkLedger asks from several clients, until it has had so many responses and has seen the ledger change.
func (p *process) checkLedger(request string, responses int64) int64 {
	const enoughStates = 10
	var asked, states atomic.Int64
	var seen sync.Map
	var clients sync.WaitGroup
	for range 6 {
		clients.Go(func() {
			for (asked.Add(1) <= responses || states.Load() < enoughStates) && !p.t.Failed() {
				a := p.ask("%s", request)
				var data any
				if !a.ok() || json.Unmarshal([]byte(a.data), &data) != nil || sumOf(data, "bal") != sumOf(data, "amt") {
					p.t.Errorf("%s gave %s", request, a.whole)
				}
				if _, known := seen.LoadOrStore(sumOf(data, "bal"), true); !known {
					states.Add(1)
				}
			}
		})
	}
	clients.Wait()
	return states.Load()
}

// Two requests that each hold a snapshot of one source could wait for each other's.
func TestSmallPoolsDoNotDeadlock(t *testing.T) {
	t.Parallel()
	db, _ := postgresLedger(t)
	qis := newFolder(t, fmt.Sprintf(`
timeout: 1m
sources: {a: %s, b: %s}
links:
  - {from: a.entry.acct_id, to: b.acct.id, name: far, reverse: far_entries}
  - {from: b.entry.acct_id, to: a.acct.id, name: far, reverse: far_entries}`,
		at(db.URL+"&pool_max_conns=1"), at(db.URL+"&pool_max_conns=2"))).serve(t)
	var clients sync.WaitGroup
	for i := range 16 {
		clients.Go(func() {
			request := fmt.Sprintf(`{ %c_acct { far_entries { far { far_entries { amt } } } } }`, "ab"[i%2])
			for range 20 {
				qis.expect(request, `[{"amt":0},{"amt":0}]`)
			}
		})
	}
	clients.Wait()
}

func TestAReadOfPostgresIsOneRoundTrip(t *testing.T) {
	t.Parallel()
	db, _ := postgresLedger(t)
	wire := must(relay.Start(db.URL+"&pool_max_conns=1", 0))
	defer wire.Close()
	qis := newFolder(t, "sources: {s: "+at(wire.URL)+"}").serve(t, "--watch=0")
	for _, request := range []string{
		nestedLedger,
		ledgerShapes["two roots"],
		`{ s_acct { entries(limit: 1) { acct { entries { acct { entries { amt } } } } } } s_entry { id } s_acct_by_pk(id: 1) { bal } }`,
		`{ s_acct { entries_aggregate { aggregate { count } } entries { id } } s_entry_connection(first: 2) { pageInfo { hasNextPage } edges { node { id } } } }`,
	} {
		// The first run prepares the statement, and the pool tests a connection that has been idle.
		fewest := int64(1000)
		for range 4 {
			before := wire.Trips()
			if a := qis.ask("%s", request); !a.ok() {
				t.Fatal(a.whole)
			}
			fewest = min(fewest, wire.Trips()-before)
		}
		if fewest != 1 {
			t.Errorf("%s takes %d round trips", request, fewest)
		}
	}
}

func TestAFailedRootFieldSparesTheOthers(t *testing.T) {
	t.Parallel()
	db, _ := postgresLedger(t)
	db.Exec(t, "CREATE VIEW ratio AS SELECT id, 1 / bal AS r FROM acct")
	qis := newFolder(t, "sources: {s: "+at(db.URL)+"}").serve(t)
	qis.expect(`{ s_ratio { r } s_acct_by_pk(id: 1) { entries { amt } } }`,
		`"s_ratio":null`, "DATA_ERROR", `"s_acct_by_pk":{"entries":[{"amt":0},{"amt":0}]}`)
}
