// Package sheet holds the result of a query as flat tables in memory, compares two of them, and runs SQL over them.
package sheet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"qis/catalog"
)

// Layout says how a root field's JSON makes a table. Its tags, like all in this package, are a stored format.
type Layout struct {
	Name string `json:"name"`
	// Path leads from the data to the list of rows, or to the one row.
	Path    []string `json:"path,omitempty"`
	Columns []Column `json:"columns"`
	// Key names the columns that tell rows apart, if any are known to.
	Key []string `json:"key,omitempty"`
	// Single is set where there is one row at most, and Ordered where the order of the rows was asked for.
	Single  bool `json:"single,omitempty"`
	Ordered bool `json:"ordered,omitempty"`
	// Count names the column that says how many rows of the source each row stands for.
	Count string `json:"count,omitempty"`
}

// Column is a value at a path within each row.
type Column struct {
	Name string       `json:"name"`
	Type catalog.Type `json:"type"`
	Path []string     `json:"path,omitempty"`
	// Lost is set where nulls stand in for values that the source no longer gives.
	Lost bool `json:"lost,omitempty"`
}

// Row has the JSON of each column.
type Row []json.RawMessage

// Sheet is a table with its rows.
type Sheet struct {
	Layout
	Rows []Row `json:"rows"`
}

var null = json.RawMessage("null")

func isNull(cell json.RawMessage) bool { return len(cell) == 0 || bytes.Equal(cell, null) }

// Index is the place of a column, or -1.
func (l Layout) Index(column string) int {
	return slices.IndexFunc(l.Columns, func(c Column) bool { return c.Name == column })
}

// Read makes a sheet of each layout from the data of a response.
func Read(data json.RawMessage, layouts []Layout) ([]Sheet, error) {
	root := &node{text: data}
	sheets := make([]Sheet, len(layouts))
	for i, layout := range layouts {
		value := root.at(layout.Path)
		var items []json.RawMessage
		switch {
		case isNull(value):
		case layout.Single:
			items = append(items, value)
		default:
			if err := json.Unmarshal(value, &items); err != nil {
				return nil, fmt.Errorf("%s is not a list: %w", layout.Name, err)
			}
		}
		sheets[i] = Sheet{layout, make([]Row, len(items))}
		for r, item := range items {
			row, object := make(Row, len(layout.Columns)), &node{text: item}
			for c, column := range layout.Columns {
				row[c] = object.at(column.Path)
			}
			sheets[i].Rows[r] = row
		}
	}
	return sheets, nil
}

// node is JSON whose objects are taken apart once, and only as deep as is asked.
type node struct {
	text    json.RawMessage
	members map[string]*node
}

func (n *node) UnmarshalJSON(text []byte) error {
	n.text = bytes.Clone(text)
	return nil
}

// at is null where the path leads nowhere.
func (n *node) at(path []string) json.RawMessage {
	for _, name := range path {
		if n.members == nil && json.Unmarshal(n.text, &n.members) != nil {
			return null
		}
		n = n.members[name]
		if n == nil {
			return null
		}
	}
	return n.text
}

// Objects is the rows as a JSON list of objects.
func (s Sheet) Objects() json.RawMessage {
	names := make([][]byte, len(s.Columns))
	for i, column := range s.Columns {
		names[i], _ = json.Marshal(column.Name) // it is text
	}
	text := []byte{'['}
	for r, row := range s.Rows {
		text = append(separate(text, r), '{')
		for c, cell := range row {
			text = append(append(append(separate(text, c), names[c]...), ':'), cell...)
		}
		text = append(text, '}')
	}
	return append(text, ']')
}

func separate(text []byte, index int) []byte {
	if index > 0 {
		return append(text, ',')
	}
	return text
}

// Size is the number of rows, or of the rows that they count.
func (s Sheet) Size() (size int64) {
	column := s.Index(s.Count)
	if column < 0 {
		return int64(len(s.Rows))
	}
	for _, row := range s.Rows {
		var count json.Number
		_ = json.Unmarshal(row[column], &count) // a null counts nothing
		whole, _ := count.Int64()
		size += whole
	}
	return size
}
