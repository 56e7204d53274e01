package format

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/files/infer"
)

// naming is the choice of a name for a table.
type naming struct {
	// origin is where the table lies in its file. It is empty for a table that is the whole file.
	origin string
	// wanted lists names, best first.
	wanted []string
	// fixed is set where qis.yaml gives the name.
	fixed  bool
	chosen string
}

// Surroundings is what the names of a file's tables depend on, besides the file.
type Surroundings struct {
	// Folder lists the data files of the folder. It is nil for a file that is served alone.
	Folder []File
	// Previous is the last capture, or an empty schema.
	Previous *catalog.Schema
	// HeldElsewhere reports whether another file has a table of a name.
	HeldElsewhere func(name string) bool
}

// tableNames names the tables of one file. A table keeps the name that it had in the previous capture,
// so that no change elsewhere in its file or folder makes a name stand for other data.
type tableNames struct {
	Surroundings
	file File
	used map[string]bool
}

// inFile is the naming of a table that takes the file's name too where another file has a table like it.
func (n *tableNames) inFile(origin, name string) naming {
	return naming{origin: origin, wanted: []string{name, n.file.Table + "_" + name}}
}

func (n *tableNames) wholeFile() naming { return naming{chosen: n.file.Table} }

const afterFileName = ": "

// qualified is an origin as the table's comment gives it.
func (n *tableNames) qualified(origin string) string {
	if origin == "" || n.Folder == nil {
		return origin
	}
	return n.file.Name() + afterFileName + origin
}

func (n *tableNames) earlier(origin string) *catalog.CapturedTable {
	comment := n.qualified(origin)
	for _, table := range n.Previous.Tables {
		if origin != "" && table.Comment == comment {
			return table
		}
	}
	return nil
}

func (n *tableNames) earlierNamed(name string) *catalog.CapturedTable {
	return n.Previous.Table(catalog.TableName{Name: name})
}

// earlierColumns gives the names that a table's columns had, by their origins.
func (n *tableNames) earlierColumns(table string) map[string]string {
	names := map[string]string{}
	if earlier := n.earlierNamed(table); earlier != nil {
		for _, c := range earlier.Columns {
			names[cmp.Or(c.Comment, c.Name)] = c.Name
		}
	}
	return names
}

// keep gives a table its earlier name, if it has one. All the tables of a file pass here before any is chosen a name.
func (n *tableNames) keep(table *naming) {
	if earlier := n.earlier(table.origin); earlier != nil && table.chosen == "" {
		name := earlier.Name.Name
		if !n.used[name] && !n.HeldElsewhere(name) && (!table.fixed || slices.Contains(table.wanted, name)) {
			table.chosen = name
		}
	}
	if table.chosen != "" {
		n.used[table.chosen] = true
	}
}

func (n *tableNames) choose(table *naming) {
	if table.chosen == "" {
		free := slices.IndexFunc(table.wanted, func(name string) bool { return !n.taken(name) })
		table.chosen = infer.Numbered(table.wanted[max(free, 0)], n.taken)
		n.used[table.chosen] = true
	}
}

// taken also covers the files of the folder that are yet to be loaded.
func (n *tableNames) taken(name string) bool {
	earlier := n.earlierNamed(name)
	return n.used[name] || n.HeldElsewhere(name) || slices.ContainsFunc(n.Folder, func(other File) bool {
		return other.Path != n.file.Path && (other.Table == name || earlier != nil && cameFrom(earlier, other))
	})
}

func cameFrom(table *catalog.CapturedTable, file File) bool {
	return strings.HasPrefix(table.Comment, file.Name()+afterFileName) || table.Comment == "" && table.Name.Name == file.Table
}

// emptied is an earlier table, and those nested in it, with no rows: an empty list shows no columns, but has lost none.
func (n *tableNames) emptied(name string) []*Table {
	earlier := n.earlierNamed(name)
	if earlier == nil {
		return nil
	}
	table := &Table{Name: name, Origin: earlier.Comment}
	table.Each = func(context.Context, func(int, []string) error) error { return nil }
	if len(earlier.ForeignKeys) > 0 {
		table.Parent = earlier.ForeignKeys[0].Target.Name
	}
	for _, c := range earlier.Columns {
		serial := c.Name == RowColumn && earlier.Unique([]string{RowColumn}) || c.Name == ParentColumn && table.Parent != ""
		table.Header = append(table.Header, c.Name)
		table.Hints = append(table.Hints, infer.Hint{Origin: c.Comment, Stated: c.Type, Serial: serial})
	}
	tables := []*Table{table}
	for _, other := range n.Previous.Tables {
		if len(other.ForeignKeys) > 0 && other.ForeignKeys[0].Target.Name == name {
			tables = append(tables, n.emptied(other.Name.Name)...)
		}
	}
	return tables
}

// allEmptied is all the earlier tables of the file, with no rows.
func (n *tableNames) allEmptied() (tables []*Table) {
	for _, earlier := range n.Previous.Tables {
		if len(earlier.ForeignKeys) == 0 && (n.Folder == nil || cameFrom(earlier, n.file)) {
			tables = append(tables, n.emptied(earlier.Name.Name)...)
		}
	}
	return tables
}
