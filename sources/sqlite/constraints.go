package sqlite

import (
	"database/sql/driver"
	"errors"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

var failedConstraint = regexp.MustCompile(`(?s)^(UNIQUE|NOT NULL|CHECK|FOREIGN KEY) constraint failed(?:: (.*))?$`)

// nameCause fills in the constraint or the columns that a refusal of one row's write is about.
func (s *session) nameCause(err error, write *query.Write) error {
	refusal, refused := errors.AsType[*sources.WriteError](err)
	if !refused {
		return err
	}
	table := write.Table.Def
	refusal.Table = table.Name
	switch found := failedConstraint.FindStringSubmatch(refusal.Error()); {
	case found == nil:
	case found[1] == "FOREIGN KEY":
		refusal.Columns = s.danglingKey(write)
	case found[1] == "CHECK":
		refusal.Constraint, refusal.Columns = s.checkOf(table.Name.Name, found[2])
	case strings.HasPrefix(found[2], table.Name.Name+"."):
		refusal.Columns = strings.Split(found[2][len(table.Name.Name)+1:], ", "+table.Name.Name+".")
	}
	return err
}

// danglingKey finds the foreign key that a row has given values which lead nowhere. SQLite does not say which it is.
func (s *session) danglingKey(write *query.Write) []string {
	if write.Kind == query.Delete {
		return nil
	}
	cells := asStored(write)
	for _, key := range write.Table.Def.ForeignKeys {
		var conditions []string
		var values []driver.Value
		for i, name := range key.Columns {
			at := slices.IndexFunc(write.Columns, func(column query.Ref) bool { return write.Table.DefOf(column).Name == name })
			if at >= 0 && cells[at].Value != nil {
				conditions = append(conditions, sqlgen.QuoteIdentifier(key.TargetColumns[i])+" = ?")
				values = append(values, Store(write.Columns[at].Of, cells[at].Value))
			}
		}
		if len(values) < len(key.Columns) {
			continue
		}
		dangles := true
		sql := "SELECT 1 FROM " + sqlgen.QuoteIdentifier(key.Target.Name) + " WHERE " + strings.Join(conditions, " AND ")
		err := s.each(sql, values, func(row) error {
			dangles = false
			return nil
		})
		if err == nil && dangles {
			return key.Columns
		}
	}
	return nil
}

var sqlWord = regexp.MustCompile(`'(?:[^']|'')*'|"(?:[^"]|"")*"|[\pL\pN_]+|[()]`)

// checkOf takes what SQLite says of a check, which is its name if it has one, and otherwise its condition.
func (s *session) checkOf(table, said string) (name string, columns []string) {
	var created string
	var all []string
	_ = s.each("SELECT s.sql, c.name FROM sqlite_schema s, pragma_table_xinfo(s.name) c WHERE s.name = ?1", []driver.Value{table}, func(r row) error {
		created = r.string(0)
		all = append(all, r.string(1))
		return nil
	})
	condition := "(" + said + ")"
	declared := regexp.MustCompile(`(?i)CONSTRAINT\s+["\[` + "`" + `]?` + regexp.QuoteMeta(said) + `["\]` + "`" + `]?\s+CHECK`)
	if place := declared.FindStringIndex(created); place != nil {
		name = said
		condition = created[place[1]:]
	}
	depth := 0
	for _, word := range sqlWord.FindAllString(condition, -1) {
		depth += map[string]int{"(": 1, ")": -1}[word]
		if depth == 0 {
			break
		}
		if i := slices.IndexFunc(all, func(column string) bool { return foldName(column) == foldName(strings.Trim(word, `"`)) }); i >= 0 {
			columns = query.AppendNew(columns, all[i])
		}
	}
	return name, columns
}

// addUnique names a unique constraint as PostgreSQL would, unless it is an index with a name of its own.
func addUnique(table *catalog.TableDef, index string, columns []string, primary bool) {
	if primary || strings.HasPrefix(index, "sqlite_autoindex_") {
		index = catalog.UniqueName(table.Name.Name, columns, primary)
	}
	table.Constraints = append(table.Constraints, catalog.Constraint{Name: index, Kind: catalog.UniqueConstraint, Columns: columns, Arbiter: true})
}
