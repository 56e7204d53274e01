package app

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/sources"
	"qis/sources/files"
	"qis/sources/files/download"
	"qis/sources/files/format"
	"qis/sources/sqlite"
	"qis/versioning"
)

// connectFiles connects a data file or a folder, or the file at an address.
func (m connectorMaker) connectFiles(source config.Source) (sources.Connector, error) {
	options := source.File
	options.Types, options.Keys = source.Options.Types, source.Options.Keys
	options.Indexes = source.EAV.Indexes()
	for table, columns := range linkedColumns(m.links, source.Name) {
		options.Indexes[table] = append(options.Indexes[table], columns...)
	}
	options.CacheDir = m.cacheOf(source)
	options.Log = m.Log.With("source", source.Name)
	options.Progress = m.Progress(source.Name)
	if !config.IsAddress(source.URL) {
		if source.DownloadTimeout != 0 {
			return nil, errors.New("download_timeout is for http(s) addresses, and this is a path")
		}
		options.Quiet = files.UsualQuiet // a download is whole before it is read
		return files.New(source.URL, options)
	}
	if err := options.Check(); err != nil {
		return nil, err
	}
	return download.New(source.URL, download.Options{
		Folder: options.CacheDir, Progress: options.Progress,
		MaxSize: cmp.Or(options.Limits.Size, format.DefaultMaxSize), Timeout: source.DownloadTimeout,
		Open: func(path string) (sources.Connector, error) {
			if !isSQLite(path) {
				return files.New(path, options)
			}
			if i := slices.IndexFunc(source.FileKeys, func(key string) bool { return key != "max_size" && key != "download_timeout" }); i >= 0 {
				return nil, fmt.Errorf("%s is for data files, and this is %s", source.FileKeys[i], kindSQLite)
			}
			return sqlite.New(path), nil
		},
	})
}

// cacheOf depends on the location too, since commands that share a catalog may give one name to different files.
func (m connectorMaker) cacheOf(source config.Source) string {
	if m.cache == "" {
		return ""
	}
	location, err := filepath.Abs(source.URL)
	if err != nil || config.IsURL(source.URL) {
		location = source.URL
	}
	sum := sha256.Sum256([]byte(source.Name + "=" + location))
	return filepath.Join(m.cache, fmt.Sprintf("%s-%x", catalog.Spell(source.Name), sum[:4]))
}

// linkedColumns lists, by table, the columns of one source that links join on.
func linkedColumns(links []versioning.Link, source string) map[string][][]string {
	byTable := map[string][][]string{}
	for _, link := range links {
		for _, end := range [][]string{link.From, link.To} {
			var table string
			var columns []string
			for _, element := range end {
				if parts := catalog.SplitName(element); len(parts) == 3 && strings.EqualFold(parts[0], source) {
					table, columns = parts[1], append(columns, parts[2])
				}
			}
			if columns != nil {
				byTable[table] = append(byTable[table], columns)
			}
		}
	}
	return byTable
}
