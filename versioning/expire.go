package versioning

import (
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/versioning/repair"
)

// The longer an element was in the schema, the more clients may have been written against it that seldom run.
// So its grace period is a multiple of that time, within bounds. The longest outlasts the wait for a monthly job.
const (
	graceFactor = 10
	minGrace    = 5 * time.Minute
	maxGrace    = 35 * 24 * time.Hour
)

// Overdue lists the removed tables and columns whose grace period has ended, each as a use of itself.
// recorded is when the use of elements began to be recorded. The caller must still see that nothing needs them.
func Overdue(c *catalog.Catalog, recorded catalog.Stamp, now time.Time) (overdue []repair.Use) {
	for _, source := range c.Sources {
		if source.Detached || source.HoldsViews() {
			continue
		}
		for _, table := range source.Tables {
			for _, removed := range removedIn(source, table) {
				if now.After(graceEnd(removed, recorded)) {
					overdue = append(overdue, removed)
				}
			}
		}
	}
	return overdue
}

// removedIn lists a table if it may expire, or else those of its columns that may.
func removedIn(source *catalog.Source, table *catalog.Table) (removed []repair.Use) {
	// Of a service, only the use of fields is recorded.
	if mayExpire(&table.Element) && source.Service == nil {
		return []repair.Use{{Source: source, Table: table}}
	}
	if !table.Bound() || table.Retired != 0 {
		return nil
	}
	for _, column := range table.Columns {
		// One whose meaning has changed waits for a curator.
		if mayExpire(&column.Element) && !column.Superseded() && (source.Service == nil || table.IsField(column)) {
			removed = append(removed, repair.Use{Source: source, Table: table, Column: column})
		}
	}
	return removed
}

// mayExpire leaves alone what a curator has written a note on, and what is not in the schema anyway.
func mayExpire(element *catalog.Element) bool {
	return missing(element) && !element.Withheld && len(element.Annotations) == 0
}

func graceEnd(removed repair.Use, recorded catalog.Stamp) time.Time {
	element, oldest := &removed.Table.Element, removed.Table.Columns[0]
	if removed.Column != nil {
		element, oldest = &removed.Column.Element, removed.Column
	}
	left := element.Left.At
	// Clients that are older than the record, or than the source's first capture, may know it.
	if element.Added <= recorded.Version || element.Added == removed.Source.Added {
		if recorded.At.After(left) {
			left = recorded.At
		}
		return left.Add(maxGrace)
	}
	lifetime := left.Sub(oldest.Fields[0].Since.At)
	return left.Add(max(minGrace, graceFactor*min(lifetime, maxGrace/graceFactor)))
}

// Expire retires some of what Overdue gave for the catalog that the draft started from.
func (d *Draft) Expire(overdue []repair.Use) {
	edits := map[*catalog.Source]*edit{}
	for _, removed := range overdue {
		if edits[removed.Source] == nil {
			edits[removed.Source] = d.edit(removed.Source)
		}
		table := edits[removed.Source].table(slices.Index(removed.Source.Tables, removed.Table))
		element := &table.Element
		delta := Delta{Kind: Retired, Element: removed.Element(), Table: table.ID}
		if removed.Column != nil {
			element = &table.ColumnByID(removed.Column.ID).Element
			delta.Column = removed.Column.ID
		}
		element.Retired = d.stamp.Version
		element.Expired = d.stamp.Version
		delta.Message = fmt.Sprintf("qis retired %s, which was removed on %s and which nothing has used.",
			delta.Element, element.Left.At.UTC().Format(time.DateOnly))
		d.report(removed.Source.Name, delta)
	}
	for _, e := range edits {
		e.commit()
	}
}
