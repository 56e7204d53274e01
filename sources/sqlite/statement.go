package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

type statement struct {
	connector *Connector
	sql       *sqlgen.Statement
	readers   []reader
	// state is that of the file which the statement was compiled for.
	state string
	// fingerprint is that of the capture behind it.
	fingerprint string
}

// scratch is the memory that a session reuses from row to row.
type scratch struct {
	values []scalar.Value
	text   []byte
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	sql, err := sqlgen.Generate(dialect{utf16: c.utf16.Load()}, tree, columns)
	if err != nil {
		return nil, err
	}
	s := &statement{connector: c, sql: sql, state: stateOf(fingerprint), fingerprint: fingerprint, readers: make([]reader, len(columns))}
	for i, column := range sql.Columns {
		s.readers[i] = readerFor(column)
	}
	return s, nil
}

func (s *statement) Text() string { return s.sql.Text }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	params := paramsOf(s.sql, args)
	return s.connector.read(ctx, func(session *session) error {
		if !s.connector.loaded && session.state != s.state {
			return errChanged
		}
		memory := &session.scratch
		memory.values = slices.Grow(memory.values[:0], len(s.readers))[:len(s.readers)]
		return session.each(s.sql.Text, params, func(r row) error { return s.deliver(r, memory, sink) })
	})
}

var errChanged = sources.Drift.Errorf("the SQLite file or its schema has changed")

func paramsOf(sql *sqlgen.Statement, args []query.Arg) []driver.Value {
	params := make([]driver.Value, len(sql.Bindings))
	for i, binding := range sql.Bindings {
		if binding.IsSet {
			params[i] = encodeSets(binding, args)
		} else {
			params[i] = Store(binding.Parts[0].Type(), binding.Arg(0, args).Value)
		}
	}
	return params
}

func (s *statement) deliver(r row, memory *scratch, sink sources.Sink) error {
	memory.text = memory.text[:0]
	for i, reader := range s.readers {
		var outcome verdict
		memory.values[i], outcome = reader.read(r.cell(i), &memory.text)
		switch {
		case outcome == fits:
		case outcome == mistyped, s.connector.loaded:
			sink.Unreadable(i)
		default:
			// All the reads that outgrow one capture count once, and so cause one more.
			if count := s.connector.outgrown.Load(); fingerprintOf(s.state, count) == s.fingerprint {
				s.connector.outgrown.CompareAndSwap(count, count+1)
			}
			return sources.Drift.Errorf("%s holds a value that is no %s", s.sql.Columns[i].SQL, reader.kind)
		}
	}
	return sink.Row(memory.values)
}

// encodeSets writes a JSON array of the members, each an array itself where there are several sets.
func encodeSets(binding sqlgen.Binding, args []query.Arg) string {
	tuples := len(binding.Parts) > 1
	text := []byte{'['}
	for member := range binding.Arg(0, args).Set {
		if member > 0 {
			text = append(text, ',')
		}
		if tuples {
			text = append(text, '[')
		}
		for part, set := range binding.Parts {
			if part > 0 {
				text = append(text, ',')
			}
			text = appendMember(text, set.Type(), binding.Arg(part, args).Set[member])
		}
		if tuples {
			text = append(text, ']')
		}
	}
	return string(append(text, ']'))
}

// appendMember keeps bytes that are not UTF-8, as SQLite does and a JSON encoder would not.
func appendMember(dst []byte, t catalog.Type, v scalar.Value) []byte {
	switch {
	case t.Integer():
		return append(dst, v...)
	case t.Is(catalog.Boolean):
		return fmt.Append(dst, Store(t, v))
	}
	dst = append(dst, '"')
	for _, c := range v {
		if c < ' ' || c == '"' || c == '\\' {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
