// Package evidence tells from rows whether a column still means what it did. It does no I/O.
//
// A Sample keeps salted hashes of some rows. After a change the same rows are read again, matched with
// the sample, and each column is tested against it: as it is, through known conversions, and as another column.
package evidence

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"time"

	"qis/catalog"
	"qis/query/scalar"
)

// Rows is some rows that have just been read from a table.
type Rows struct {
	Table *catalog.CapturedTable
	// Values has a value for each column of Table in each row. The rows to keep in a sample come first.
	Values [][]scalar.Value
	// Kept is how many of them those are.
	Kept int
	// Whole says that the table has no other rows.
	Whole bool
	At    time.Time
}

// Sample is hashes of some rows of a table at one moment. Its JSON is a stored format.
type Sample struct {
	// Version is the catalog version in which it was taken.
	Version  int       `json:"version"`
	Taken    time.Time `json:"taken"`
	Revision string    `json:"revision,omitempty"`
	// Until is when the table was found to have changed, or zero for the latest sample.
	Until   time.Time `json:"until,omitzero"`
	Salt    salt      `json:"salt"`
	Rows    int       `json:"rows"`
	Whole   bool      `json:"whole,omitempty"`
	Key     []string  `json:"key,omitempty"`
	Columns []Column  `json:"columns"`
}

// Column is one column of a Sample.
type Column struct {
	Name       string       `json:"name"`
	Type       catalog.Type `json:"type"`
	Native     string       `json:"native,omitempty"`
	Convention string       `json:"convention,omitempty"`
	// Cells has a hash for each row.
	Cells []byte `json:"cells"`
	// Watched says that an earlier sample had the same rows, so that Moved can be trusted.
	Watched bool `json:"watched,omitempty"`
	// Moved is when many of its values were last seen to change with no change of the table.
	Moved time.Time `json:"moved,omitzero"`
}

const cellSize = 4

func (c *Column) cell(row int) cell { return cell(binary.BigEndian.Uint32(c.Cells[row*cellSize:])) }

// Column finds a column by its name in the source. It is nil in a nil sample.
func (s *Sample) Column(name string) *Column {
	if s == nil {
		return nil
	}
	i := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	return &s.Columns[i]
}

// Day is how long a retyped column is watched, a column counts as moving, and a sample counts as fresh.
// It is a little over 24 hours, so that a nightly job falls within it.
const Day = 25 * time.Hour

// Empty reports whether the table had no rows a short while before a moment.
func (s *Sample) Empty(now time.Time) bool {
	return s != nil && s.Rows == 0 && now.Sub(s.Taken) < Day
}

// take hashes rows. last, which may be nil, is the sample before.
func take(rows *Rows, version int, last *Sample) *Sample {
	s := &Sample{
		Version:  version,
		Taken:    rows.At.UTC(),
		Revision: rows.Table.Revision,
		Salt:     salt(rand.Uint32()),
		Rows:     rows.Kept,
		Whole:    rows.Whole && rows.Kept == len(rows.Values),
		Key:      rows.Table.Key,
	}
	if last != nil {
		s.Salt = last.Salt
	}
	for i, def := range rows.Table.Columns {
		column := Column{Name: def.Name, Type: def.Type, Native: def.Native, Convention: rows.Table.Conventions[def.Name], Cells: []byte{}}
		for _, row := range rows.Values[:rows.Kept] {
			hashed := s.Salt.hash(read(def.Type, row[i]))
			column.Cells = binary.BigEndian.AppendUint32(column.Cells, uint32(hashed))
		}
		s.Columns = append(s.Columns, column)
	}
	return s
}

// sameDefinition reports whether two samples are of a table that has not been altered between them.
func sameDefinition(a, b *Sample) bool {
	return a.Revision == b.Revision && slices.EqualFunc(a.Columns, b.Columns, func(x, y Column) bool {
		return x.Name == y.Name && x.Type == y.Type && x.Native == y.Native
	})
}
