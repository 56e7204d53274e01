package eav

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// passOnFormerNames has the inner source look out for a table, or a column of the entities, that takes a pivoted table's former name.
func passOnFormerNames(scan *pivotScan, rewritten query.Node) {
	for _, inner := range query.Scans(rewritten) {
		inner.FormerName = scan.asked.FormerName
		if inner.Def == &scan.rows.TableDef && !scan.repeats {
			inner.FormerColumns = scan.asked.FormerColumns
		}
	}
}

// formerGuards look out for a class or an attribute that takes a former name of a tree's scans.
func (c *Connector) formerGuards(m *model, tree query.Node) ([]guard, error) {
	names := map[*metadata][]string{}
	for _, scan := range query.Scans(tree) {
		if scan.FormerName != nil {
			names[m.classNames] = append(names[m.classNames], scan.FormerName.Name)
		}
		if p := m.pivots[scan.Def.Name]; p != nil {
			for _, name := range scan.FormerColumns {
				names[p.attributes] = append(names[p.attributes], name, strings.TrimSuffix(name, "_id"))
			}
		}
	}
	var guards []guard
	for table, former := range names {
		if table == nil || !table.columns[1].Type.Is(catalog.String) {
			continue
		}
		slices.Sort(former)
		scan, columns := table.scan()
		statement, err := m.compile(query.Where(scan, among(columns[1], slices.Compact(former))), columns[0])
		if err != nil {
			return nil, err
		}
		guards = append(guards, &formerGuard{connector: c, fingerprint: m.schema.Fingerprint, ids: statement})
	}
	return guards, nil
}

func (c *Connector) checkFormerNames(ctx context.Context, m *model, tree query.Node) error {
	guards, err := c.formerGuards(m, tree)
	for i := 0; i < len(guards) && err == nil; i++ {
		err = guards[i].check(ctx)
	}
	return err
}

// formerGuard reads the ids of the rows of metadata that have some names. Such a row need not be served under its
// name, as when it is another class's attribute, so the fingerprint decides whether new ones are drift.
type formerGuard struct {
	connector   *Connector
	fingerprint string
	ids         sources.Statement
	// harmless has the ids that were last found to change nothing.
	harmless atomic.Pointer[[]string]
}

func (g *formerGuard) reads() sources.Statement { return g.ids }

func (g *formerGuard) check(ctx context.Context) error {
	var ids []string
	err := g.ids.Run(ctx, nil, visitor(func(row []scalar.Value) { ids = append(ids, string(row[0])) }))
	if err != nil || ids == nil {
		return err
	}
	slices.Sort(ids)
	if known := g.harmless.Load(); known != nil && slices.Equal(*known, ids) {
		return nil
	}
	g.connector.doubts.Add(1) // or the last look might stand
	now, err := g.connector.Fingerprint(ctx)
	if err != nil {
		return err
	}
	if now != g.fingerprint {
		return sources.Drift.Errorf("a name that was given up may be in use again")
	}
	g.harmless.Store(&ids)
	return nil
}
