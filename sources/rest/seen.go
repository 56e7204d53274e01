package rest

import (
	"bytes"
	"cmp"
	"hash/maphash"
)

// maxSeenKeys bounds the keys that one read remembers.
const maxSeenKeys = 1 << 21

var keySeed = maphash.MakeSeed()

// seenKeys finds a key that comes twice. Most lists are in the order of their keys, and need no table for that.
type seenKeys struct {
	// digests and last are kept while each key has followed the one before in one direction.
	digests   []uint64
	last      []byte
	direction int
	// table takes over after that.
	table map[uint64]struct{}
}

// add is false for a key that has been added before.
func (s *seenKeys) add(key []byte) bool {
	digest := maphash.Bytes(keySeed, key)
	if s.table == nil && s.follows(key) {
		s.last = append(s.last[:0], key...)
		if len(s.digests) < maxSeenKeys {
			s.digests = append(s.digests, digest)
		}
		return true
	}
	if s.table == nil {
		s.table = make(map[uint64]struct{}, len(s.digests))
		for _, earlier := range s.digests {
			s.table[earlier] = struct{}{}
		}
		s.digests = nil
	}
	_, seen := s.table[digest]
	if len(s.table) < maxSeenKeys {
		s.table[digest] = struct{}{}
	}
	return !seen
}

// follows compares lengths first, which puts whole numbers in order.
func (s *seenKeys) follows(key []byte) bool {
	if s.last == nil {
		return true
	}
	step := cmp.Or(cmp.Compare(len(key), len(s.last)), bytes.Compare(key, s.last))
	s.direction = cmp.Or(s.direction, step)
	return step != 0 && step == s.direction
}
