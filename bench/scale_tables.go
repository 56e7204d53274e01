package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// wideSchema makes 5,000 tables of 20 columns, each with a foreign key. It commits as it goes, to hold few locks.
const wideSchema = `DO $$
DECLARE
	types text[] := ARRAY['int', 'varchar(40)', 'numeric(10,2)', 'timestamptz', 'boolean', 'bigint'];
	columns text := (SELECT string_agg(format('c%s %s', c, types[c % 6 + 1]), ', ') FROM generate_series(1, 18) c);
BEGIN
	FOR t IN 1..5000 LOOP
		EXECUTE format('CREATE TABLE t%s (id int PRIMARY KEY, parent_id int REFERENCES t%s, %s)', t, greatest(t / 2, 1), columns);
		IF t % 100 = 0 THEN COMMIT; END IF;
	END LOOP;
	INSERT INTO t5000 (id, c1) VALUES (1, 'one');
END $$`

const addColumn = "ALTER TABLE t5000 ADD COLUMN added int DEFAULT 7"

const watchInterval = 3 * time.Second

func (l *lab) createWide(ctx context.Context) (database, error) {
	return l.create(ctx, "wide", wideSchema, "VACUUM ANALYZE pg_class, pg_attribute, pg_constraint, pg_index, pg_type, pg_depend")
}

func wideConfig(db database) string {
	return fmt.Sprintf("sources: {x: {url: %q}}\ntimeout: 2m", db.url)
}

func measureTables(ctx context.Context, l *lab, card *scorecard) error {
	observer, err := l.countStatements(ctx)
	if err != nil {
		return err
	}
	db, err := l.createWide(ctx)
	if err != nil {
		return err
	}
	config := wideConfig(db)
	if err := measureFirstStart(ctx, l, config, db, card); err != nil {
		return err
	}
	if err := measureRoles(ctx, l, config, card); err != nil {
		return err
	}

	qis, err := l.startQis(ctx, "wide", config, "--watch", watchInterval.String())
	if err != nil {
		return err
	}
	defer qis.stop()
	ready, err := timeToFirstAnswer(ctx, qis)
	if err != nil {
		return err
	}
	card.judgeTime("5,000 tables: restart to first answer", ready, 5*time.Second)
	return measureIdlePass(ctx, observer, card)
}

// measureFirstStart has the watcher off, so that only qisCapture can publish the change.
func measureFirstStart(ctx context.Context, l *lab, config string, db database, card *scorecard) error {
	qis, err := l.startQis(ctx, "wide", config, "--watch", "0")
	if err != nil {
		return err
	}
	defer qis.stop()
	ready, err := timeToFirstAnswer(ctx, qis)
	if err != nil {
		return err
	}
	card.judgeTime("5,000 tables: start to first answer", ready, 5*time.Second)
	if err := card.judgePeak("5,000 tables: peak memory by then", qis, 500); err != nil {
		return err
	}

	if _, err := db.Exec(ctx, addColumn); err != nil {
		return err
	}
	start := time.Now()
	if err := captureNewColumn(ctx, qis); err != nil {
		return err
	}
	card.judgeTime("5,000 tables: a new column captured and read", time.Since(start), 2*time.Second)
	peak, err := qis.peakMegabytes()
	card.note("5,000 tables: peak memory with that change", fmt.Sprintf("%.0f MB", peak))
	return err
}

func captureNewColumn(ctx context.Context, qis *server) error {
	if _, err := qis.ask(ctx, `mutation { qisCapture(source: "x") { version } }`); err != nil {
		return err
	}
	_, err := qis.expect(ctx, "{ result: x_t5000 { added } }", `[{"added": 7}]`)
	return err
}

func timeToFirstAnswer(ctx context.Context, qis *server) (time.Duration, error) {
	_, err := qis.expect(ctx, "{ result: x_t5000 { c1 parent { id } } }", `[{"c1": "one", "parent": null}]`)
	return time.Since(qis.started), err
}

// countStatements restarts PostgreSQL with pg_stat_statements, and returns a database to read it from.
func (l *lab) countStatements(ctx context.Context) (database, error) {
	db, err := l.create(ctx, "observer", "CREATE EXTENSION pg_stat_statements", "ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements")
	if err != nil {
		return db, err
	}
	if err := l.postgres.Restart(); err != nil {
		return db, err
	}
	db.Conn, err = pgx.Connect(ctx, db.url)
	return db, err
}

// measureIdlePass waits for one pass of the watcher, and counts from halfway after it to halfway after the next.
func measureIdlePass(ctx context.Context, observer database, card *scorecard) error {
	const (
		reset = "SELECT pg_stat_statements_reset()"
		sent  = " FROM pg_stat_statements(false) JOIN pg_database d ON d.oid = dbid WHERE datname = 'wide'"
	)
	if _, err := observer.Exec(ctx, reset); err != nil {
		return err
	}
	if seen, err := observer.await(ctx, "count(*) > 0"+sent, 3*watchInterval); !seen {
		return errors.Join(errors.New("the watcher was not seen to run"), err)
	}
	time.Sleep(watchInterval / 2)
	if _, err := observer.Exec(ctx, reset); err != nil {
		return err
	}
	time.Sleep(watchInterval)
	var statements, rows int
	var milliseconds float64
	const totals = "SELECT coalesce(sum(calls), 0), coalesce(sum(rows), 0), coalesce(sum(total_exec_time), 0)"
	if err := observer.QueryRow(ctx, totals+sent).Scan(&statements, &rows, &milliseconds); err != nil {
		return err
	}
	card.judge("5,000 tables: statements in an idle watcher pass",
		fmt.Sprintf("%d (rows: %d, %.0fms)", statements, rows, milliseconds), "1", statements == 1)
	return nil
}
