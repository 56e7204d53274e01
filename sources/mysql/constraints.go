package mysql

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

const quotedName = "`((?:[^`]|``)+)`"

var (
	checkLine = regexp.MustCompile("(?m)^\\s*CONSTRAINT " + quotedName + " CHECK (.*)$")
	anyName   = regexp.MustCompile(quotedName)
)

func unquote(name string) string { return strings.ReplaceAll(name, "``", "`") }

// addChecks reads a table's checks from the statement that would create it.
func addChecks(table *catalog.CapturedTable, description string) {
	for _, line := range checkLine.FindAllStringSubmatch(description, -1) {
		check := catalog.Constraint{Name: unquote(line[1]), Kind: catalog.CheckConstraint}
		for _, name := range anyName.FindAllStringSubmatch(line[2], -1) {
			check.Columns = query.AppendNew(check.Columns, unquote(name[1]))
		}
		if !slices.ContainsFunc(table.Constraints, check.Equal) {
			table.Constraints = append(table.Constraints, check)
		}
	}
}

type indexOf struct {
	table catalog.TableName
	name  string
}

// uniqueName gives an index that the server has named the name that it would have in PostgreSQL.
func uniqueName(table, index string, columns []string) string {
	if index == "PRIMARY" || len(columns) > 0 && strings.EqualFold(strings.TrimRight(index, "_0123456789"), strings.TrimRight(columns[0], "_0123456789")) {
		return catalog.UniqueName(table, columns, index == "PRIMARY")
	}
	return index
}

// These find what the server's messages name. Each is anchored at the end, after any value that the message quotes.
var (
	namedIndex      = regexp.MustCompile(`for key '([^']*)'$`)
	namedForeignKey = regexp.MustCompile("fails \\(" + quotedName + "\\." + quotedName + ", CONSTRAINT " + quotedName + " FOREIGN KEY")
	namedCheck      = regexp.MustCompile("^(?:Check constraint '(.*)' is violated|CONSTRAINT " + quotedName + " failed for)")
	namedColumn     = regexp.MustCompile("(?:^Column '(.*)' cannot be null|^Field '(.*)' doesn't have a default value|for column (?:'([^']*)'|.*\\." + quotedName + ") at row \\d+)$")
)

// nameCause fills in the constraint or the column that a refusal of a write is about.
func (t transaction) nameCause(err error, table *catalog.TableDef, indexes map[indexOf]string) error {
	refusal, refused := errors.AsType[*sources.WriteError](err)
	answer, answered := errors.AsType[*mysql.MySQLError](err)
	if !refused || !answered {
		return err
	}
	refusal.Table = table.Name
	if found := namedIndex.FindStringSubmatch(answer.Message); found != nil {
		refusal.Constraint = indexes[indexOf{table.Name, strings.TrimPrefix(found[1], table.Name.Name+".")}]
	} else if found := namedForeignKey.FindStringSubmatch(answer.Message); found != nil {
		refusal.Table = sources.RoutineName(catalog.QuoteName(unquote(found[1]))+"."+catalog.QuoteName(unquote(found[2])), t.dialect.firstSchema)
		refusal.Constraint = unquote(found[3])
	} else if found := namedCheck.FindStringSubmatch(answer.Message); found != nil {
		refusal.Constraint = unquote(found[1] + found[2])
		// MariaDB names the check of a column after its table and the column.
		if column, own := strings.CutPrefix(refusal.Constraint, table.Name.Name+"."); own {
			refusal.Constraint = ""
			refusal.Columns = []string{column}
		}
	} else if found := namedColumn.FindStringSubmatch(answer.Message); found != nil {
		refusal.Columns = []string{unquote(strings.Join(found[1:], ""))}
	}
	return err
}
