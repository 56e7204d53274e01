package eav

import (
	"context"
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// A guard finds a change that the inner source would not refuse a statement for: an attribute
// that has been dropped or retyped would just seem to have no values.
type guard interface {
	check(ctx context.Context) error
	reads() sources.Statement
}

func guardsOf(in inner, scans []*pivotScan) ([]guard, error) {
	described, witnessed := map[*metadata]map[string]metadataRow{}, map[*store]map[string]*attribute{}
	for _, scan := range scans {
		for _, row := range scan.basis {
			file(described, row.of, row.id(), row)
		}
		for _, a := range scan.used {
			if a.basis != nil {
				file(described, a.basis.of, a.basis.id(), *a.basis)
			} else {
				file(witnessed, a.store, a.id, a)
			}
		}
	}
	var guards []guard
	for m, rows := range described {
		scan, columns := m.scan()
		statement, err := in.compile(query.Where(scan, among(columns[0], slices.Sorted(maps.Keys(rows)))), columns...)
		if err != nil {
			return nil, err
		}
		guards = append(guards, metadataGuard{m, rows, statement})
	}
	for s, attributes := range witnessed {
		scan := s.scan(&query.Slots{})
		wanted := among(scan.attribute, slices.Sorted(maps.Keys(attributes)))
		statement, err := in.compile(query.Where(scan.Scan, amongArgs(scan.entity), wanted), scan.attribute)
		if err != nil {
			return nil, err
		}
		guards = append(guards, witnessGuard{in, s, attributes, statement})
	}
	return guards, nil
}

func file[K comparable, V any](files map[K]map[string]V, key K, id string, value V) {
	if files[key] == nil {
		files[key] = map[string]V{}
	}
	files[key][id] = value
}

// metadataGuard checks that some rows of metadata, by their ids, are as they were captured.
type metadataGuard struct {
	*metadata
	expected  map[string]metadataRow
	statement sources.Statement
}

func (g metadataGuard) reads() sources.Statement { return g.statement }

func (g metadataGuard) check(ctx context.Context) error {
	unchanged := 0
	err := g.statement.Run(ctx, nil, visitor(func(values []scalar.Value) {
		if row := g.row(values); slices.Equal(row.Cells, g.expected[row.id()].Cells) {
			unchanged++
		}
	}))
	if err == nil && unchanged < len(g.expected) {
		return sources.Drift.Errorf("a row of %s has changed", g.table.Name)
	}
	return err
}

// witnessGuard checks that each of some attributes still has a fact. It looks first at the entities
// that last had one, since a table of facts is often indexed by entity alone.
type witnessGuard struct {
	inner
	store      *store
	attributes map[string]*attribute
	statement  sources.Statement
}

func (g witnessGuard) reads() sources.Statement { return g.statement }

func (g witnessGuard) check(ctx context.Context) error {
	args := make([]query.Arg, len(g.store.entity))
	for _, a := range g.attributes {
		for i, part := range *a.witness.Load() {
			args[i].Set = append(args[i].Set, part)
		}
	}
	missing := maps.Clone(g.attributes)
	if err := g.statement.Run(ctx, args, visitor(func(row []scalar.Value) { delete(missing, string(row[0])) })); err != nil {
		return err
	}
	for _, a := range missing {
		scan, found := g.store.scan(&query.Slots{}), false
		facts := query.Where(scan.Scan, append(present(scan.entity), is(scan.attribute, a.id))...)
		err := g.each(ctx, &query.Limit{Input: facts, Count: query.Literal(catalog.Int.Type(), "1")}, scan.entity, func(entity []scalar.Value) {
			found = true
			a.witness.Store(new(cloneAll(entity)))
		})
		if err != nil {
			return err
		}
		if !found {
			return sources.Drift.Errorf("the attribute %s has no facts any more", a.id)
		}
	}
	return nil
}
