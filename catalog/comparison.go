package catalog

// Comparison is how a source compares the values of a column, where the scalar that serves them does not say it all.
// The zero value is the scalar's own way, which for text is by code point. An enum goes by the order of its labels.
type Comparison struct {
	// Collation orders the column's text. It has no bearing on equality, which for text is exact.
	Collation Collation `json:"collation,omitempty"`
	// WeakCollation marks a collation that gives way to that of another column, as a database's default does.
	WeakCollation bool `json:"weakCollation,omitempty"`
	// ComparedAs names the source's own type, such as interval, where that decides both order and equality.
	ComparedAs string `json:"comparedAs,omitempty"`
	// Unordered marks values that the source cannot sort.
	Unordered bool `json:"unordered,omitempty"`
	// Loose is set where a key of the column takes some different values for the same: Ann and ann, or 1 day and 24:00:00.
	Loose bool `json:"loose,omitempty"`
	// Padded is set where it overlooks trailing spaces under any collation.
	Padded bool `json:"padded,omitempty"`
}

// Caseless is the ComparedAs of text whose type ignores case.
const Caseless = "citext"

// Collation is the source's name for an order of text. It is empty for the order of code points.
type Collation string

// The collations that the gateway can reproduce, by their names in SQLite.
const (
	IgnoreASCIICase      Collation = "NOCASE"
	IgnoreTrailingSpaces Collation = "RTRIM"
)

// Reproducible reports whether the gateway can order text in this way by itself.
func (c Collation) Reproducible() bool {
	return c == "" || c == IgnoreASCIICase || c == IgnoreTrailingSpaces
}
