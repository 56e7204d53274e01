package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// dataFile is one version of a file.
type dataFile struct {
	path string
	// table is the name of the file less its extensions.
	table    string
	size     int64
	modified time.Time
	// stamp differs between versions.
	stamp string
	// err says why a file of a folder cannot be looked at.
	err error
}

func (f dataFile) name() string { return filepath.Base(f.path) }

func statFile(path string) dataFile {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return dataFile{path: path, err: withoutPath(err)}
	case !info.Mode().IsRegular():
		return dataFile{path: path, err: errors.New("not a regular file")}
	}
	stamp := fmt.Sprint(info.Size(), info.ModTime().UnixNano(), changeTime(path))
	return dataFile{path: path, table: tableNameOf(filepath.Base(path)), size: info.Size(), modified: info.ModTime(), stamp: stamp}
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// listing is the data files at a location.
type listing struct {
	files  []dataFile
	folder bool
}

func list(location string) (listing, error) {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		file := statFile(location)
		return listing{files: []dataFile{file}}, file.err
	}
	entries, err := os.ReadDir(location)
	if err != nil {
		return listing{}, withoutPath(err)
	}
	found := listing{folder: true}
	for _, entry := range entries {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
		if !hidden && !entry.IsDir() && HasKnownExtension(name) {
			found.files = append(found.files, statFile(filepath.Join(location, name)))
		}
	}
	switch {
	case len(found.files) == 0:
		return found, errors.New("the folder holds no data files, such as .csv, .json, .xml, .xlsx or .parquet")
	case len(found.files) > maxFiles:
		return found, fmt.Errorf("the folder holds %d data files, and the limit is %d", len(found.files), maxFiles)
	}
	return found, nil
}

func (l listing) fingerprint() string {
	hash := sha256.New()
	for _, file := range l.files {
		fmt.Fprintf(hash, "%q %s\n", file.name(), file.stamp)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// settle waits out the clock tick of the last write, after which any other write changes the stamp.
func (f dataFile) settle() {
	const tick = 12 * time.Millisecond
	if age := time.Since(f.modified); age.Abs() < tick {
		time.Sleep(tick - age)
	}
}
