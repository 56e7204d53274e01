package catalog

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Suffixes of the root fields and types that are named after a table. All are reserved when the
// table is published, so that a table added later cannot take one.
const (
	SuffixByKey            = "_by_pk"
	SuffixFilter           = "_bool_exp"
	SuffixOrder            = "_order_by"
	SuffixColumn           = "_select_column"
	SuffixAggregate        = "_aggregate"
	SuffixAggregateFields  = "_aggregate_fields"
	SuffixSum              = "_sum_fields"
	SuffixAvg              = "_avg_fields"
	SuffixMin              = "_min_fields"
	SuffixMax              = "_max_fields"
	SuffixGroups           = "_groups"
	SuffixGroupKey         = "_group_key"
	SuffixConnection       = "_connection"
	SuffixEdge             = "_edge"
	SuffixInsertInput      = "_insert_input"
	SuffixSetInput         = "_set_input"
	SuffixMutationResponse = "_mutation_response"
)

// Suffixes lists the constants above.
func Suffixes() []string {
	return []string{
		SuffixByKey, SuffixFilter, SuffixOrder, SuffixColumn, SuffixAggregate, SuffixAggregateFields,
		SuffixSum, SuffixAvg, SuffixMin, SuffixMax, SuffixGroups, SuffixGroupKey, SuffixConnection,
		SuffixEdge, SuffixInsertInput, SuffixSetInput, SuffixMutationResponse,
	}
}

// RowSuffix follows a stored query's name in the name of its row type.
const RowSuffix = "_row"

// NameWith is the published name of the table's root field or type with one of the Suffixes.
func (t *Table) NameWith(suffix string) string {
	if name, ok := t.Derived[suffix]; ok {
		return name
	}
	return t.Published + suffix
}

// Spell turns a source's name into GraphQL's alphabet. The result may still start with "__", or be empty.
func Spell(name string) string {
	spelled := strings.Map(func(r rune) rune {
		if r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if spelled != "" && '0' <= spelled[0] && spelled[0] <= '9' {
		return "_" + spelled
	}
	return spelled
}

// Legal reports whether GraphQL accepts a name as it is.
func Legal(name string) bool {
	return name != "" && Spell(name) == name && !strings.HasPrefix(name, "__")
}

// FreeName is the GraphQL name for wanted that taken does not hold. Where the plain spelling
// will not do, it adds a hash of original, so that the result does not depend on what else exists.
func FreeName(wanted, original string, taken func(string) bool) string {
	name := Spell(wanted)
	if Legal(name) && !taken(name) {
		return name
	}
	if strings.HasPrefix(name, "__") {
		name = "_" + strings.TrimLeft(name, "_")
	}
	name = strings.TrimRight(name, "_")
	for sum := sha256.Sum256([]byte(original)); ; sum = sha256.Sum256(sum[:]) {
		if hashed := name + "_" + hex.EncodeToString(sum[:2]); !taken(hashed) {
			return hashed
		}
	}
}
