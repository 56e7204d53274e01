package app

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"qis/internal/app/config"
	"qis/versioning"
)

// The files that are used where no flag names another.
const (
	DefaultConfig  = "qis.yaml"
	DefaultCatalog = ".qis/catalog.db"
)

// Locations are the flags that every command takes. Each is empty where it was not given.
type Locations struct {
	Config, Catalog string
	// Links add to those of the configuration. The demo has one to its subgraphs.
	Links []versioning.Link
}

// Load reads the configuration, and adds the sources of the command line to it.
func (l Locations) Load(args []string) (*config.Config, error) {
	settings := config.Default()
	if l.Config != "" || Exists(DefaultConfig) {
		var err error
		if settings, err = config.Load(cmp.Or(l.Config, DefaultConfig)); err != nil {
			return nil, err
		}
	}
	settings.Links = append(settings.Links, l.Links...)
	return settings, AddSources(settings, args)
}

// CatalogLocation is the path or URL of the catalog.
func (l Locations) CatalogLocation() string { return cmp.Or(l.Catalog, DefaultCatalog) }

// HasCatalog is false only for a file that is not there.
func (l Locations) HasCatalog() bool {
	return config.IsURL(l.CatalogLocation()) || Exists(l.CatalogLocation())
}

// fileCache is the folder where data files are kept loaded: beside the catalog, or where it would be by default.
func (l Locations) fileCache() string {
	if config.IsURL(l.Catalog) {
		return Locations{}.fileCache()
	}
	return filepath.Join(filepath.Dir(l.CatalogLocation()), "files")
}

// Exists is false only for a path that is known not to be there.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
