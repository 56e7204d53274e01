package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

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
		return listing{}, fault.WithoutPath(err)
	}
	found := listing{folder: true}
	for _, entry := range entries {
		name := entry.Name()
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
		if !hidden && !entry.IsDir() && format.HasKnownExtension(name) {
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
		fmt.Fprintf(hash, "%q %s\n", file.Name(), file.stamp)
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
