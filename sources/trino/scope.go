package trino

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/sqlgen"
)

// every stands for all the catalogs, or all the schemas of one.
const every = "*"

// place is a schema of a catalog.
type place struct{ catalog, schema string }

func (p place) String() string {
	return catalog.QuoteName(p.catalog) + "." + catalog.QuoteName(p.schema)
}

// scope is the part of a server that a source reads. Trino's names have three parts and qis's have two,
// so a schema outside the URL's catalog goes by the name "catalog.schema".
type scope struct {
	home   string
	places []place
}

func newScope(s *settings, schemas []string) (scope, error) {
	sc := scope{home: s.catalog}
	for _, name := range schemas {
		parts := catalog.SplitName(strings.ToLower(name))
		if len(parts) == 1 {
			parts = []string{s.catalog, parts[0]}
		}
		if len(parts) != 2 || slices.Contains(parts, "") || parts[0] == every {
			return sc, fmt.Errorf("schemas: write %q as CATALOG.SCHEMA or CATALOG.*, or as a schema of the catalog that the URL names", name)
		}
		sc.places = append(sc.places, place{parts[0], parts[1]})
	}
	switch {
	case len(schemas) > 0:
	case s.catalog == "":
		sc.places = []place{{every, every}}
	case s.schema == "":
		sc.places = []place{{s.catalog, every}}
	default:
		sc.places = []place{{s.catalog, s.schema}}
	}
	return sc, nil
}

func (sc scope) covers(p place) bool {
	return slices.ContainsFunc(sc.places, func(asked place) bool {
		return (asked.catalog == every || asked.catalog == p.catalog) && (asked.schema == every || asked.schema == p.schema)
	})
}

func (sc scope) nameOf(p place, table string) catalog.TableName {
	switch {
	case p == sc.places[0]:
		return catalog.TableName{Name: table}
	case p.catalog == sc.home:
		return catalog.TableName{Schema: catalog.QuoteName(p.schema), Name: table}
	}
	return catalog.TableName{Schema: p.String(), Name: table}
}

// placeOf is the inverse of nameOf.
func (sc scope) placeOf(name catalog.TableName) place {
	switch parts := catalog.SplitName(name.Schema); {
	case name.Schema == "":
		return sc.places[0]
	case len(parts) == 1:
		return place{sc.home, parts[0]}
	default:
		return place{parts[0], parts[1]}
	}
}

func (sc scope) sql(name catalog.TableName) string {
	p := sc.placeOf(name)
	return sqlgen.QuoteIdentifier(p.catalog) + "." + sqlgen.QuoteIdentifier(p.schema) + "." + sqlgen.QuoteIdentifier(name.Name)
}
