package infer

import (
	"slices"

	"qis/catalog"
)

// Options says how cells are read, where their text leaves that open.
type Options struct {
	// Nulls are the cells that stand for null.
	Nulls []string
	// AllText makes a String of every column that has no declared type.
	AllText bool
	// DecimalMark is ".", "," or empty. DateOrder is "dmy", "mdy" or empty.
	DecimalMark, DateOrder string
	// keepsEmpty is set for a column in which empty text is no null.
	keepsEmpty bool
}

// IsNull reports whether a cell stands for no value.
func (o *Options) IsNull(cell string) bool {
	return (cell == "" && !o.AllText && !o.keepsEmpty) || cell == Null || slices.Contains(o.Nulls, cell)
}

// forColumn leaves out the options that a column's hint overrules.
func (o Options) forColumn(h Hint) *Options {
	if h.Serial {
		return &Options{}
	}
	if h.Literals&NumberLiteral != 0 || h.Stated.Numeric() {
		o.DecimalMark = "."
	}
	o.keepsEmpty = h.Literals&EmptyLiteral != 0
	return &o
}

// TypeOf is the type that a column is served as.
func (o *Options) TypeOf(declared catalog.Type, found catalog.Kind, earlier catalog.Type) catalog.Type {
	if declared.Kind != 0 {
		return declared
	}
	if kind := widen(found, earlier.Kind); kind != 0 && !o.AllText && !earlier.List {
		return kind.Type()
	}
	return catalog.String.Type()
}
