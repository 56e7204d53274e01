package thesaurus

import (
	"cmp"
	"hash/maphash"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"qis/internal/service/ontology/vocabulary"
)

// Kind is how a name belongs to its term.
type Kind uint8

// The kinds, from the closest.
const (
	ID Kind = iota
	Label
	ExactSynonym
	OtherSynonym
)

type name struct {
	text  string
	term  *vocabulary.Term
	words int32
	kind  Kind
	// spelling tells most names with other words from a search, without splitting them again.
	spelling uint16
}

var spellingSeed = maphash.MakeSeed()

func spellingOf(words []string) uint16 {
	return uint16(maphash.String(spellingSeed, strings.Join(words, " ")))
}

// compareNames puts first the name that a search for some of its words says most of.
func compareNames(a, b *name) int {
	if order := cmp.Or(cmp.Compare(a.words, b.words), cmp.Compare(a.kind, b.kind), cmp.Compare(len(a.text), len(b.text))); order != 0 {
		return order
	}
	return strings.Compare(a.term.ID, b.term.ID)
}

// index finds names by their words. Names are numbered from the best, so the first matches are the ones to return.
type index struct {
	names []name
	// words are sorted, so that those with one start are side by side, as are their postings.
	words []string
	// postings[starts[i]:starts[i+1]] are the numbers of the names that have words[i].
	starts   []int32
	postings []int32
}

func newIndex(terms []*vocabulary.Term) *index {
	var names []name
	var spelled [][]int32 // the words of each name, numbered as they were met
	numbers := map[string]int32{}
	add := func(text string, term *vocabulary.Term, kind Kind) {
		all := words(text)
		own := make([]int32, len(all))
		for i, word := range all {
			number, known := numbers[stem(word)]
			if !known {
				number = int32(len(numbers))
				numbers[strings.Clone(stem(word))] = number
			}
			own[i] = number
		}
		names = append(names, name{text, term, int32(len(all)), kind, spellingOf(all)})
		spelled = append(spelled, own)
	}
	for _, term := range terms {
		if term.Label != term.ID {
			add(term.Label, term, Label)
		}
		for _, synonym := range term.Synonyms {
			if synonym.Exact {
				add(synonym.Text, term, ExactSynonym)
			} else {
				add(synonym.Text, term, OtherSynonym)
			}
		}
	}

	order := make([]int32, len(names))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(compareNames(&names[a], &names[b]), cmp.Compare(a, b))
	})
	x := &index{names: make([]name, len(names)), words: slices.Sorted(maps.Keys(numbers)), starts: []int32{0}}
	having := make([][]int32, len(numbers))
	for rank, i := range order {
		x.names[rank] = names[i]
		for _, word := range spelled[i] {
			having[word] = append(having[word], int32(rank))
		}
	}
	for _, word := range x.words {
		x.postings = append(x.postings, having[numbers[word]]...)
		x.starts = append(x.starts, int32(len(x.postings)))
	}
	return x
}

// having lists the names that have a word, or with prefix a word that starts with it.
func (x *index) having(word string, prefix bool) []int32 {
	from, found := slices.BinarySearch(x.words, word)
	to := from
	if prefix {
		to += sort.Search(len(x.words)-from, func(i int) bool { return !strings.HasPrefix(x.words[from+i], word) })
	} else if found {
		to++
	}
	return x.postings[x.starts[from]:x.starts[to]]
}

// matching yields the names that have all the words, best first. For starts of words it intersects
// sets of bits, so that even a search for single letters costs no more than one pass over their postings.
func (x *index) matching(words []string, prefix bool) iter.Seq[*name] {
	return func(yield func(*name) bool) {
		var lists [][]int32
		for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
			lists = append(lists, x.having(word, prefix))
		}
		slices.SortFunc(lists, func(a, b []int32) int { return len(a) - len(b) })
		if len(lists) == 0 || len(lists[0]) == 0 {
			return
		}
		if !prefix {
			x.intersect(lists, yield)
			return
		}
		var all []uint64
		for _, list := range lists {
			set, left := make([]uint64, len(x.names)/64+1), uint64(0)
			for _, number := range list {
				set[number>>6] |= 1 << (number & 63)
			}
			for i := range all {
				set[i] &= all[i]
				left |= set[i]
			}
			if all != nil && left == 0 {
				return
			}
			all = set
		}
		for i, block := range all {
			for ; block != 0; block &= block - 1 {
				if !yield(&x.names[i*64+bits.TrailingZeros64(block)]) {
					return
				}
			}
		}
	}
}

// intersect yields the names that are in all of some sorted lists, of which the first is the shortest.
func (x *index) intersect(lists [][]int32, yield func(*name) bool) {
	for _, number := range lists[0] {
		inAll := true
		for i := 1; i < len(lists) && inAll; i++ {
			var at int
			at, inAll = slices.BinarySearch(lists[i], number)
			lists[i] = lists[i][at:]
		}
		if inAll && !yield(&x.names[number]) {
			return
		}
	}
}
