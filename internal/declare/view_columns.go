package declare

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/impact"
	"qis/query"
)

// describeView is what a capture would find if the view were a table.
// It lacks the columns that drift has left always null, which are then deprecated as dropped ones are.
func describeView(c *catalog.Catalog, view *catalog.View, statement *sqltext.Statement, slots *query.Slots) (*catalog.CapturedTable, error) {
	table := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: catalog.TableName{Name: view.Name}, View: true, Comment: view.Description}}
	written, repaired := nullSlots{}, nullSlots{}
	root, report := impact.Assess(c, impact.SelectAll(statement), slots)
	if err := root.Fields[0].Err; err != nil && err.Code == query.LimitExceeded {
		return nil, err
	}
	if root.Fields[0].Nest != nil && len(report.Notices) > 0 {
		written.add(statement.Root)
		repaired.add(root.Fields[0].Nest.From)
	}
	var names, lost []string
	for _, output := range statement.Columns {
		names = append(names, output.Name)
		if repaired[output.Ref.Slot] && !written[output.Ref.Slot] {
			lost = append(lost, output.Name)
			continue
		}
		column := catalog.ColumnDef{Name: output.Name, Type: output.Ref.Of, NotNull: output.NonNull, Lossy: !output.NonNull}
		if _, origin := c.Table(output.Table); origin != nil {
			def := origin.ColumnByID(output.Column).Def
			column.Comment = def.Comment
			column.Question = def.Question
		} else if view.Merge != nil && output.Name == catalog.SourcesColumn {
			column.Comment = "The inputs of the merge that have this row."
		}
		table.Columns = append(table.Columns, column)
	}
	for _, part := range view.Key {
		i := slices.Index(names, part)
		if i < 0 {
			i = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, part) })
		}
		if i < 0 || slices.Contains(table.Key, names[i]) {
			return nil, fmt.Errorf("the key must name each column once, and has %s: the columns are %s", part, strings.Join(names, ", "))
		}
		table.Key = append(table.Key, names[i])
	}
	if slices.ContainsFunc(table.Key, func(part string) bool { return slices.Contains(lost, part) }) {
		table.Key = nil
	}
	table.KeyAssumed = table.Key != nil
	return table, nil
}

// nullSlots holds the slots that are plainly null in every row.
type nullSlots map[query.Slot]bool

func (nulls nullSlots) add(n query.Node) {
	for _, input := range query.Inputs(n) {
		nulls.add(input)
	}
	switch n := n.(type) {
	case *query.Project:
		for _, column := range n.Columns {
			nulls[column.Slot] = nulls.holds(column.Expr)
		}
	case *query.SetOp:
		for i, column := range n.Columns {
			nulls[column.Slot] = !slices.ContainsFunc(n.Inputs, func(input query.SetInput) bool { return !nulls.holds(input.Columns[i]) })
		}
	}
}

func (nulls nullSlots) holds(e query.Expr) bool {
	switch e := e.(type) {
	case query.Ref:
		return nulls[e.Slot]
	case *query.Const:
		return e.Value == nil
	}
	return false
}
