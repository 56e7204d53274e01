package ontology

import (
	"context"
	"slices"

	"qis/catalog"
	"qis/internal/store"
	"qis/versioning/repair"
)

const mappingRecords = "mapping"

// MappedElements names the tables and columns that qis.yaml or a curator has mapped. catalogs may be nil.
func MappedElements(ctx context.Context, catalogs *store.Store, declared []DeclaredMapping) (elements []string, err error) {
	for _, mapping := range declared {
		elements = append(elements, mapping.Element)
	}
	var stored []store.Record[mappingRecord]
	if catalogs != nil {
		stored, err = store.RecordsOf[mappingRecord](catalogs, mappingRecords).List(ctx)
	}
	for _, record := range stored {
		if record.Value.Decision == accepted {
			elements = append(elements, record.Value.Element)
		}
	}
	slices.Sort(elements)
	return slices.Compact(elements), err
}

// FindMapped finds one of the MappedElements in a catalog. A column's mappings serve filters by concept.
func FindMapped(c *catalog.Catalog, name string) (repair.Use, error) {
	found, err := resolve(c, name)
	use := repair.Use{Source: found.source, Table: found.table, Role: repair.Read}
	if found.column != nil {
		use.Column, use.As, use.Role = found.column, found.column.Current().Type, repair.Filter
	}
	return use, err
}
