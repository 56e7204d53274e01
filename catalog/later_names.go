package catalog

import (
	"slices"
	"strings"
)

// These suffixes give way to those of Suffixes: beside a table temp_max, temp_max_order_by is that one's, and not temp's.
// The catalog does not record their names, but keeps a later table from taking one.
const (
	SuffixArgs            = "_args"
	SuffixOne             = "_one"
	SuffixMany            = "_many"
	SuffixKeyInput        = "_pk_columns_input"
	SuffixUpdates         = "_updates"
	SuffixIncInput        = "_inc_input"
	SuffixOnConflict      = "_on_conflict"
	SuffixConstraint      = "_constraint"
	SuffixUpdateColumn    = "_update_column"
	SuffixNestedOne       = "_obj_rel_insert_input"
	SuffixNestedMany      = "_arr_rel_insert_input"
	SuffixAppendInput     = "_append_input"
	SuffixPrependInput    = "_prepend_input"
	SuffixDeleteKeyInput  = "_delete_key_input"
	SuffixDeleteElemInput = "_delete_elem_input"
	SuffixDeletePathInput = "_delete_at_path_input"
	SuffixSpread          = "_spread_fields"
	SuffixAggregateOrder  = "_aggregate_order_by"
	SuffixNumberOrder     = "_number_order_by"
	SuffixValueOrder      = "_value_order_by"
	SuffixGroupOrder      = "_groups_order_by"
	SuffixAggregateFilter = "_aggregate_bool_exp"
	SuffixCountFilter     = "_aggregate_bool_exp_count"
	SuffixSumFilter       = "_sum_bool_exp"
	SuffixAvgFilter       = "_avg_bool_exp"
	SuffixValueFilter     = "_value_bool_exp"
	SuffixHaving          = "_having"
	SuffixBuckets         = "_buckets"
)

// LaterSuffixes lists the constants above.
func LaterSuffixes() []string {
	return []string{
		SuffixArgs, SuffixOne, SuffixMany, SuffixKeyInput, SuffixUpdates, SuffixIncInput, SuffixOnConflict, SuffixConstraint,
		SuffixUpdateColumn, SuffixNestedOne, SuffixNestedMany, SuffixAppendInput, SuffixPrependInput, SuffixDeleteKeyInput,
		SuffixDeleteElemInput, SuffixDeletePathInput, SuffixSpread, SuffixAggregateOrder, SuffixNumberOrder, SuffixValueOrder,
		SuffixGroupOrder, SuffixAggregateFilter, SuffixCountFilter, SuffixSumFilter, SuffixAvgFilter, SuffixValueFilter,
		SuffixHaving, SuffixBuckets,
	}
}

// rivals lists, for each later suffix, the endings by which another table's name would lead to the same whole name.
var rivals = func() map[string][]string {
	endings := map[string][]string{}
	for _, suffix := range LaterSuffixes() {
		endings[suffix] = []string{suffix}
		for _, other := range slices.Concat(Suffixes(), LaterSuffixes()) {
			if head, ends := strings.CutSuffix(suffix, other); ends && head != "" {
				endings[suffix] = append(endings[suffix], head)
			}
		}
	}
	return endings
}()

// NameWith is the name of a table's type or field with one of the LaterSuffixes.
func (c *Catalog) NameWith(t *Table, suffix string) string {
	name := t.Published + suffix
	for _, ending := range rivals[suffix] {
		if c.Publishes(t.Published + ending) {
			return FreeName(name, name, func(candidate string) bool { return candidate == name || c.Publishes(candidate) })
		}
	}
	return name
}

// Publishes reports whether a table, a service's type or a stored query has a name, in the whole catalog.
func (c *Catalog) Publishes(name string) bool {
	whole := c.Whole()
	whole.namesOnce.Do(func() {
		whole.names = map[string]bool{}
		for _, source := range whole.Sources {
			for _, table := range source.Tables {
				whole.names[table.Published] = true
			}
		}
		for _, q := range whole.Queries {
			whole.names[q.Name] = true
		}
	})
	return whole.names[name]
}

// The names of the fields that a table has beside its columns and relations, unless one of those had the name first.
const (
	NodeID      = "nodeId"
	SearchField = "_search"
	RankField   = "_rank"
)

// HasField reports whether a column, a relation or a link of the table has a name.
func (t *Table) HasField(name string) bool {
	for _, column := range t.Columns {
		if slices.ContainsFunc(column.Fields, func(f Field) bool { return f.Name == name }) {
			return true
		}
	}
	return slices.ContainsFunc(t.Relations, func(r *Relation) bool { return r.Name == name || r.Aggregate == name }) ||
		slices.ContainsFunc(t.Shortcuts, func(s Shortcut) bool { return s.Name == name }) ||
		slices.ContainsFunc(t.ServiceLinks, func(link ServiceLink) bool { return link.Name == name })
}
