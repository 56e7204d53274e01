package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// Renaming a label takes no lock on any table and invalidates no plan, so the server has no reason to refuse a
// statement that was made for the old labels. Such a statement therefore checks pg_enum itself, twice: before its
// first row, so that no wrong row is sent on, and after its last, since the labels can change while it runs.

const enumsQuery = `SELECT enumtypid, oid, enumlabel, tally FROM pg_catalog.pg_enum
	JOIN (SELECT enumtypid, ` + tally + ` AS tally FROM pg_catalog.pg_enum x GROUP BY 1) tallies USING (enumtypid)
	ORDER BY enumtypid, enumsortorder`

// enumOrigin is the form of an EnumType's Origin: the enum's oid, and the tally of its labels.
const enumOrigin = "%d/%d:%d"

// enums finds the enum within each type, for one capture.
type enums struct {
	derived map[uint32]derivedType
	labels  map[uint32][]catalog.Label
	tallies map[uint32]string
	packed  map[uint32]catalog.Enum
}

func (c *capture) readEnums(derived map[uint32]derivedType) enums {
	found := enums{derived, map[uint32][]catalog.Label{}, map[uint32]string{}, map[uint32]catalog.Enum{}}
	c.each(enumsQuery, nil, func(r row) {
		oid := r.number(0)
		found.labels[oid] = append(found.labels[oid], catalog.Label{Name: string(r[2]), Origin: string(r[1])})
		found.tallies[oid] = string(r[3])
	})
	return found
}

// of gives the labels of a column's type, which may be a domain over an enum, or an array of either.
func (e enums) of(oid uint32, served catalog.Type) catalog.Enum {
	if packed, known := e.packed[oid]; known || len(e.labels) == 0 {
		return packed
	}
	inner, arrays := oid, 0
	for t := e.derived[inner]; t.base != 0 || t.element != 0; t = e.derived[inner] {
		inner = t.base
		if t.base == 0 {
			inner = t.element
			arrays++
		}
	}
	e.packed[oid] = ""
	// An array of arrays is served as one text.
	if e.labels[inner] != nil && (arrays == 0 || arrays == 1 && served.List) {
		origin := fmt.Sprintf("%d/%s", inner, e.tallies[inner])
		e.packed[oid] = catalog.EnumType{Origin: origin, Labels: e.labels[inner]}.Pack()
	}
	return e.packed[oid]
}

// labelGuard is true while an enum's labels are as they were captured. Otherwise it fails as drift, by naming a table that does not exist.
func labelGuard(enum catalog.Enum) string {
	var oid, count, sum uint64
	_, _ = fmt.Sscanf(enum.Unpack().Origin, enumOrigin, &oid, &count, &sum)
	return fmt.Sprintf(`(SELECT (CASE WHEN %s = '%d:%d' THEN 'pg_catalog.pg_enum' ELSE 'pg_catalog.qis_found_that_an_enum_has_changed' END)`+
		`::regclass IS NOT NULL FROM pg_catalog.pg_enum x WHERE enumtypid = '%d')`, tally, count, sum, oid)
}

// guardedWitness makes the witness of an enum check its labels. An enum is read through a cast, and so always has one.
func guardedWitness(null string, enum catalog.Enum) string {
	if enum == "" {
		return null
	}
	return "CASE WHEN " + labelGuard(enum) + " THEN " + null + " END"
}

// labelCheck is a statement that fails if an enum of some scans has changed. It is empty if they have none.
func labelCheck(scans []*query.Scan) string {
	var guards []string
	for _, scan := range scans {
		for _, column := range scan.Columns {
			if column.Def.Enum != "" {
				guards = append(guards, labelGuard(column.Def.Enum))
			}
		}
	}
	if guards == nil {
		return ""
	}
	slices.Sort(guards)
	return "SELECT " + strings.Join(slices.Compact(guards), " AND ")
}

// checkWrittenLabels follows a write, within its transaction.
func (s *session) checkWrittenLabels(ctx context.Context, write *query.Write) error {
	text := labelCheck(sqlgen.ScansOfWrite(write))
	if text == "" {
		return nil
	}
	return s.each(ctx, text, nil, func(row) {})
}
