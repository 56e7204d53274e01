package access

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/versioning"
	"qis/versioning/repair"
)

// tableKey is a table as its source has it. The names that it had before share its key, so no alias escapes a rule.
type tableKey struct {
	source catalog.ID
	name   catalog.TableName
}

// placed is a table element with its source.
type placed struct {
	source *catalog.Source
	table  *catalog.Table
}

func (p placed) key() tableKey { return tableKey{p.source.ID, p.table.Def.Name} }

func (p placed) use() repair.Use {
	return repair.Use{Source: p.source, Table: p.table, Role: repair.Read}
}

func (p placed) String() string {
	if p.source.HoldsViews() {
		return p.table.Name.String()
	}
	return catalog.QuoteName(p.source.Name) + "." + p.table.Name.String()
}

// directory finds tables by their whole names, in lower case.
type directory map[string][]placed

func newDirectory(c *catalog.Catalog) directory {
	d := directory{}
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if p := (placed{source, table}); !source.Detached && source.Service == nil {
				name := strings.ToLower(p.String())
				d[name] = append(d[name], p)
			}
		}
	}
	return d
}

// find gives the table of a dotted name: the one in the same case, or else the oldest.
func (d directory) find(name string) (placed, bool) {
	name = joinName(catalog.SplitName(name))
	matches := d[strings.ToLower(name)]
	if len(matches) == 0 {
		return placed{}, false
	}
	return matches[max(0, slices.IndexFunc(matches, func(p placed) bool { return p.String() == name }))], true
}

// joinName is the inverse of catalog.SplitName. It writes to parts.
func joinName(parts []string) string {
	for i, part := range parts {
		parts[i] = catalog.QuoteName(part)
	}
	return strings.Join(parts, ".")
}

// columnNamed is find for a column.
func columnNamed(table *catalog.Table, name string) *catalog.Column {
	if i := slices.IndexFunc(table.Columns, func(c *catalog.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return cmp.Or(table.Column(name), table.Columns[i])
	}
	return nil
}

// unknown words why a dotted name is not that of a table, or of a column of one, with the nearest that is.
func unknown(c *catalog.Catalog, name string) error {
	parts := catalog.SplitName(name)
	if len(parts) == 1 {
		return fmt.Errorf("there is no view %s: write a table as source.table", name)
	}
	source := parts[0]
	if i := slices.IndexFunc(c.Sources, func(s *catalog.Source) bool { return strings.EqualFold(s.Name, source) }); i >= 0 {
		source = c.Sources[i].Name
		if c.Sources[i].Service != nil {
			return fmt.Errorf("source %s is a GraphQL service, and has no tables: list its fields under fields", source)
		}
	}
	_, _, err := versioning.Resolve(c, source, joinName(parts[1:]))
	return cmp.Or(err, fmt.Errorf("%s is a column, not a table: list it under the table's columns", name))
}

func isPattern(name string) bool { return strings.Contains(name, "*") }

// matching lists the tables whose names fit a pattern.
func matching(c *catalog.Catalog, pattern string) (found []placed) {
	fit := fits(pattern)
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if p := (placed{source, table}); fit(p) {
				found = append(found, p)
			}
		}
	}
	return found
}

// fits tests names against a pattern. One part is a view's name, and "source.*" covers all schemas.
func fits(pattern string) func(placed) bool {
	parts := catalog.SplitName(pattern)
	tests := make([]func(string) bool, len(parts))
	for i, part := range parts {
		tests[i] = globTest(part)
	}
	const ofView, ofSource, ofSchema = 1, 2, 3
	last := len(parts) - 1
	return func(p placed) bool {
		if p.source.Detached || p.source.Service != nil || p.table.Def.IsRoutine() || p.source.HoldsViews() != (len(parts) == ofView) || len(parts) > ofView && !tests[0](p.source.Name) {
			return false
		}
		schema := p.table.Name.Schema
		inSchema := len(parts) <= ofSource && (schema == "" || parts[last] == "*") || len(parts) == ofSchema && schema != "" && tests[1](schema)
		return inSchema && tests[last](p.table.Name.Name)
	}
}

func globTest(glob string) func(string) bool {
	switch {
	case glob == "*":
		return func(string) bool { return true }
	case !isPattern(glob):
		return func(name string) bool { return strings.EqualFold(name, glob) }
	}
	return regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(glob, "")), `\*`, ".*") + "$").MatchString
}

// precision ranks the grants that may cover one table: a name outranks any pattern, and a longer pattern a shorter.
func precision(name string) int {
	if !isPattern(name) {
		return math.MaxInt
	}
	return len(name) - strings.Count(name, "*")
}
