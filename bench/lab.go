package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/jackc/pgx/v5"

	"qis/internal/testkit/pgtest"
)

// lab is what every measurement shares: a PostgreSQL and a scratch folder.
type lab struct {
	module, scratch string
	postgres        *pgtest.Server
	// programs has the paths of those that were given or have been built, by name.
	programs map[string]string
	// chinook is nil until it has been loaded.
	chinook *chinook
}

func newLab(ctx context.Context, o options) (*lab, error) {
	module, err := output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "qis"))
	if err != nil {
		return nil, fmt.Errorf("run this inside the qis repository: %w", err)
	}
	l := &lab{module: module, programs: map[string]string{qisName: o.binary, againstName: o.against}}
	if l.postgres, err = pgtest.Start(); err != nil {
		return nil, err
	}
	if l.scratch, err = os.MkdirTemp("", "qis-bench-"); err != nil {
		l.postgres.Close()
		return nil, err
	}
	return l, nil
}

func (l *lab) close() {
	l.postgres.Close()
	_ = os.RemoveAll(l.scratch)
}

// build compiles a package of the module once, and returns the program's path.
func (l *lab) build(ctx context.Context, name, pkg string) (string, error) {
	if program := l.programs[name]; program != "" {
		return program, nil
	}
	program := filepath.Join(l.scratch, name)
	progress("Building %s", name)
	cmd := exec.CommandContext(ctx, "go", "build", "-o", program, pkg)
	cmd.Dir, cmd.Env = l.module, append(os.Environ(), "CGO_ENABLED=0")
	if _, err := output(cmd); err != nil {
		return "", err
	}
	l.programs[name] = program
	return program, nil
}

// database is one database of the lab's server, and the benchmark's own connection to it.
type database struct {
	url string
	*pgx.Conn
}

// create makes a database, and runs each script in a transaction of its own.
func (l *lab) create(ctx context.Context, name string, scripts ...string) (db database, err error) {
	if db.url, err = l.postgres.Create(name); err != nil {
		return db, err
	}
	if db.Conn, err = pgx.Connect(ctx, db.url); err != nil {
		return db, err
	}
	for _, script := range scripts {
		if _, err := db.Exec(ctx, script); err != nil {
			return db, fmt.Errorf("loading %s: %w", name, err)
		}
	}
	return db, nil
}

// chinook is the data set twice: music has all of it, and sales lacks the music.
type chinook struct{ music, sales database }

func (l *lab) loadChinook(ctx context.Context) (c chinook, err error) {
	if l.chinook != nil {
		return *l.chinook, nil
	}
	const file = "chinook/Chinook_PostgreSql.sql"
	folder := os.Getenv("QIS_TEST_DATA")
	if folder == "" {
		return c, errors.New("set QIS_TEST_DATA to the folder that holds " + file)
	}
	content, err := os.ReadFile(filepath.Join(folder, file))
	if err != nil {
		return c, err
	}
	_, script, found := strings.Cut(string(content), `\c chinook;`)
	if !found {
		return c, errors.New(file + ` has no line "\c chinook;": expected Chinook 1.4.5`)
	}
	if c.music, err = l.create(ctx, "music", script, "VACUUM ANALYZE"); err != nil {
		return c, err
	}
	fmt.Printf("%d cores, %s, PostgreSQL %s\n", runtime.NumCPU(), runtime.Version(), c.music.PgConn().ParameterStatus("server_version"))
	const dropMusic = "DROP TABLE playlist_track, playlist, track, album, artist, genre, media_type CASCADE"
	if c.sales, err = l.create(ctx, "sales", script, dropMusic, "VACUUM ANALYZE"); err != nil {
		return c, err
	}
	l.chinook = new(c)
	return c, nil
}

// output runs a command to its end. If it fails, the error has what it printed.
func output(cmd *exec.Cmd) (string, error) {
	var problems bytes.Buffer
	cmd.Stderr = &problems
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.2000s%.2000s", cmd, err, printed, &problems)
	}
	return strings.TrimSpace(string(printed)), nil
}
