// Package conflict finds where the inputs of a merge disagree on a column, and what rule would explain it.
package conflict

import (
	"math/big"
	"slices"
	"strings"
)

const mostExamples = 5

// Row is one column of a merged row: a value, or nil, for each input.
type Row struct {
	Key    []string
	Values []*string
}

// Conflict is the disagreement of some inputs on one column. A null disagrees with nothing.
type Conflict struct {
	Column string
	Inputs []string
	// Count is the number of rows with two values that differ, and Examples are the first of them.
	Count    int
	Examples []Row
	// Proposal is a rule that fits every row, or empty.
	Proposal string
}

// Find compares the inputs on a column. It is nil where they agree.
func Find(column string, numeric bool, inputs []string, rows []Row) *Conflict {
	found := &Conflict{Column: column, Inputs: inputs}
	for _, row := range rows {
		given := slices.DeleteFunc(slices.Clone(row.Values), func(v *string) bool { return v == nil })
		if !slices.ContainsFunc(given, func(v *string) bool { return (pair{*given[0], *v}).differs(numeric) }) {
			continue
		}
		if found.Count++; found.Count <= mostExamples {
			found.Examples = append(found.Examples, row)
		}
	}
	if found.Count == 0 {
		return nil
	}
	var proposals []string
	for second := range inputs {
		for first := range second {
			c := comparison{first: inputs[first] + "." + column, second: inputs[second] + "." + column, numeric: numeric}
			for _, row := range rows {
				if a, b := row.Values[first], row.Values[second]; a != nil && b != nil {
					c.pairs = append(c.pairs, pair{*a, *b})
				}
			}
			if proposal := c.propose(); proposal != "" {
				proposals = append(proposals, proposal)
			}
		}
	}
	found.Proposal = strings.Join(proposals, " ")
	return found
}

// pair is what two inputs say of one row.
type pair struct{ first, second string }

func (p pair) numbers() (first, second *big.Rat, ok bool) {
	first, firstOK := new(big.Rat).SetString(p.first)
	second, secondOK := new(big.Rat).SetString(p.second)
	return first, second, firstOK && secondOK
}

func (p pair) differs(numeric bool) bool {
	if p.first == p.second || !numeric {
		return p.first != p.second
	}
	first, second, ok := p.numbers()
	return !ok || first.Cmp(second) != 0
}
