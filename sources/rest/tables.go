package rest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/files/format"
	"qis/sources/files/infer"
	"qis/sources/rest/endpoint"
	"qis/sources/rest/shape"
)

// table is the rows of a list, or the items of a list within them.
type table struct {
	*catalog.CapturedTable
	list *list
	row  *shape.Shape
	// parent is nil for the list's own rows. within leads from one of its rows to the items.
	parent *table
	within shape.Path
	// paths has the place in a row of each column but those that tie it to others.
	paths map[string]shape.Path
	// wanted lists the names that would suit it, best first.
	wanted []string
}

// builder makes tables of lists, by the rules of JSON files. Tables and columns keep the names that they had.
type builder struct {
	previous map[string]*catalog.CapturedTable
	tables   []*table
	taken    map[string]bool
}

func build(lists []*list, previous *catalog.Schema) *capture {
	b := &builder{previous: map[string]*catalog.CapturedTable{}, taken: map[string]bool{}}
	for _, t := range previous.Tables {
		b.previous[t.Origin] = t
	}
	roots := make([]*table, len(lists))
	refusals := make([]error, len(lists))
	for i, l := range lists {
		roots[i] = &table{CapturedTable: &catalog.CapturedTable{}, list: l, row: l.row, wanted: endpoint.Names(l.Path)}
		roots[i].Origin = l.origin
		refusals[i] = b.addRoot(roots[i])
	}
	b.name(roots)

	// Origins are paths, which stay what they are.
	c := &capture{lists: lists, tables: map[string]*table{}, schema: &catalog.Schema{Epoch: "paths", Costly: true}}
	for _, t := range b.tables {
		if t.parent != nil {
			t.ForeignKeys = []catalog.ForeignKey{{Columns: []string{format.ParentColumn}, Target: t.parent.Name, TargetColumns: []string{t.parent.idColumn()}}}
		}
		c.tables[t.Name.Name] = t
		c.schema.Tables = append(c.schema.Tables, t.CapturedTable)
	}
	for i, root := range roots {
		err := cmp.Or(refusals[i], root.list.trouble, root.checkFilters())
		if err == nil {
			continue
		}
		c.schema.Report(root.Name, "table %s: %v", root.Name, root.list.explain(err))
		for _, t := range previous.Tables {
			if refusals[i] != nil && strings.HasPrefix(t.Origin, root.Origin+nestedMark) {
				c.schema.Report(t.Name, "table %s: %v", root.Name, root.list.explain(err))
			}
		}
	}
	return c
}

// checkFilters finds a filter of qis.yaml's that can never be sent.
func (t *table) checkFilters() error {
	if t.row == nil || len(t.row.Members) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(t.list.Filters)) {
		if t.Column(name) == nil && t.row.Member(name) == nil {
			return fmt.Errorf("its rows have no %q, which is named under filters", name)
		}
	}
	return nil
}

// nestedMark goes between the origin of a table and the place of a list in its rows.
const nestedMark = " "

// addRoot says why a list cannot be served, or adds its tables.
func (b *builder) addRoot(t *table) error {
	l := t.list
	if l.Refusal != nil || l.row == nil {
		return cmp.Or(l.Refusal, l.trouble)
	}
	t.Comment = l.Comment
	t.Reading = l.note()
	for _, input := range l.Inputs {
		t.Inputs = append(t.Inputs, catalog.Input{Name: input.Name, Type: input.Type})
	}
	nested := b.addColumns(t)
	lacks := func(name string) bool { return t.Column(name) == nil }
	if !slices.ContainsFunc(l.Key, lacks) {
		t.Key = l.Key
		t.KeyAssumed = len(l.Key) > 0
	}
	if b.previous[t.Origin] == nil && len(l.row.Members) > 0 {
		for _, name := range l.Key {
			if lacks(name) {
				return fmt.Errorf("its rows have no %q, which is named under key", name)
			}
		}
	}
	l.root = t
	b.add(t, nested)
	return nil
}

func (b *builder) add(t *table, nested []shape.Leaf) {
	t.Access = catalog.InPages
	if t.list.Unlisted {
		t.Access = catalog.ByKey
	}
	var ties []catalog.ColumnDef
	if t.parent != nil || len(t.Columns) == 0 || len(nested) > 0 && t.idColumn() == format.RowColumn {
		ties = append(ties, catalog.ColumnDef{Name: format.RowColumn, Type: catalog.String.Type(), NotNull: true})
		t.Uniques = [][]string{{format.RowColumn}}
	}
	if t.parent != nil {
		ties = append(ties, catalog.ColumnDef{Name: format.ParentColumn, Type: t.parent.Column(t.parent.idColumn()).Type, NotNull: true})
		ties[1].Inference = t.parent.Column(t.parent.idColumn()).Inference
	}
	t.Columns = append(ties, t.Columns...)
	b.tables = append(b.tables, t)
	for _, leaf := range nested {
		child := &table{CapturedTable: &catalog.CapturedTable{}, list: t.list, row: leaf.Item, parent: t, within: leaf.Path}
		child.Origin = t.Origin + nestedMark + pointerTo(leaf.Path)
		child.Comment = leaf.Comment
		b.add(child, b.addColumns(child))
	}
}

