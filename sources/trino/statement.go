package trino

import (
	"context"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

type statement struct {
	client   *client
	template sqlgen.Template
	columns  []sqlgen.Term
	// shown has the columns of the result whose types are those of stored columns, by their indexes.
	shown map[int]sqlgen.Term
	width int
}

// Compile implements sources.Connector. A result's types tell of drift, so the fingerprint goes unused.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, _ string) (sources.Statement, error) {
	if !canPlan(tree) {
		return nil, sources.ErrDeclined
	}
	d := dialect{c.scope}
	sql, err := sqlgen.Generate(d, tree, columns)
	if err != nil {
		return nil, err
	}
	s := &statement{
		client: c.client, template: sqlgen.NewTemplate(sql), columns: sql.Columns,
		shown: map[int]sqlgen.Term{}, width: len(sql.Columns) + len(sql.Witnesses),
	}
	for i, term := range sql.Columns {
		if term.Stored != nil && d.Form(term, sqlgen.Output) == term.SQL {
			s.shown[i] = term
		}
	}
	for i, term := range sql.Witnesses {
		s.shown[len(sql.Columns)+i] = term
	}
	return s, nil
}

func (s *statement) Text() string { return s.template.String() }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	text, err := s.template.Append(nil, args, spell)
	if err != nil {
		return err
	}
	values := make([]scalar.Value, len(s.columns))
	return s.client.query(ctx, string(text), func(p *page) error {
		if err := s.checkTypes(p.Columns); err != nil {
			return err
		}
		for _, row := range p.Data {
			if len(row) < s.width {
				return sources.Unavailable.Errorf("the server sent a row of %d columns, not %d", len(row), s.width)
			}
			for i, column := range s.columns {
				var fits bool
				values[i], fits = readCell(column, &p.Columns[i].TypeSignature, row[i])
				switch {
				case !fits:
					sink.Unreadable(i)
				case values[i] == nil && column.NotNull && column.Stored != nil:
					return sources.Drift.Errorf("%s holds a null, and was captured as NOT NULL", column.Stored.Name)
				}
			}
			if err := sink.Row(values); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *statement) checkTypes(columns []resultColumn) error {
	if len(columns) < s.width {
		return sources.Unavailable.Errorf("the server sent %d columns, not %d", len(columns), s.width)
	}
	for i, term := range s.shown {
		if !showsType(columns[i].Type, term.Stored) {
			return sources.Drift.Errorf("%s is no longer a %s", term.Stored.Name, term.Stored.Native)
		}
	}
	return nil
}

// showsType reports whether a column of a result is of the type that was captured.
func showsType(reported string, captured *catalog.ColumnDef) bool {
	t, reading := mapType(reported)
	// To a client that has not asked for it, the server sends a number as its text.
	if strings.ReplaceAll(reported, "varchar", "number") == captured.Native {
		return true
	}
	return t == captured.Type && reading == captured.Reading
}
