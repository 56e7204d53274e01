package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"qis/catalog"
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

// tableNames names the tables of one file. A table keeps the name that it had in the previous capture,
// so that no change elsewhere in its file or folder makes a name stand for other data.
type tableNames struct {
	file     dataFile
	found    listing
	previous []*catalog.CapturedTable
	// heldElsewhere reports whether another file has a table of a name.
	heldElsewhere func(name string) bool
	used          map[string]bool
}

// inFile is the naming of a table that takes the file's name too where another file has a table like it.
func (n *tableNames) inFile(origin, name string) naming {
	return naming{origin: origin, wanted: []string{name, n.file.table + "_" + name}}
}

func (n *tableNames) wholeFile() naming { return naming{chosen: n.file.table} }

const afterFileName = ": "

// qualified is an origin as the table's comment gives it.
func (n *tableNames) qualified(origin string) string {
	if origin == "" || !n.found.folder {
		return origin
	}
	return n.file.name() + afterFileName + origin
}

func (n *tableNames) earlierTable(test func(*catalog.CapturedTable) bool) *catalog.CapturedTable {
	if i := slices.IndexFunc(n.previous, test); i >= 0 {
		return n.previous[i]
	}
	return nil
}

func (n *tableNames) earlier(origin string) *catalog.CapturedTable {
	comment := n.qualified(origin)
	return n.earlierTable(func(t *catalog.CapturedTable) bool { return origin != "" && t.Comment == comment })
}

func (n *tableNames) earlierNamed(name string) *catalog.CapturedTable {
	return n.earlierTable(func(t *catalog.CapturedTable) bool { return t.Name.Name == name })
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
		if !n.used[name] && !n.heldElsewhere(name) && (!table.fixed || slices.Contains(table.wanted, name)) {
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
		table.chosen = numbered(table.wanted[max(free, 0)], n.taken)
		n.used[table.chosen] = true
	}
}

// taken also covers the files of the folder that are yet to be loaded.
func (n *tableNames) taken(name string) bool {
	earlier := n.earlierNamed(name)
	return n.used[name] || n.heldElsewhere(name) || slices.ContainsFunc(n.found.files, func(other dataFile) bool {
		return other.path != n.file.path && (other.table == name || earlier != nil && cameFrom(earlier, other))
	})
}

func cameFrom(table *catalog.CapturedTable, file dataFile) bool {
	return strings.HasPrefix(table.Comment, file.name()+afterFileName) || table.Comment == "" && table.Name.Name == file.table
}

// emptied is an earlier table, and those nested in it, with no rows: an empty list shows no columns, but has lost none.
func (n *tableNames) emptied(name string) []*textTable {
	earlier := n.earlierNamed(name)
	if earlier == nil {
		return nil
	}
	table := &textTable{name: name, origin: earlier.Comment, each: func(context.Context, func(int, []string) error) error { return nil }}
	if len(earlier.ForeignKeys) > 0 {
		table.parent = earlier.ForeignKeys[0].Target.Name
	}
	for _, c := range earlier.Columns {
		serial := c.Name == rowColumn && earlier.Unique([]string{rowColumn}) || c.Name == parentColumn && table.parent != ""
		table.header, table.hints = append(table.header, c.Name), append(table.hints, hint{origin: c.Comment, stated: c.Type, serial: serial})
	}
	tables := []*textTable{table}
	for _, other := range n.previous {
		if len(other.ForeignKeys) > 0 && other.ForeignKeys[0].Target.Name == name {
			tables = append(tables, n.emptied(other.Name.Name)...)
		}
	}
	return tables
}

// allEmptied is all the earlier tables of the file, with no rows.
func (n *tableNames) allEmptied() (tables []*textTable) {
	for _, earlier := range n.previous {
		if len(earlier.ForeignKeys) == 0 && (!n.found.folder || cameFrom(earlier, n.file)) {
			tables = append(tables, n.emptied(earlier.Name.Name)...)
		}
	}
	return tables
}
