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
	// LastRow is AboveTotal, or any other text where the last row is not in doubt.
	LastRow string
	// keepsEmpty is set for a column in which empty text is no null.
	keepsEmpty bool
	// only is set where a curator has said that the cells of any other family are null.
	only Family
}

// prepared is a cell as a number, date or Boolean is read from it. It is empty for a null.
func (o *Options) prepared(cell string) string {
	cell = Trim(cell)
	if o.IsNull(cell) {
		return ""
	}
	if o.only == NoFamily {
		return cell
	}
	if o.only == numberFamily {
		cell = plainAmount(cell)
	}
	if new(survey).classify(0, cell, o) != o.only && !isInfinity(cell) {
		return ""
	}
	return cell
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

// typeOf is the type that a column is served as.
func (o *Options) typeOf(declared catalog.Type, found catalog.Kind, earlier catalog.Type) catalog.Type {
	if declared.Kind != 0 {
		return declared
	}
	if kind := widen(found, earlier.Kind); kind != 0 && !o.AllText && !earlier.List {
		return kind.Type()
	}
	return catalog.String.Type()
}
