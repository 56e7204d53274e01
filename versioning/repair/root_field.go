package repair

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
)

// rootField is scan for the objects that a root field of a service lists. The API follows renames and converts types
// as it answers, so what is left to do here is to trace each column, and to find what has been lost.
func (r *repairer) rootField(n *query.Scan) query.Node {
	root := r.member(catalog.QueryType, n.Field.Name, "")
	root.Role = Filter
	r.report.Uses = addUses(r.report.Uses, root)
	if err := r.checkCall(n, root); err != nil {
		r.fail(root.Element(), err, true)
		return n
	}
	def := &catalog.TableDef{Name: catalog.TableName{Name: n.Field.Type}, Access: catalog.InPages}
	scan := &query.Scan{Table: n.Table, Field: n.Field, Args: n.Args, Source: root.Source.Name, Def: def}
	var nulls []query.Computed
	for _, want := range n.Columns {
		use := r.member(n.Field.Type, want.Def.Name, "")
		use.As = want.Of
		r.provenance[want.Slot] = []Use{use}
		if use.Column.Status == catalog.Removed {
			nulls = append(nulls, query.Computed{Ref: want.Ref, Expr: query.Null(want.Of)})
			continue
		}
		if use.Column.Status == catalog.Renamed {
			r.repaired("field %s is now %s", use.Element(), use.Column.Def.Name)
		}
		scan.Columns = append(scan.Columns, want)
	}
	return &query.Project{Input: scan, Columns: nulls}
}

// checkCall says why the root field can no longer be called with a scan's arguments.
func (r *repairer) checkCall(n *query.Scan, root Use) error {
	switch {
	case root.Source.Detached:
		return fmt.Errorf("source %s is no longer configured", root.Source.Name)
	case root.Column.Status == catalog.Removed:
		return errors.New(removal(root.Source, "field", root.Element(), root.Column.Left))
	}
	for _, arg := range n.Args {
		use := r.member(catalog.QueryType, n.Field.Name, arg.Name)
		if use.Column == nil || root.Column.Status == catalog.Renamed {
			continue // its arguments are those of the new name, which the API checks
		}
		use.Role = Filter
		r.report.Uses = addUses(r.report.Uses, use)
		if use.Column.Status == catalog.Removed {
			return errors.New(removal(use.Source, "argument", use.Element(), use.Column.Left))
		}
	}
	for _, column := range root.Table.Columns {
		given := func(arg query.ScanArg) bool { return isPublishedAs(column, arg.Name) }
		if strings.HasPrefix(column.Name, root.Column.Def.Name+"(") && column.Bound() && column.Def.NotNull && !slices.ContainsFunc(n.Args, given) {
			return fmt.Errorf("%s needs the argument %s", root.Element(), column.Current().Name)
		}
	}
	return nil
}

func isPublishedAs(column *catalog.Column, name string) bool {
	return slices.ContainsFunc(column.Fields, func(field catalog.Field) bool { return field.Name == name })
}

// member finds the element behind a field of the API, or behind an argument of it. Where a field has moved, that is the one that is still there.
func (r *repairer) member(typeName, field, argument string) (found Use) {
	for _, source := range r.catalog.Sources {
		if source.Service == nil {
			continue
		}
		for _, table := range source.Tables {
			if table.Published != typeName {
				continue
			}
			column := memberOf(table, field, argument)
			if column != nil && (found.Column == nil || column.Bound() && !source.Detached && (!found.Column.Bound() || found.Source.Detached)) {
				found = Use{Source: source, Table: table, Column: column, As: column.Current().Type}
			}
		}
	}
	return found
}

func memberOf(table *catalog.Table, field, argument string) *catalog.Column {
	i := slices.IndexFunc(table.Columns, func(column *catalog.Column) bool { return table.IsField(column) && isPublishedAs(column, field) })
	if i >= 0 && argument != "" {
		start := table.Columns[i].Name + "("
		i = slices.IndexFunc(table.Columns, func(column *catalog.Column) bool {
			return strings.HasPrefix(column.Name, start) && isPublishedAs(column, argument)
		})
	}
	if i < 0 {
		return nil
	}
	return table.Columns[i]
}
