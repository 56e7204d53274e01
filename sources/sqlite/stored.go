package sqlite

import (
	"database/sql/driver"
	"encoding/hex"
	"math"

	modernc "modernc.org/sqlite"

	"qis/catalog"
	"qis/query/scalar"
)

// Clean is the ColumnDef.Reading of a column whose every cell is as Store gives it, under ColumnType.
const Clean = "clean"

// The other readings.
const (
	// readText is text under the BINARY collation, and readCollated under one that may ignore case.
	// Capture has found nothing but text in either.
	readText     = "text"
	readCollated = "collated"
	// readAsText is cells of any storage class, each served as its text.
	readAsText = "as text"
	// readUncollated is readAsText under a collation that only the file's owner has, so that no index serves.
	readUncollated = "uncollated"
	// readChecked is cells that may not fit the type, and are then null.
	readChecked = "checked"
)

const decimalCollation = "qis_decimal"

var compareDecimals = scalar.Comparer(catalog.Decimal.Type())

// Those who write a file for NewLoaded do it through database/sql, and need the collation there.
func init() {
	modernc.MustRegisterCollationUtf8(decimalCollation, func(a, b string) int {
		return collateDecimals(scalar.Value(a), scalar.Value(b))
	})
}

func collateDecimals(a, b scalar.Value) int {
	if len(a) == 0 || len(b) == 0 {
		return len(a) - len(b)
	}
	return compareDecimals(a, b)
}

// ColumnType is the declared type under which the values of Store compare, sort and index as they should.
func ColumnType(t catalog.Type) string {
	switch {
	case t.Is(catalog.Int, catalog.BigInt, catalog.Boolean):
		return "INTEGER"
	case t.Is(catalog.Float):
		return "REAL"
	case t.Is(catalog.Bytes):
		return "BLOB"
	case t.Is(catalog.Decimal):
		return "TEXT COLLATE " + decimalCollation
	}
	return "TEXT"
}

// Store is the form in which a Clean column holds a value.
func Store(t catalog.Type, v scalar.Value) driver.Value {
	switch {
	case v == nil:
		return nil
	case t.Integer():
		return v.Int64()
	case t.Is(catalog.Boolean) && v.IsTrue():
		return int64(1)
	case t.Is(catalog.Boolean):
		return int64(0)
	case t.Is(catalog.Bytes):
		raw, _ := hex.AppendDecode([]byte{}, v[len(`\x`):])
		return raw
	case t.Is(catalog.Float):
		// SQLite would make null of NaN. As text it is above every number, which is its place.
		if f := v.Float64(); !math.IsNaN(f) {
			return f
		}
	}
	return string(v)
}
