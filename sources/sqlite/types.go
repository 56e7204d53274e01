package sqlite

import (
	"slices"
	"strings"

	"qis/catalog"
)

// contents is the set of the sorts of cell that a column holds.
type contents uint8

const (
	smallIntegers contents = 1 << iota
	bigIntegers
	reals
	texts
	blobs
)

func contentsOf(c cell) contents {
	switch c.class() {
	case classInteger:
		if fitsInt(c.integer()) {
			return smallIntegers
		}
		return bigIntegers
	case classReal:
		return reals
	case classText:
		return texts
	case classBlob:
		return blobs
	}
	return 0
}

func (c contents) only(allowed contents) bool { return c&^allowed == 0 }

// column is a column whose type is still to be settled.
type column struct {
	catalog.ColumnDef
	// declared is the kind that the declared type names, or 0.
	declared catalog.Kind
	// enforced is set where SQLite admits no cell of another storage class.
	enforced  bool
	collation string
	previous  *catalog.ColumnDef
	found     contents
}

var namedKinds = map[string]catalog.Kind{
	"BOOLEAN": catalog.Boolean, "BOOL": catalog.Boolean,
	"NUMERIC": catalog.Decimal, "DECIMAL": catalog.Decimal,
	"DATE": catalog.Date, "TIME": catalog.Time,
	"DATETIME": catalog.LocalDateTime, "TIMESTAMP": catalog.LocalDateTime, "TIMESTAMP WITHOUT TIME ZONE": catalog.LocalDateTime,
	"TIMESTAMPTZ": catalog.DateTime, "TIMESTAMP WITH TIME ZONE": catalog.DateTime,
	"JSON": catalog.JSON,
}

// affinities are SQLite's own rules for a declared type, in their order. POINT and INTERVAL are no
// integers, whatever their affinity.
var affinities = []struct {
	part string
	kind catalog.Kind
}{
	{"POINT", 0}, {"INTERVAL", 0}, {"INT", catalog.Int},
	{"CHAR", catalog.String}, {"CLOB", catalog.String}, {"TEXT", catalog.String},
	{"BLOB", catalog.Bytes},
	{"REAL", catalog.Float}, {"FLOA", catalog.Float}, {"DOUB", catalog.Float}, //nolint:misspell // SQLite looks for these four letters.
}

func declaredKind(native string, view bool) catalog.Kind {
	native = strings.ToUpper(native)
	if view && native == "BLOB" {
		return 0 // a view says this of untyped columns too
	}
	for _, affinity := range affinities {
		if strings.Contains(native, affinity.part) {
			return affinity.kind
		}
	}
	name, _, _ := strings.Cut(native, "(")
	return namedKinds[strings.Join(strings.Fields(name), " ")]
}

func (c *column) wasBigInt() bool { return c.previous != nil && c.previous.Type.Is(catalog.BigInt) }

// dependsOnValues reports whether settle needs to know what the column holds.
func (c *column) dependsOnValues() bool {
	return c.declared == 0 || (c.declared == catalog.Int && !c.wasBigInt()) || (c.declared == catalog.String && !c.enforced)
}

// settle gives the column its type and its reading.
func (c *column) settle() {
	kind := c.declared
	if kind == 0 {
		kind = c.inferredKind()
	}
	if kind == catalog.Int && (c.found&bigIntegers != 0 || c.wasBigInt()) {
		kind = catalog.BigInt
	}
	c.Type = kind.Type()
	switch {
	case kind == catalog.String:
		c.Reading = c.textReading()
	case c.enforced && c.declared != 0:
		c.Reading = Clean
	default:
		c.Reading, c.Lossy = readChecked, true
	}
}

// heldBy is what an untyped column must have held, to have been given a kind.
var heldBy = map[catalog.Kind]contents{
	catalog.Int: smallIntegers, catalog.BigInt: bigIntegers, catalog.Float: reals, catalog.String: texts, catalog.Bytes: blobs,
}

func (c *column) inferredKind() catalog.Kind {
	found := c.found
	if c.previous != nil && c.previous.Native == c.Native {
		found |= heldBy[c.previous.Type.Kind]
	}
	switch {
	case found == blobs, found == 0 && c.Native == "BLOB":
		return catalog.Bytes
	case found == 0:
		return catalog.String
	case found.only(smallIntegers | bigIntegers):
		return catalog.Int
	case found.only(smallIntegers | bigIntegers | reals):
		return catalog.Float
	}
	return catalog.String
}

func (c *column) textReading() string {
	collation := strings.ToUpper(c.collation)
	switch {
	case !slices.Contains([]string{"BINARY", "NOCASE", "RTRIM", ""}, collation):
		return readUncollated
	case c.declared != catalog.String || !c.found.only(texts):
		return readAsText
	case collation == "BINARY":
		return readText
	}
	return readCollated
}

// binaryUTF16 stands for BINARY in a file whose text is UTF-16, where it is not the order of code points.
const binaryUTF16 = "BINARY in UTF-16"

// comparison says how a settled column compares.
func (c *column) comparison(utf16 bool) catalog.Comparison {
	collation := catalog.Collation(strings.ToUpper(c.collation))
	switch {
	case !c.Type.Is(catalog.String):
	case c.Reading == readUncollated: // only its owner's program has that collation
		return catalog.Comparison{Collation: collation, Unordered: true}
	case collation != "" && collation != "BINARY":
		return catalog.Comparison{Collation: collation, Loose: true}
	case utf16:
		return catalog.Comparison{Collation: binaryUTF16}
	}
	return catalog.Comparison{}
}
