// Package demo writes a small illustrative federation: neurons in one SQLite file,
// their receptors in another, and genes in a CSV file, and studies in two subgraphs.
// A survey of frogs is there for continual queries and boards.
package demo

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // The driver that writes the demo's databases.
)

//go:embed data
var data embed.FS

// The parts of the demo that its instructions name.
const (
	ConfigFile = "qis.yaml"
	// Showcase is a stored query that only displays the column that DropColumn drops from Receptors.
	Showcase   = "receptorsOfNeuron"
	Receptors  = "pharm"
	DropColumn = "ALTER TABLE receptor DROP COLUMN location"
)

// mark starts the configuration of a demo, and tells its folder from a user's own.
const mark = "# The qis demo."

var databases = []string{"cells", Receptors, "survey"}

// Write puts the demo in a folder. One that is there already is kept as it is, and nothing is overwritten.
func Write(ctx context.Context, folder string) error {
	if holdsDemo(folder) {
		return nil
	}
	// The configuration is last, so that its mark means that the rest is whole.
	files := []string{"cells.db", "pharm.db", "survey.db", "gene.csv", "neuro.obo", ConfigFile}
	for _, name := range files {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return fmt.Errorf("%s already holds a %s, and is not a demo's folder: choose another", folder, name)
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, name := range files {
		if err := writeFile(ctx, folder, name); err != nil {
			return fmt.Errorf("writing the demo's %s: %w", name, err)
		}
	}
	return nil
}

func writeFile(ctx context.Context, folder, name string) error {
	path := filepath.Join(folder, name)
	content, err := data.ReadFile("data/" + strings.Replace(name, ".db", ".sql", 1))
	if err != nil {
		return err
	}
	if filepath.Ext(name) == ".db" {
		return run(ctx, path, "rwc", string(content))
	}
	return os.WriteFile(path, content, 0o644)
}

// Alter runs SQL statements on one of the demo's databases, as its owner might: all of them or none.
func Alter(ctx context.Context, folder, source, statements string) error {
	if !holdsDemo(folder) {
		return errNoDemo(folder)
	}
	if !slices.Contains(databases, source) {
		return fmt.Errorf("the demo has no database %q: its databases are %s", source, strings.Join(databases, ", "))
	}
	if err := run(ctx, filepath.Join(folder, source+".db"), "rw", statements); err != nil {
		return fmt.Errorf("%s.db is unchanged: %w", source, err)
	}
	return nil
}

func errNoDemo(folder string) error {
	return fmt.Errorf("%s holds no demo: give the folder that `qis demo` printed", folder)
}

func holdsDemo(folder string) bool {
	config, err := os.ReadFile(filepath.Join(folder, ConfigFile))
	return err == nil && bytes.Contains(config, []byte(mark))
}

func run(ctx context.Context, path, mode, statements string) error {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?_pragma=busy_timeout(5000)&_txlock=immediate&mode="+mode)
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, statements); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}
