package eav

import (
	"bytes"
	"context"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// survey is what the facts of one attribute were found to be.
type survey struct {
	count int64
	// kind is the narrowest that reads all the values of a column of text, or 0 if there are none.
	kind catalog.Kind
	// many is set where some entity has two facts that differ.
	many    bool
	sample  []string
	witness []scalar.Value

	// first is the first value, and the first unit, that the entity being read has.
	first [2]scalar.Value
}

// surveys are by the attributes' ids.
type surveys map[string]*survey

// census counts the facts of each attribute.
func (b *builder) census(ctx context.Context, s *store) (map[string]int64, error) {
	var slots query.Slots
	scan := s.scan(&slots)
	count := query.AggregateCall{Ref: slots.New(catalog.BigInt.Type()), Func: query.Count}
	tree, keys := group(&slots, query.Where(scan.Scan, present(scan.entity)...), []*column{s.attribute}, []query.Ref{scan.attribute}, count)
	counts := map[string]int64{}
	return counts, b.each(ctx, tree, []query.Ref{keys[0], count.Ref}, func(row []scalar.Value) {
		if row[0] != nil {
			counts[string(row[0])] = row[1].Int64()
		}
	})
}

func present(refs []query.Ref) []query.Expr {
	conditions := make([]query.Expr, len(refs))
	for i, ref := range refs {
		conditions[i] = query.Not(query.Test(query.OpIsNull, ref))
	}
	return conditions
}

// survey reads the facts of those candidates whose count is not the known one.
func (b *builder) survey(ctx context.Context, s *store, candidates []candidate, counts map[string]int64, known surveys) (surveys, error) {
	found, fresh := surveys{}, surveys{}
	var ids []string
	for _, c := range candidates {
		found[c.id] = known[c.id]
		if known[c.id] == nil || known[c.id].count != counts[c.id] {
			found[c.id] = &survey{count: counts[c.id]}
			fresh[c.id] = found[c.id]
			ids = append(ids, c.id)
		}
	}
	if ids == nil {
		return found, nil
	}
	scan := s.scan(&query.Slots{})
	// In the order of the entities, a second fact follows its first, and memory stays flat.
	sorted := &query.Sort{Input: query.Where(scan.Scan, among(scan.attribute, ids))}
	for _, ref := range scan.entity {
		sorted.Keys = append(sorted.Keys, query.SortKey{Expr: ref, CodePoint: true})
	}
	var tree query.Node = sorted
	if s.unique {
		tree = sorted.Input
	}
	var entity, last []byte
	var touched []*survey
	err := b.each(ctx, tree, query.Outputs(scan.Scan), func(row []scalar.Value) {
		var named bool
		entity, named = appendKey(entity[:0], s.entity, row)
		attribute := fresh[string(row[len(s.entity)])]
		if !named || attribute == nil {
			return
		}
		if !bytes.Equal(entity, last) {
			for _, other := range touched {
				other.first = [2]scalar.Value{}
			}
			last = append(last[:0], entity...)
			touched = touched[:0]
		}
		if attribute.witness == nil {
			attribute.witness = cloneAll(row[:len(s.entity)])
		}
		attribute.note(s, s.factOf(row))
		touched = append(touched, attribute)
	})
	return found, err
}

func (found *survey) note(s *store, f fact) {
	for i, value := range [2]scalar.Value{f.value, f.unit} {
		switch {
		case value == nil, s.unique, found.many:
		case found.first[i] == nil:
			found.first[i] = value.Clone()
		default:
			found.many = !same([2]*column{s.value, s.unit}[i].Type, found.first[i], value)
		}
	}
	if blank(f.value) {
		return
	}
	if len(found.sample) < catalog.SampleRows {
		found.sample = append(found.sample, string(f.value))
	}
	if s.value.Type.Is(catalog.String) && found.kind != catalog.String && scalar.Fit(found.kind, f.value) == nil {
		found.kind = wider(found.kind, narrowest(f.value))
	}
}

func same(t catalog.Type, a, b scalar.Value) bool {
	return bytes.Equal(a, b) || scalar.Comparer(t)(a, b) == 0
}

// blank reports whether text says nothing, and so is a null of any type but String.
func blank(text scalar.Value) bool { return len(bytes.Trim(text, " ")) == 0 }

var inferable = []catalog.Kind{
	catalog.Int, catalog.BigInt, catalog.Decimal, catalog.Boolean, catalog.Date, catalog.LocalDateTime, catalog.DateTime,
}

func narrowest(text scalar.Value) catalog.Kind {
	for _, kind := range inferable {
		if scalar.Fit(kind, text) != nil {
			return kind
		}
	}
	return catalog.String
}

// ladders are the runs of kinds in which each reads all the text that an earlier one does.
var ladders = [][]catalog.Kind{{catalog.Int, catalog.BigInt, catalog.Decimal, catalog.Float}, {catalog.Date, catalog.LocalDateTime}}

// wider is the narrowest kind that reads the text of two, either of which may be 0 for none.
func wider(a, b catalog.Kind) catalog.Kind {
	if a == 0 || b == 0 || a == b || slices.ContainsFunc(ladders, func(kinds []catalog.Kind) bool {
		return slices.Contains(kinds, a) && slices.Contains(kinds, b)
	}) {
		if kind := max(a, b); kind == 0 || scalar.PlainPattern(kind) != "" {
			return kind
		}
	}
	return catalog.String
}
