package versioning

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"qis/catalog"
)

// Resolve finds "table" or "table.column" in a source, whatever its status. The column is nil for
// a table. A name matches exactly, or else without regard to case where that is unambiguous.
func Resolve(c *catalog.Catalog, source, element string) (*catalog.Table, *catalog.Column, error) {
	found, err := findSource(c.Sources, source)
	if err != nil {
		return nil, nil, err
	}
	return newFinder(found, refuseTies).element(catalog.SplitName(element))
}

func findSource(sources []*catalog.Source, name string) (*catalog.Source, error) {
	var names []string
	for _, source := range sources {
		if source.Detached {
			continue
		}
		if source.Name == name {
			return source, nil
		}
		names = append(names, source.Name)
	}
	return nil, fmt.Errorf("there is no source %s%s", name, didYouMean(name, names))
}

// tieRule says what to do where several names differ from the wanted one only in case.
type tieRule bool

const (
	// refuseTies is for the names that curators give, which cannot be of what the source withholds.
	refuseTies tieRule = false
	// preferOldest keeps a name in qis.yaml on the element that it first matched.
	preferOldest tieRule = true
)

// finder looks up dotted names in one source.
type finder struct {
	source *catalog.Source
	ties   tieRule
	folded map[catalog.TableName][]*catalog.Table // built on first use
}

func newFinder(source *catalog.Source, ties tieRule) *finder {
	if ties == refuseTies {
		source = exportedOnly(source)
	}
	return &finder{source: source, ties: ties}
}

func tableName(parts []string) (catalog.TableName, bool) {
	switch len(parts) {
	case 1:
		return catalog.TableName{Name: parts[0]}, true
	case 2:
		return catalog.TableName{Schema: parts[0], Name: parts[1]}, true
	}
	return catalog.TableName{}, false
}

func fold(name catalog.TableName) catalog.TableName {
	return catalog.TableName{Schema: strings.ToLower(name.Schema), Name: strings.ToLower(name.Name)}
}

// candidates lists the tables that match a name without regard to case.
func (f *finder) candidates(parts []string) []*catalog.Table {
	name, ok := tableName(parts)
	if !ok {
		return nil
	}
	if f.folded == nil {
		f.folded = map[catalog.TableName][]*catalog.Table{}
		for _, table := range f.source.Tables {
			f.folded[fold(table.Name)] = append(f.folded[fold(table.Name)], table)
		}
	}
	return f.folded[fold(name)]
}

func (f *finder) table(parts []string) (*catalog.Table, error) {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = catalog.QuoteName(part)
	}
	wanted := strings.Join(quoted, ".")
	describe := func(t *catalog.Table) (string, int) { return t.Name.String(), t.Added }
	if matches := f.candidates(parts); len(matches) > 0 {
		return choose(wanted, matches, describe, f.ties)
	}
	return nil, fmt.Errorf("source %s has no table %s%s", f.source.Name, wanted, didYouMean(wanted, namesOf(f.source.Tables, describe)))
}

func (f *finder) columnOf(table *catalog.Table, name string) (*catalog.Column, error) {
	describe := func(c *catalog.Column) (string, int) { return c.Name, c.Added }
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c *catalog.Column) bool { return c.Withheld && f.ties == refuseTies })
	matches := slices.DeleteFunc(slices.Clone(columns), func(c *catalog.Column) bool { return !strings.EqualFold(c.Name, name) })
	if len(matches) > 0 {
		return choose(name, matches, describe, f.ties)
	}
	return nil, fmt.Errorf("table %s.%s has no column %s%s", f.source.Name, table.Name, name, didYouMean(name, namesOf(columns, describe)))
}

func (f *finder) column(parts []string) (*catalog.Table, *catalog.Column, error) {
	last := len(parts) - 1
	if last < 1 {
		return nil, nil, fmt.Errorf("%q names no column: write table.column", strings.Join(parts, "."))
	}
	table, err := f.table(parts[:last])
	if err != nil {
		return nil, nil, err
	}
	column, err := f.columnOf(table, parts[last])
	if err != nil {
		return nil, nil, err
	}
	return table, column, nil
}

// element finds a table or a column. "a.b" is column b of table a before it is table b of schema a.
func (f *finder) element(parts []string) (*catalog.Table, *catalog.Column, error) {
	if len(parts) > 1 {
		table, column, err := f.column(parts)
		if err == nil || len(f.candidates(parts)) == 0 {
			return table, column, err
		}
	}
	table, err := f.table(parts)
	return table, nil, err
}

// unreadable reports whether a name is of, or within, a table that has never been captured though it exists.
func (f *finder) unreadable(parts []string) bool {
	return slices.ContainsFunc(f.source.Unreadable, func(table catalog.TableName) bool {
		whole, isTable := tableName(parts)
		holder, isColumn := tableName(parts[:len(parts)-1])
		return isTable && fold(whole) == fold(table) || isColumn && fold(holder) == fold(table)
	})
}

// choose picks among matches, which are oldest first. describe gives one's name and the version that added it.
func choose[T any](wanted string, matches []*T, describe func(*T) (string, int), ties tieRule) (*T, error) {
	names := namesOf(matches, describe)
	if i := slices.Index(names, wanted); i >= 0 {
		return matches[i], nil
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	_, first := describe(matches[0])
	if _, second := describe(matches[1]); ties == preferOldest && first < second {
		return matches[0], nil
	}
	return nil, fmt.Errorf("%s could be %s: spell it in the same case", wanted, strings.Join(names, " or "))
}

func namesOf[T any](items []*T, describe func(*T) (string, int)) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i], _ = describe(item)
	}
	return names
}

// didYouMean is the end of a message that offers the closest name, if one is close.
func didYouMean(wanted string, names []string) string {
	suggestion, best := "", 0.49
	for _, name := range names {
		if score := similarity(wanted, name); score > best {
			suggestion, best = "; did you mean "+name+"?", score
		}
	}
	return suggestion
}

// similarity runs from 0 to 1, which is for names that differ at most in case.
func similarity(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	longest := max(len([]rune(a)), len([]rune(b)), 1)
	return 1 - float64(levenshtein.ComputeDistance(a, b))/float64(longest)
}
