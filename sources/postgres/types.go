package postgres

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"qis/catalog"
)

// A ColumnDef.Reading is one of these, and then " collate " and a collation's oid where the column has its own.
const (
	// readPlain is a column of the type that its kind is computed in.
	readPlain = ""
	// readCast is cast to that type, which is text for a type that qis does not know.
	readCast = "cast"
	// readSmall is smallint, whose arithmetic overflows too early.
	readSmall = "smallint"
	// readReal goes through text, so that 0.1 stays 0.1.
	readReal = "real"
	// readJSON is served as it was written, and compared as jsonb.
	readJSON = "json"
	// readPadded is char(n), and readCaseless citext. Both are cast, and have an index for their own equality.
	readPadded   = "padded"
	readCaseless = "citext"

	collateMark = " collate "
	// looseMark ends the reading of a column whose collation calls different texts equal.
	looseMark = " loosely"
)

// reading is a ColumnDef.Reading in its parts.
type reading struct {
	method, collation string
	loose             bool
}

func parseReading(text string) (r reading) {
	text, r.loose = strings.CutSuffix(text, looseMark)
	r.method, r.collation, _ = strings.Cut(text, collateMark)
	return r
}

func (r reading) String() string {
	text := r.method
	if r.collation != "" {
		text += collateMark + r.collation
	}
	if r.loose {
		text += looseMark
	}
	return text
}

// kinds has the type that each kind is computed in, and the types that a result may hold it as.
var kinds = map[catalog.Kind]struct {
	name  string
	oids  []uint32
	array uint32
}{
	catalog.Int:           {"int4", []uint32{pgtype.Int4OID, pgtype.Int2OID}, pgtype.Int4ArrayOID},
	catalog.BigInt:        {"int8", []uint32{pgtype.Int8OID, pgtype.Int4OID, pgtype.Int2OID}, pgtype.Int8ArrayOID},
	catalog.Decimal:       {"numeric", []uint32{pgtype.NumericOID}, pgtype.NumericArrayOID},
	catalog.Float:         {"float8", []uint32{pgtype.Float8OID}, pgtype.Float8ArrayOID},
	catalog.Boolean:       {"bool", []uint32{pgtype.BoolOID}, pgtype.BoolArrayOID},
	catalog.String:        {"text", []uint32{pgtype.TextOID, pgtype.VarcharOID}, pgtype.TextArrayOID},
	catalog.Date:          {"date", []uint32{pgtype.DateOID}, pgtype.DateArrayOID},
	catalog.Time:          {"time", []uint32{pgtype.TimeOID}, pgtype.TimeArrayOID},
	catalog.LocalDateTime: {"timestamp", []uint32{pgtype.TimestampOID}, pgtype.TimestampArrayOID},
	catalog.DateTime:      {"timestamptz", []uint32{pgtype.TimestamptzOID}, pgtype.TimestamptzArrayOID},
	catalog.UUID:          {"uuid", []uint32{pgtype.UUIDOID}, pgtype.UUIDArrayOID},
	catalog.Bytes:         {"bytea", []uint32{pgtype.ByteaOID}, pgtype.ByteaArrayOID},
	catalog.JSON:          {"jsonb", []uint32{pgtype.JSONBOID, pgtype.JSONOID}, pgtype.JSONBArrayOID},
}

func typeName(t catalog.Type) string {
	if t.Kind == catalog.Interval {
		return "interval"
	}
	if t.List {
		return kinds[t.Kind].name + "[]"
	}
	return kinds[t.Kind].name
}

// holds reports whether a result's column of a type has the canonical text of t.
func holds(oid uint32, t catalog.Type) bool {
	if t.List {
		return oid == kinds[t.Kind].array
	}
	return slices.Contains(kinds[t.Kind].oids, oid)
}

// mapping is how qis serves one of the source's types.
type mapping struct {
	catalog.Type
	method string
}

var builtins = func() map[uint32]mapping {
	known := map[uint32]mapping{
		pgtype.Int2OID:    {catalog.Int.Type(), readSmall},
		pgtype.Float4OID:  {catalog.Float.Type(), readReal},
		pgtype.VarcharOID: {catalog.String.Type(), readPlain},
		pgtype.BPCharOID:  {catalog.String.Type(), readPadded},
		pgtype.JSONOID:    {catalog.JSON.Type(), readJSON},
	}
	for kind, types := range kinds {
		known[types.oids[0]] = mapping{kind.Type(), readPlain}
		known[types.array] = mapping{catalog.Type{Kind: kind, List: true}, readPlain}
	}
	return known
}()

// derivedType is a domain, an array or citext.
type derivedType struct {
	base, element uint32
	citext        bool
}

// baseOf is the type under a domain, or else the type itself.
func baseOf(oid uint32, derived map[uint32]derivedType) uint32 {
	for derived[oid].base != 0 {
		oid = derived[oid].base
	}
	return oid
}

func mapType(oid uint32, derived map[uint32]derivedType) mapping {
	if known, ok := builtins[oid]; ok {
		return known
	}
	switch t := derived[oid]; {
	case t.base != 0:
		return mapType(t.base, derived)
	case t.citext:
		return mapping{catalog.String.Type(), readCaseless}
	case t.element != 0:
		element := mapType(t.element, derived)
		if element.List {
			break
		}
		element.List = true
		if element.method != readReal {
			element.method = readCast
		}
		return element
	}
	return mapping{catalog.String.Type(), readCast}
}

// lossy reports whether a type has values that JSON cannot show: NaN, infinity, a second dimension.
func lossy(t catalog.Type) bool {
	return t.List || t.Is(catalog.Float, catalog.Decimal, catalog.Date, catalog.LocalDateTime, catalog.DateTime)
}
