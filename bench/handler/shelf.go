package main

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
)

// shelf holds the JSON of rows that arrive in any order, until their parents are written.
type shelf struct {
	json  []byte
	items []item
}

type item struct {
	parent, key int
	start, end  int
}

var shelves = sync.Pool{New: func() any { return new(shelf) }}

func newShelf() *shelf { return shelves.Get().(*shelf) }

func (s *shelf) release() {
	s.json, s.items = s.json[:0], s.items[:0]
	shelves.Put(s)
}

// put takes s.json with one more row's JSON appended. Rows of the root have a nil parent.
func (s *shelf) put(parent, key, json []byte) {
	s.items = append(s.items, item{integer(parent), integer(key), len(s.json), len(json)})
	s.json = json
}

func (s *shelf) bytes(i item) []byte { return s.json[i.start:i.end] }

func compareItems(a, b item) int {
	if a.parent != b.parent {
		return cmp.Compare(a.parent, b.parent)
	}
	return cmp.Compare(a.key, b.key)
}

// sort also drops the repeats that a join makes. It must come before list and find.
func (s *shelf) sort() {
	slices.SortFunc(s.items, compareItems)
	s.items = slices.CompactFunc(s.items, func(a, b item) bool { return compareItems(a, b) == 0 })
}

// list appends a parent's rows, each followed by its own list from the first of the shelves below.
func (s *shelf) list(out []byte, parent int, below ...*shelf) []byte {
	out = append(out, '[')
	first, _ := slices.BinarySearchFunc(s.items, parent, func(i item, parent int) int { return cmp.Compare(i.parent, parent) })
	for _, i := range s.items[first:] {
		if i.parent != parent {
			break
		}
		out = append(comma(out), s.bytes(i)...)
		if len(below) > 0 {
			out = below[0].list(out, i.key, below[1:]...)
		}
		out = append(out, '}')
	}
	return append(out, ']')
}

// find returns the JSON of a row with no parent, or nil.
func (s *shelf) find(key int) []byte {
	if at, found := slices.BinarySearchFunc(s.items, item{key: key}, compareItems); found {
		return s.bytes(s.items[at])
	}
	return nil
}

func integer(digits []byte) int {
	if digits == nil {
		return 0
	}
	n, _ := strconv.Atoi(string(digits))
	return n
}
