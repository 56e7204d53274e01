package postgres

import (
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/sources"
	"qis/sources/sqlgen"
)

// Witness reads the column from a null of the table's row type, which takes no privilege and no work.
func (d dialect) Witness(table *catalog.TableDef, column *catalog.ColumnDef) string {
	return guardedWitness("(NULL::"+d.Table(table)+")."+d.Quote(column.Name), column.Enum)
}

// checkWitnesses finds a column that is no longer to be read as it was captured. A result shows a
// domain as its base type, and any type that is not built in is read through a cast.
func checkWitnesses(sql *sqlgen.Statement, fields []pgconn.FieldDescription) error {
	if len(fields) < len(sql.Columns)+len(sql.Witnesses) {
		return nil
	}
	for i, witness := range sql.Witnesses {
		method := parseReading(witness.Reading()).method
		now, builtin := builtins[fields[len(sql.Columns)+i].DataTypeOID]
		same := now == mapping{witness.Type, method}
		if !builtin {
			same = method == readCast || method == readCaseless || witness.Type.List && method == readReal
		}
		if !same {
			return sources.Drift.Errorf("%s is no longer a %s", witness.Stored.Name, witness.Stored.Native)
		}
	}
	return nil
}

// markKnown finds the columns that have lost their privilege since an earlier capture, so that they do not pass for dropped.
func (c *capture) markKnown(tables []*table) {
	sameEpoch := c.schema.Epoch != "" && c.schema.Epoch == c.previous.Epoch
	for _, t := range tables {
		if !slices.ContainsFunc(t.columns, func(column column) bool { return !column.granted }) {
			continue
		}
		for _, before := range c.previous.Tables {
			sameTable := sameEpoch && before.Origin == t.Origin
			if !sameTable && before.Name != t.Name {
				continue
			}
			for i := range t.columns {
				now := &t.columns[i]
				now.known = now.known || !now.granted && slices.ContainsFunc(before.Columns, func(old catalog.ColumnDef) bool {
					return old.Name == now.Name || sameTable && old.Origin == now.Origin
				})
			}
		}
	}
}
