package files

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"qis/sources/sqlite"
)

// copyFormat must change whenever the same file would be read or stored differently.
const copyFormat = 4

const (
	privatePrefix = "files-run-"
	keptPrefix    = "files-copy-"
	// keepUnused is how long a copy that nobody starts from stays in the cache.
	keepUnused = 30 * 24 * time.Hour
)

// loadedCopy is a sealed SQLite file that only this connector has a name for.
type loadedCopy struct {
	path     string
	manifest manifest
	engine   *sqlite.Connector
	users    sync.WaitGroup
}

func openCopy(path string, m manifest) *loadedCopy {
	return &loadedCopy{path: path, manifest: m, engine: sqlite.NewLoaded(path)}
}

func (c *loadedCopy) discard() error { return errors.Join(c.engine.Close(), os.Remove(c.path)) }

// workspace is a connector's private folder. Copies pass between it and the shared cache as hard links
// and are never written again, so that no process can change or delete what another is reading.
type workspace struct {
	folder string
	// kept is where the cache holds the latest copy, or empty if there is no cache.
	kept   string
	lock   *sql.DB
	copies int
}

func openWorkspace(location string, s *settings) (w *workspace, err error) {
	w = &workspace{}
	parent := os.TempDir()
	if s.CacheDir != "" {
		if parent, err = filepath.Abs(s.CacheDir); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(parent, 0o700); err != nil {
			return nil, err
		}
		name, err := keptName(location, s.Options)
		if err != nil {
			return nil, err
		}
		w.kept = filepath.Join(parent, name)
		sweep(parent, name)
	}
	if w.folder, err = os.MkdirTemp(parent, privatePrefix); err != nil {
		return nil, err
	}
	if w.lock, err = lockFolder(w.folder); err != nil {
		return nil, errors.Join(err, os.RemoveAll(w.folder))
	}
	return w, nil
}

func keptName(location string, options Options) (string, error) {
	absolute, err := filepath.Abs(location)
	if err != nil {
		return "", err
	}
	identity, err := json.Marshal([]any{copyFormat, absolute, options})
	sum := sha256.Sum256(identity)
	return fmt.Sprintf("%s%x.db", keptPrefix, sum[:12]), err
}

// lockFolder borrows SQLite's locks, which work on every system and end with their process.
func lockFolder(folder string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", fileURI(filepath.Join(folder, "lock"), "_pragma=locking_mode(exclusive)&_pragma=synchronous(off)"))
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec("PRAGMA user_version = 1"); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// sweep deletes the folders of processes that were killed, and copies that have long been unused.
// What it cannot delete does no harm, and is left for the next time.
func sweep(cache, wanted string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(cache, entry.Name())
		switch info, err := entry.Info(); {
		case err != nil || name == wanted:
		case strings.HasPrefix(name, keptPrefix) && time.Since(info.ModTime()) > keepUnused:
			_ = os.Remove(path)
		case strings.HasPrefix(name, privatePrefix) && time.Since(info.ModTime()) > time.Minute: // a newer one may not be locked yet
			if lock, err := lockFolder(path); err == nil {
				_ = errors.Join(lock.Close(), os.RemoveAll(path))
			}
		}
	}
}

func (w *workspace) newPath() string {
	w.copies++
	return filepath.Join(w.folder, fmt.Sprintf("%d.db", w.copies))
}

// adopt returns the copy that the cache holds, or nil if it has none that can be read.
func (w *workspace) adopt(ctx context.Context) *loadedCopy {
	path := w.newPath()
	if w.kept == "" || os.Link(w.kept, path) != nil {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // only puts off the sweep
	if m, err := readManifest(ctx, path); err == nil {
		return openCopy(path, m)
	}
	_ = os.Remove(path)
	return nil
}

func readManifest(ctx context.Context, path string) (m manifest, err error) {
	db, err := sql.Open("sqlite", fileURI(path, "immutable=1"))
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var text []byte
	if err := db.QueryRowContext(ctx, "SELECT json FROM "+manifestTable).Scan(&text); err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &m)
	return m, err
}

// publish makes a sealed copy the one that the cache holds.
func (w *workspace) publish(path string) error {
	if w.kept == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	link := w.newPath()
	if err := os.Link(path, link); err != nil {
		return err
	}
	return os.Rename(link, w.kept)
}

func (w *workspace) close() error { return errors.Join(w.lock.Close(), os.RemoveAll(w.folder)) }
