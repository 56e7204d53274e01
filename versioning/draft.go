// Package versioning carries a catalog through the changes of its sources. It does no I/O.
//
// An element of the catalog is a name that a source once had. Each capture binds it to the source's
// element of that name if there is one, and otherwise to the one that it was renamed to, if the
// source proves a rename or a curator confirms it. Failing both, it is removed. Elements never leave
// the catalog, and the GraphQL names that they were published under never change.
//
// A Draft gathers captures, links, stored queries and curators' decisions into the next
// version, and says in deltas what changed.
package versioning

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"qis/catalog"
)

// Draft is the next version of a catalog in the making. It is not safe for concurrent use.
// A method that fails leaves it as it was, except for SetLinks.
type Draft struct {
	previous *catalog.Catalog
	stamp    catalog.Stamp
	lastID   catalog.ID
	sources  []*catalog.Source // in order of id
	queries  []*catalog.Query  // in order of name
	deltas   []Delta
	changed  bool
	roots    rootNames // built on first use
	// published has the elements of services by type and member, in the API's names. It is built on first use.
	published map[[2]string][]*catalog.Column
	witness   Witness
	revealed  []catalog.ID

	operations []*catalog.Operation // in order of id
}

// Next starts the version after previous, which it never changes.
func Next(previous *catalog.Catalog, now time.Time) *Draft {
	return &Draft{
		previous: previous,
		stamp:    catalog.Stamp{Version: previous.Version + 1, At: now.UTC().Truncate(time.Microsecond)},
		lastID:   previous.LastID,
		sources:  slices.Clone(previous.Sources),
		queries:  slices.Clone(previous.Queries),

		operations: slices.Clone(previous.Operations),
	}
}

// Version is the number that the draft will have if anything changes.
func (d *Draft) Version() int { return d.stamp.Version }

// Catalog is a snapshot of the draft so far, under the draft's Version.
func (d *Draft) Catalog() *catalog.Catalog {
	return &catalog.Catalog{
		Stamp:   d.stamp,
		LastID:  d.lastID,
		Sources: slices.Clone(d.sources),
		Queries: slices.Clone(d.queries),

		Operations: slices.Clone(d.operations),
	}
}

// Finish returns the new version, or the previous catalog itself if nothing changed. A version
// may have no deltas: a new epoch, link, query or annotation changes no source's schema.
func (d *Draft) Finish() (next *catalog.Catalog, deltas []Delta) {
	if !d.changed {
		return d.previous, nil
	}
	next = d.Catalog()
	return next, exportedDeltas(next, d.deltas)
}

// KeepSources detaches every source that is not named. Capture attaches one again.
func (d *Draft) KeepSources(names []string) {
	for _, source := range d.sources {
		if !source.Detached && !source.HoldsViews() && !slices.Contains(names, source.Name) {
			e := d.edit(source)
			e.source.Detached = true
			e.commit()
		}
	}
}

// PutQuery adds or replaces a stored query, and numbers its Revision. A new Baseline alone is no revision.
// A new query starts at the Revision that it gives, if it gives one.
func (d *Draft) PutQuery(q catalog.Query) error {
	q.Params = cloneOrNil(q.Params)
	i, exists := d.findQuery(q.Name)
	if !exists {
		if err := d.refuseOperationName(q.Name); err != nil {
			return err
		}
		if err := d.rootNames().claimQuery(q.Name); err != nil {
			return err
		}
		q.Revision = max(q.Revision, 1)
		d.queries, d.changed = slices.Insert(d.queries, i, &q), true
		return nil
	}
	old := *d.queries[i]
	q.Revision = old.Revision
	if reflect.DeepEqual(q, old) {
		return nil
	}
	old.Baseline = q.Baseline
	if !reflect.DeepEqual(q, old) {
		q.Revision++
	}
	d.queries[i], d.changed = &q, true
	return nil
}

// DeleteQuery removes a stored query, if there is one, and frees its name.
func (d *Draft) DeleteQuery(name string) {
	if i, exists := d.findQuery(name); exists {
		d.queries, d.changed = slices.Delete(d.queries, i, i+1), true
		delete(d.roots, name)
		delete(d.roots, name+catalog.RowSuffix)
	}
}

func (d *Draft) findQuery(name string) (int, bool) {
	return slices.BinarySearchFunc(d.queries, name, func(q *catalog.Query, name string) int {
		return strings.Compare(q.Name, name)
	})
}

// sourceIndex finds a source, detached or not, or gives -1.
func (d *Draft) sourceIndex(name string) int {
	return slices.IndexFunc(d.sources, func(s *catalog.Source) bool { return s.Name == name })
}

func (d *Draft) newElement() catalog.Element {
	d.lastID++
	return catalog.Element{ID: d.lastID, Added: d.stamp.Version, Version: d.stamp.Version}
}

func (d *Draft) report(source string, delta Delta) {
	delta.Version, delta.At, delta.Source = d.stamp.Version, d.stamp.At, source
	d.deltas = append(d.deltas, delta)
	d.changed = true
}

// cloneOrNil copies a map in the form that it has after being stored.
func cloneOrNil[V any](m map[string]V) map[string]V {
	if len(m) == 0 {
		return nil
	}
	return maps.Clone(m)
}

// placed puts a place in a file, if one is known, before an error.
func placed(place string, err error) error {
	if place == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", place, err)
}
