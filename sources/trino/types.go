package trino

import (
	"strconv"
	"strings"

	"qis/catalog"
)

// The ways to read a column, or the items of a list.
const (
	// readPlain is a column that the server compares and computes with as qis does.
	readPlain = ""
	// readSingle is REAL, whose 0.1 is to stay 0.1 as a double.
	readSingle = "single"
	// readPadded is CHAR.
	readPadded = "padded"
	// readRounded is a time with more than six places.
	readRounded = "rounded"
	// readOpaque is served as the text that the server sends, which SQL has no sure way to make.
	readOpaque = "opaque"
	// readNested is a row, a map or an array of more than scalars, served as JSON.
	readNested = "nested"
)

var plainKinds = map[string]catalog.Kind{
	"tinyint": catalog.Int, "smallint": catalog.Int, "integer": catalog.Int, "bigint": catalog.BigInt, "decimal": catalog.Decimal,
	"double": catalog.Float, "boolean": catalog.Boolean, "varchar": catalog.String, "date": catalog.Date, "uuid": catalog.UUID,
	"varbinary": catalog.Bytes, "json": catalog.JSON, "variant": catalog.JSON,
}

var clockKinds = map[string]catalog.Kind{"time": catalog.Time, "timestamp": catalog.LocalDateTime, "timestamp with time zone": catalog.DateTime}

// sqlTypes has a type that holds every value of a kind. Decimal has none, since each has a scale.
var sqlTypes = map[catalog.Kind]string{
	catalog.Int: "integer", catalog.BigInt: "bigint", catalog.Float: "double", catalog.Boolean: "boolean", catalog.String: "varchar",
	catalog.Date: "date", catalog.Time: "time(6)", catalog.LocalDateTime: "timestamp(6)", catalog.DateTime: "timestamp(6) with time zone",
	catalog.UUID: "uuid", catalog.Bytes: "varbinary",
}

// mapType says how a type is served, from its name in information_schema or in a result.
func mapType(native string) (t catalog.Type, reading string) {
	name, inside, _ := strings.Cut(native, "(")
	switch name {
	case "array":
		t, reading = mapType(strings.TrimSuffix(inside, ")"))
		if !t.List && reading != readNested {
			return catalog.Type{Kind: t.Kind, List: true}, reading
		}
		return catalog.JSON.Type(), readNested
	case "row", "map":
		return catalog.JSON.Type(), readNested
	case "real":
		return catalog.Float.Type(), readSingle
	case "char":
		return catalog.String.Type(), readPadded
	}
	if kind, ok := plainKinds[name]; ok {
		return kind.Type(), readPlain
	}
	precision, zone, _ := strings.Cut(inside, ")")
	kind, ok := clockKinds[name+zone]
	if !ok {
		return catalog.String.Type(), readOpaque
	}
	if places, _ := strconv.Atoi(precision); places > 6 {
		reading = readRounded
	}
	return kind.Type(), reading
}

// isLossy reports whether a kind has values in Trino that it cannot show: NaN, or a year outside 1 to 9999.
func isLossy(kind catalog.Kind) bool {
	return kind.Type().Is(catalog.Float, catalog.Date, catalog.LocalDateTime, catalog.DateTime)
}
