package execute

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"qis/query"
)

// groups numbers distinct keys from 0, and can chain rows to each.
type groups struct {
	keys    table
	buckets []bucket // by open addressing
	// first and last are by group, and next by row of rows. -1 ends a chain.
	first, last, next []int32
	rows              table
	// chained is set once a row's number is not that of its group. Until then first and next need not be read.
	chained bool
	// charged is how many bytes of buckets the run has been told of.
	charged int
}

// In a large table each array that a look-up reads costs a miss of the processor's cache.
// So a bucket has a tag, by which a short key is found, and a wrong long one passed over, without reading the keys.
type bucket struct {
	tag uint64
	// group is 0 in a free bucket, and otherwise a group plus 1.
	group int32
}

// longTag marks the tag of a key that is too long to be its own.
const longTag = 1 << 63

var hashSeed, tagSeed = maphash.MakeSeed(), rand.Uint64()

func tagOf(key []byte) uint64 {
	if len(key) > 7 {
		return maphash.Bytes(hashSeed, key) | longTag
	}
	tag := uint64(1) // which tells keys of different lengths apart
	for _, b := range key {
		tag = tag<<8 | uint64(b)
	}
	return tag
}

// placeOf scatters tags, since those of short keys differ in few bits.
func placeOf(tag uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(tag^tagSeed, golden)
	high, low = bits.Mul64(high^low, golden)
	return high ^ low
}

// find is the group of a key, or -1.
func (g *groups) find(key []byte) int {
	if len(g.buckets) == 0 {
		return -1
	}
	return int(g.bucket(key, tagOf(key)).group) - 1
}

// bucket is that of a key, or the free one in which it belongs.
func (g *groups) bucket(key []byte, tag uint64) *bucket {
	mask := uint64(len(g.buckets) - 1)
	for i := placeOf(tag); ; i++ {
		b := &g.buckets[i&mask]
		if b.group == 0 || b.tag == tag && (tag < longTag || bytes.Equal(g.keys.cell(int(b.group)-1), key)) {
			return b
		}
	}
}

// grow doubles the buckets.
func (g *groups) grow(f *frame) error {
	const uncharged = 1 << 16
	old := g.buckets
	count := max(64, 2*len(old))
	if size := count * int(unsafe.Sizeof(bucket{})); size > uncharged {
		if err := f.hold(size - g.charged); err != nil {
			return err
		}
		g.charged = size
	}
	g.buckets = make([]bucket, count)
	for _, b := range old {
		if b.group != 0 {
			*g.bucket(g.keys.cell(int(b.group)-1), b.tag) = b
		}
	}
	return nil
}

// insert is the group of a key, and whether the key is new.
func (g *groups) insert(f *frame, key []byte) (group int, added bool, err error) {
	if 3*g.keys.count >= 2*len(g.buckets) {
		if err := g.grow(f); err != nil {
			return -1, false, err
		}
	}
	tag := tagOf(key)
	b := g.bucket(key, tag)
	if b.group != 0 {
		return int(b.group) - 1, false, nil
	}
	g.keys.addCell(key)
	err = g.keys.endRow(f)
	*b = bucket{tag, int32(g.keys.count)}
	g.first, g.last = append(g.first, -1), append(g.last, -1)
	return g.keys.count - 1, true, err
}

// chain adds the current row to the end of a group, or to none if that is -1.
func (g *groups) chain(f *frame, group int, columns []query.Ref) error {
	row := int32(g.rows.count)
	g.next = append(g.next, -1)
	g.chained = g.chained || int(row) != group
	switch {
	case group < 0:
	case g.first[group] < 0:
		g.first[group], g.last[group] = row, row
	default:
		g.next[g.last[group]], g.last[group] = row, row
	}
	return g.rows.add(f, columns)
}

// sortChains puts the rows of each group in order.
func (g *groups) sortChains(compare func(a, b int32) int) {
	chain := make([]int32, 0, 64)
	for group, row := range g.first {
		for chain = chain[:0]; row >= 0; row = g.next[row] {
			chain = append(chain, row)
		}
		if slices.IsSortedFunc(chain, compare) {
			continue
		}
		slices.SortFunc(chain, compare)
		g.first[group], g.last[group] = chain[0], chain[len(chain)-1]
		for i, next := range append(chain[1:], -1) {
			g.next[chain[i]] = next
		}
	}
}

// firstRow starts the chain of a key. It is -1 for a key with no rows, or a nil key.
func (g *groups) firstRow(key []byte) int32 {
	if key == nil {
		return -1
	}
	switch group := g.find(key); {
	case group < 0:
		return -1
	case !g.chained && group < g.rows.count:
		return int32(group)
	default:
		return g.first[group]
	}
}

// nextRow goes on along a chain.
func (g *groups) nextRow(row int32) int32 {
	if !g.chained {
		return -1
	}
	return g.next[row]
}

// free gives back the memory of groups that will not be used again.
func (g *groups) free(f *frame) { f.free(g.keys.charged + g.rows.charged + g.charged) }

func (g *groups) reset() {
	g.keys.reset()
	g.rows.reset()
	clear(g.buckets)
	g.chained, g.charged = false, 0
	g.first, g.last, g.next = g.first[:0], g.last[:0], g.next[:0]
}
