package mysql

import (
	"strings"

	"qis/catalog"
)

// The ways to read a column.
const (
	// readPlain is a column that the server compares and computes with as qis does.
	readPlain = ""
	// readUnsigned compares as it is, and is cast for arithmetic and for text.
	readUnsigned = "unsigned"
	// readNumber is BIT, YEAR, or a DOUBLE with a scale, which compare oddly until something is added.
	readNumber = "number"
	// readSingle is FLOAT, which the server prints with six digits and compares with seventeen.
	readSingle = "single"
	// readText is text under a collation, and readLabel an ENUM or SET, which sorts by position but compares as text.
	readText  = "text"
	readLabel = "label"
	// readChecked can hold what is no date or time of day: 0000-00-00, 2024-02-31, 25:00:00.
	readChecked = "checked"
	// readAsText is cast to text, and readGeometry written as well-known text.
	readAsText   = "cast"
	readGeometry = "geometry"
	// readVector is cast to bytes, since no operator takes it.
	readVector = "vector"
)

// reading is a ColumnDef.Reading in its parts.
type reading struct {
	method, charset, collation string
	// srid is the reference system that a geometry column is declared with.
	srid string
	// wire is how the server described the column in a result when it was captured.
	wire string
}

func parseReading(text string) (r reading) {
	r.method, text, _ = strings.Cut(text, "|")
	r.method, r.srid, _ = strings.Cut(r.method, " ")
	r.charset, text, _ = strings.Cut(text, "|")
	r.collation, r.wire, _ = strings.Cut(text, "|")
	return r
}

func (r reading) String() string {
	return strings.Join([]string{strings.TrimSpace(r.method + " " + r.srid), r.charset, r.collation, r.wire}, "|")
}

// wireType describes a column of a result.
func wireType(r result, column int) string {
	if nullable, _ := r.ColumnTypeNullable(column); !nullable {
		return r.ColumnTypeDatabaseTypeName(column) + " NOT NULL"
	}
	return r.ColumnTypeDatabaseTypeName(column)
}

// mapType says how a column is served, from its type without and with its length and attributes.
func mapType(name, full string) (kind catalog.Kind, method string) {
	unsigned := strings.Contains(full, " unsigned")
	switch name {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal":
		if unsigned {
			method = readUnsigned
		}
		return numberKind(name, unsigned), method
	case "year":
		return catalog.Int, readNumber
	case "bit":
		return bitKind(full), readNumber
	case "float":
		return catalog.Float, readSingle
	case "double":
		if full != name {
			method = readNumber
		}
		return catalog.Float, method
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext":
		return catalog.String, readText
	case "enum", "set":
		return catalog.String, readLabel
	case "date":
		return catalog.Date, readChecked
	case "time":
		return catalog.Time, readChecked
	case "datetime":
		return catalog.LocalDateTime, readChecked
	case "timestamp":
		return catalog.DateTime, readChecked
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob":
		return catalog.Bytes, readPlain
	case "vector":
		return catalog.Bytes, readVector
	case "json":
		return catalog.JSON, readPlain
	case "uuid":
		return catalog.UUID, readAsText
	case "geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection", "geomcollection":
		return catalog.String, readGeometry
	}
	return catalog.String, readAsText
}

func numberKind(name string, unsigned bool) catalog.Kind {
	switch {
	case name == "decimal", name == "bigint" && unsigned:
		return catalog.Decimal
	case name == "bigint", name == "int" && unsigned:
		return catalog.BigInt
	}
	return catalog.Int
}

func bitKind(full string) catalog.Kind {
	switch full {
	case "bit(1)":
		return catalog.Boolean
	case "bit(64)":
		return catalog.Decimal
	}
	return catalog.BigInt
}
