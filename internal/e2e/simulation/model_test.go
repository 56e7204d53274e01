//go:build linux

package simulation

import (
	"math"
	"slices"
)

// meaning is a fact, and the changes of unit since the first schema.
type meaning struct {
	fact  string
	units []unit
}

func (m meaning) in(u unit) meaning {
	return meaning{fact: m.fact, units: append(slices.Clone(m.units), u)}
}

// encode converts from the first schema's unit.
func (m meaning) encode(v value) value {
	if v == nil {
		return nil
	}
	for _, u := range m.units {
		v = u.encode(v)
	}
	return v
}

// decode converts to the first schema's unit.
func (m meaning) decode(v value) value {
	if v == nil {
		return nil
	}
	for _, u := range slices.Backward(m.units) {
		v = u.decode(v)
	}
	return v
}

// sqlType is spelled as PostgreSQL has it.
type sqlType string

const (
	integer     sqlType = "integer"
	bigint      sqlType = "bigint"
	decimal     sqlType = "decimal(14,3)"
	wideDecimal sqlType = "decimal(18,4)"
	float       sqlType = "double precision"
	varchar     sqlType = "varchar(40)"
	wideVarchar sqlType = "varchar(120)"
	timestamp   sqlType = "timestamp"
	timestampTZ sqlType = "timestamptz"
	enum        sqlType = "enum"
)

func (t sqlType) whole() bool   { return t == integer || t == bigint }
func (t sqlType) numeric() bool { return t.whole() || t == decimal || t == wideDecimal || t == float }

type column struct {
	meaning
	name    string
	sqlType sqlType
	// options follow the type, as NOT NULL does.
	options string
	// An enum has labels, and on PostgreSQL a type of its own.
	labels   []string
	enumType string
}

// table is one that the database has now, or had.
type table struct {
	name string
	// content is the first name of the table whose rows it has.
	content string
	columns []*column
	key     []string
	keyName string
	// parent is what its owner_id refers to, by the constraint foreignKey.
	parent     *subject
	foreignKey string
	index      string
	dropped    bool
}

func (t *table) columnNames() []string {
	var names []string
	for _, c := range t.columns {
		names = append(names, c.name)
	}
	return names
}

func (t *table) find(matches func(*column) bool) *column {
	i := slices.IndexFunc(t.columns, matches)
	if i < 0 {
		return nil
	}
	return t.columns[i]
}

func (t *table) holding(fact string) *column {
	return t.find(func(c *column) bool { return c.fact == fact })
}

func (t *table) named(name string) *column {
	return t.find(func(c *column) bool { return c.name == name })
}

func (t *table) endsWith(c *column) bool { return c == t.columns[len(t.columns)-1] }

// like returns a definition with the same columns and keys, which is not yet in the database.
func (t *table) like(name string) *table {
	other := &table{name: name, content: t.content, key: t.key, parent: t.parent}
	for _, c := range t.columns {
		own := *c
		other.columns = append(other.columns, &own)
	}
	return other
}

// subject is a table as old clients know it.
type subject struct {
	name string
	// accepted is its name at the source, as far as curators have agreed.
	accepted string
	// holder last had the accepted name.
	holder *table
	// The first field tells rows apart, even where there is no key.
	fields []*field
	lastID int
	// disturbed says that a harmful migration gave qis cause for a notice or an error.
	disturbed bool
}

func (s *subject) anchor() *field { return s.fields[0] }

func (s *subject) field(name string) *field {
	return s.fields[slices.IndexFunc(s.fields, func(f *field) bool { return f.name == name })]
}

// field is a column as old clients know it. Only a curator's acceptance changes its meaning.
type field struct {
	meaning
	subject *subject
	name    string
	sqlType sqlType
	// names are those that its column has had by agreed renames. The last is the present one.
	names []string
	// disturbed says that a migration gave qis cause for a notice or an error.
	disturbed bool
	// decided says that a curator has dealt with the last such migration.
	decided bool
	// retyped says that writes have cause to fail, since its column has a type of another kind.
	retyped bool
}

func (f *field) presentName() string { return f.names[len(f.names)-1] }

// column returns the column that holds the field's fact, under any name, or nil.
func (f *field) column() *column { return f.subject.holder.holding(f.fact) }

// fits reports whether a value can be sent as the field's GraphQL type.
func (f *field) fits(v value) bool {
	switch v := v.(type) {
	case float64:
		if f.sqlType.whole() {
			return v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
		}
		return f.sqlType.numeric()
	case moment:
		return f.sqlType == timestamp
	case string:
		return f.sqlType == varchar || f.sqlType == enum
	}
	return false
}

// inClientTerms converts stored rows to what old clients mean by each field.
func (s *subject) inClientTerms(stored []row) []row {
	rows := make([]row, len(stored))
	for i := range rows {
		rows[i] = make(row, len(s.fields))
	}
	for _, f := range s.fields {
		c := f.column()
		for i, r := range stored {
			if c == nil {
				rows[i][f.name] = lost{}
			} else {
				rows[i][f.name] = f.encode(c.decode(r[c.name]))
			}
		}
	}
	return rows
}
