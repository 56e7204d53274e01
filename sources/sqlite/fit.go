package sqlite

import (
	"database/sql/driver"
	"fmt"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

const funcFit = "qis_fit"

func fit(from sqlgen.Term, to catalog.Type) string {
	switch {
	case from.Type == to && from.Reading() == readCollated:
		return "(" + from.SQL + " COLLATE BINARY)"
	case from.Type == to:
		return cleaned(from)
	}
	return fmt.Sprintf("%s(%s, %d)", funcFit, cleaned(from), to.Kind)
}

// fitText takes text and a kind, and gives the Clean form of the value that it plainly spells.
func fitText(args arguments) (driver.Value, error) {
	kind := catalog.Kind(args[1].integer())
	return Store(kind.Type(), scalar.Fit(kind, args[0].text())), nil
}
