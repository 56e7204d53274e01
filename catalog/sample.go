package catalog

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

// SampleRows is how many of a table's first rows a connector samples.
const SampleRows = 32

// Sample is a set of hashes of values, each too short to tell a value by.
type Sample string

// NewSample fingerprints the texts of values that are not null.
func NewSample(values []string) Sample {
	hashes := make([]string, len(values))
	for i, value := range values {
		hash := fnv.New32a()
		hash.Write([]byte(value))
		hashes[i] = fmt.Sprintf("%03x", (hash.Sum32()^hash.Sum32()>>12)&0xfff)
	}
	slices.Sort(hashes)
	return Sample(strings.Join(slices.Compact(hashes), " "))
}

// Overlap is the share, from 0 to 1, of the values in either sample that are in both.
// It is false where a sample is empty.
func (s Sample) Overlap(other Sample) (float64, bool) {
	mine, theirs := strings.Fields(string(s)), strings.Fields(string(other))
	if len(mine) == 0 || len(theirs) == 0 {
		return 0, false
	}
	shared := 0
	for _, hash := range mine {
		if slices.Contains(theirs, hash) {
			shared++
		}
	}
	return float64(shared) / float64(len(mine)+len(theirs)-shared), true
}
