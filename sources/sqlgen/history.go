package sqlgen

import (
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
)

const (
	maxCaptures    = 1000
	maxDefinitions = 4
)

// History holds a connector's own definition of each table, as its recent captures found it. A statement is checked against
// the capture behind its tree, which is not the latest until the gateway has published that. A History is immutable.
type History[D any] struct {
	latest int
	// captures numbers the captures by their fingerprints, from 1.
	captures map[string]int
	// tables has the tables of the latest capture, each with its newest definition first.
	tables map[catalog.TableName][]dated[D]
}

type dated[D any] struct {
	since      int
	definition D
}

// With is the history after one more capture. h may be nil.
func (h *History[D]) With(fingerprint string, tables map[catalog.TableName]D, same func(a, b D) bool) *History[D] {
	if h == nil {
		h = &History[D]{captures: map[string]int{}}
	}
	next := &History[D]{latest: h.latest + 1, captures: maps.Clone(h.captures), tables: make(map[catalog.TableName][]dated[D], len(tables))}
	maps.DeleteFunc(next.captures, func(_ string, number int) bool { return number <= next.latest-maxCaptures })
	next.captures[fingerprint] = next.latest
	for name, definition := range tables {
		known := h.tables[name]
		if len(known) == 0 || !same(known[0].definition, definition) {
			known = slices.Concat([]dated[D]{{next.latest, definition}}, known[:min(len(known), maxDefinitions-1)])
		}
		next.tables[name] = known
	}
	return next
}

// At is a table's definition at a capture. It is not found if the table did not exist then, has gone since, or has changed too often.
func (h *History[D]) At(fingerprint string, name catalog.TableName) (definition D, found bool) {
	for _, known := range h.tables[name] {
		if known.since <= h.captures[fingerprint] {
			return known.definition, true
		}
	}
	return definition, false
}

// ScansOfWrite lists the table that a write changes, and those that its conditions read.
func ScansOfWrite(write *query.Write) []*query.Scan {
	return query.Scans(query.Where(write.Table, write.Where, write.Check))
}
