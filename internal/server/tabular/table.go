// Package tabular shows the rows of a response as CSV or as aligned text.
package tabular

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"qis/internal/gateway"
)

// Table is the rows of a response's one root field.
type Table struct {
	columns []gateway.Column
	rows    [][]cell
}

// cell is a value as JSON. It is empty where a row lacks the column.
type cell = json.RawMessage

// Of reads a response's data. An object is one row, and what is nested in a row stays JSON.
// The table does not refer to the response, which may be released.
func Of(response *gateway.Response) (*Table, error) {
	var root map[string]json.RawMessage
	if err := json.Unmarshal(response.Data, &root); err != nil {
		return nil, fmt.Errorf("the response has no rows: %w", err)
	}
	if len(root) != 1 {
		return nil, fmt.Errorf("a table shows one root field, and this query has %d", len(root))
	}
	table := &Table{columns: slices.Clone(response.Columns)}
	for name, value := range root {
		rows := []json.RawMessage{value}
		if value[0] == '[' || isNull(value) {
			rows = nil
			if err := json.Unmarshal(value, &rows); err != nil {
				return nil, err
			}
		}
		for _, row := range rows {
			if err := table.add(name, row); err != nil {
				return nil, err
			}
		}
	}
	return table, nil
}

func (t *Table) add(field string, value json.RawMessage) error {
	row := make([]cell, 0, len(t.columns))
	set := func(name string, content cell) {
		at := t.column(name, len(row))
		for len(row) <= at {
			row = append(row, nil)
		}
		row[at] = content
	}
	if value[0] != '{' {
		set(field, value)
	} else if err := eachMember(value, set); err != nil {
		return err
	}
	t.rows = append(t.rows, row)
	return nil
}

// column is the position of a column, which is added if it is new.
func (t *Table) column(name string, likely int) int {
	if likely < len(t.columns) && t.columns[likely].Name == name {
		return likely
	}
	if at := slices.IndexFunc(t.columns, func(c gateway.Column) bool { return c.Name == name }); at >= 0 {
		return at
	}
	t.columns = append(t.columns, gateway.Column{Name: name})
	return len(t.columns) - 1
}

// eachMember visits an object's members in their order, which a map would lose.
func eachMember(object json.RawMessage, visit func(string, cell)) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		var content cell
		key, err := decoder.Token()
		if err = errors.Join(err, decoder.Decode(&content)); err != nil {
			return err
		}
		name, _ := key.(string)
		visit(name, content)
	}
	return nil
}

func isNull(content cell) bool { return len(content) == 0 || string(content) == "null" }

// textAt is a cell of a row as text. It is false for null.
func textAt(row []cell, column int) (string, bool) {
	if column >= len(row) || isNull(row[column]) {
		return "", false
	}
	var text string
	if content := row[column]; content[0] != '"' || json.Unmarshal(content, &text) != nil {
		return string(content), true
	}
	return text, true
}