// idColumn is what the items of a nested list refer to: the key, or else the row's place.
func (t *table) idColumn() string {
	if len(t.Key) == 1 {
		return t.Key[0]
	}
	return format.RowColumn
}

func pointerTo(path shape.Path) string { return fmt.Sprintf("%q", []string(path)) }

// addColumns returns the lists that are to be related tables. A table with inputs has none, as no relation could pass those on.
func (b *builder) addColumns(t *table) (nested []shape.Leaf) {
	var leaves []shape.Leaf
	for _, leaf := range t.row.Leaves() {
		switch {
		case leaf.Form == shape.List && len(t.list.Inputs) == 0 && len(leaf.Path) > 0:
			nested = append(nested, leaf)
		case leaf.Form != shape.Unseen || len(leaf.Path) > 0:
			leaves = append(leaves, leaf)
		}
	}
	t.paths = make(map[string]shape.Path, len(leaves))
	for i, name := range columnNames(leaves, b.previous[t.Origin]) {
		leaf := leaves[i]
		column := catalog.ColumnDef{Name: name, Type: leaf.ColumnType(), Comment: leaf.Comment, Reading: pointerTo(leaf.Path)}
		if leaf.Form == shape.Unseen {
			column.Inference = catalog.FromNothing
		}
		t.paths[name] = leaf.Path
		t.Columns = append(t.Columns, column)
	}
	return nested
}

// columnNames gives a contested name to the value that had it before, or else to the one with the shortest path.
func columnNames(leaves []shape.Leaf, previous *catalog.CapturedTable) []string {
	earlier := map[string]string{}
	taken := map[string]bool{format.RowColumn: true, format.ParentColumn: true}
	if previous != nil {
		for _, column := range previous.Columns {
			earlier[column.Reading] = column.Name
			taken[column.Name] = true
		}
	}
	names := make([]string, len(leaves))
	var unnamed []int
	for i, leaf := range leaves {
		names[i] = earlier[pointerTo(leaf.Path)]
		if names[i] == "" {
			unnamed = append(unnamed, i)
		}
	}
	slices.SortStableFunc(unnamed, func(a, b int) int { return len(leaves[a].Path) - len(leaves[b].Path) })
	for _, i := range unnamed {
		names[i] = infer.Numbered(cmp.Or(leaves[i].Path.ColumnName(), "value"), func(name string) bool { return taken[name] })
		taken[names[i]] = true
	}
	return names
}

// name lets qis.yaml choose first, then keeps the earlier names, and then gives the short ones to the plainest paths.
func (b *builder) name(roots []*table) {
	nested := slices.DeleteFunc(slices.Clone(b.tables), func(t *table) bool { return t.parent == nil })
	for _, t := range roots {
		b.claim(t, t.list.Name)
	}
	for _, t := range slices.Concat(roots, nested) {
		if earlier := b.previous[t.Origin]; earlier != nil {
			b.claim(t, earlier.Name.Name)
		}
	}
	for _, earlier := range b.previous {
		b.taken[earlier.Name.Name] = true // a name that has just lost its list must not stand for another
	}
	roots = slices.Clone(roots)
	slices.SortStableFunc(roots, func(x, y *table) int {
		return cmp.Or(len(x.list.Inputs)-len(y.list.Inputs), strings.Count(x.list.Path, "/")-strings.Count(y.list.Path, "/"))
	})
	for _, t := range roots {
		b.choose(t)
	}
	uses := map[string]int{}
	for _, t := range nested {
		uses[t.ownName()]++
	}
	for _, t := range nested {
		t.wanted = []string{t.parent.Name.Name + "_" + t.ownName(), t.parent.Name.Name + "_" + t.within.ColumnName()}
		if uses[t.ownName()] == 1 {
			t.wanted = slices.Insert(t.wanted, 0, t.ownName())
		}
		b.choose(t)
	}
}

func (t *table) ownName() string { return t.within[len(t.within)-1] }

func (b *builder) claim(t *table, name string) {
	if t.Name.Name == "" && name != "" && !b.taken[name] {
		t.Name.Name = name
		b.taken[name] = true
	}
}

func (b *builder) choose(t *table) {
	for _, name := range t.wanted {
		b.claim(t, name)
	}
	b.claim(t, infer.Numbered(t.wanted[len(t.wanted)-1], func(name string) bool { return b.taken[name] }))
}
