package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"qis/catalog"
	"qis/sources/files/fault"
	"qis/sources/files/format"
)

const maxFiles = 1000

// dataFile is one version of a file.
type dataFile struct {
	format.File
	modified time.Time
	// stamp differs between versions.
	stamp string
	// err says why a file of a folder cannot be looked at.
	err error
}

func statFile(path string) dataFile {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return dataFile{File: format.File{Path: path}, err: fault.WithoutPath(err)}
	case !info.Mode().IsRegular():
		return dataFile{File: format.File{Path: path}, err: errors.New("not a regular file")}
	}
	stamp := fmt.Sprint(info.Size(), info.ModTime().UnixNano(), changeTime(path))
	file := format.File{Path: path, Table: format.TableNameOf(filepath.Base(path)), Size: info.Size()}
	return dataFile{File: file, modified: info.ModTime(), stamp: stamp}
}

// listing is the data files at a location.
type listing struct {
	files      []dataFile
	folder     bool
	passedOver []catalog.PassedFile
}

func list(location string) (listing, error) {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		file := statFile(location)
		return listing{files: []dataFile{file}}, file.err
	}
	entries, err := os.ReadDir(location)
	if err != nil {
		return listing{}, fault.WithoutPath(err)
	}
	found := listing{folder: true}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$"): // as editors and exporters name their scratch files
		case entry.IsDir():
			found.passOver(name, "it is a folder: make it a source of its own")
		case !format.HasKnownExtension(name):
			found.passOver(name, format.WhyUnknown(name))
		default:
			found.files = append(found.files, statFile(filepath.Join(location, name)))
		}
	}
	switch {
	case len(found.files) == 0 && len(found.passedOver) > 0:
		first := found.passedOver[0]
		return found, fmt.Errorf("the folder holds no data files: %s is passed over, since %s", first.Name, first.Reason)
	case len(found.files) == 0:
		return found, errors.New("the folder holds no data files, such as .csv, .json, .xml, .xlsx or .parquet")
	case len(found.files) > maxFiles:
		return found, fmt.Errorf("the folder holds %d data files, and the limit is %d", len(found.files), maxFiles)
	}
	return found, nil
}

func (l *listing) passOver(name, reason string) {
	if len(l.passedOver) < maxFiles {
		l.passedOver = append(l.passedOver, catalog.PassedFile{Name: name, Table: format.TableNameOf(name), Reason: reason})
	}
}

// fingerprint covers the answers too, since they change how the same files are read.
func (l *listing) fingerprint(answers []catalog.Answer) string {
	hash := sha256.New()
	fmt.Fprintln(hash, answers, l.passedOver)
	for _, file := range l.files {
		fmt.Fprintf(hash, "%q %s\n", file.Name(), file.stamp)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// awaitQuiet waits until a file has gone unwritten for a time, and fails with errChanging as soon as it is written.
func (f dataFile) awaitQuiet(ctx context.Context, quiet time.Duration) error {
	// After one tick of the file system's clock, any other write changes the stamp.
	const tick, poll = 12 * time.Millisecond, 50 * time.Millisecond
	quiet = max(quiet, tick)
	age := max(time.Since(f.modified), 0) // another machine's clock may be ahead
	for left := quiet - age; left > 0; left -= poll {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(left, poll)):
		}
		if statFile(f.Path).stamp != f.stamp {
			return errChanging
		}
	}
	return nil
}
