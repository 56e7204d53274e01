package mysql

import (
	"context"
	"database/sql/driver"
	"slices"

	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
)

type statement struct {
	connector *Connector
	guard     *guard
	// begin starts its transaction, which is read-only if it runs code that qis cannot see inside.
	begin    string
	template sqlgen.Template
	columns  []sqlgen.Term
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	d, err := c.currentDialect()
	if err != nil {
		return nil, err
	}
	sql, err := sqlgen.Generate(d, tree, columns)
	if err != nil {
		return nil, err
	}
	guard := c.guardOf(d, fingerprint, query.Scans(tree))
	begin := "BEGIN;"
	if slices.ContainsFunc(query.Scans(tree), func(scan *query.Scan) bool { return scan.Def.IsRoutine() }) {
		begin = beginReadOnly
	}
	return &statement{connector: c, guard: guard, begin: begin, template: sqlgen.NewTemplate(sql), columns: sql.Columns}, nil
}

func (s *statement) Text() string { return s.template.String() }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	held, inSnapshot := ctx.Value(s.connector).(*snapshot)
	guard := s.guard.text
	if sources.IsImpatient(ctx) && !inSnapshot {
		guard = s.guard.impatient
	}
	text, err := s.template.Append([]byte(guard), args, spell)
	if err != nil {
		return err
	}
	var sinkErr error
	stream := func(r result) error {
		reader, unreadable := newRowReader(s.columns), sink.Unreadable
		return eachValues(r, func(row []driver.Value) error {
			values, err := reader.read(row, unreadable)
			if err != nil {
				return err
			}
			sinkErr = sink.Row(values)
			return sinkErr
		})
	}
	readers := append(slices.Clip(s.guard.checks), stream)
	if inSnapshot {
		err = held.query(ctx, string(text), readers)
	} else {
		err = s.connector.use(ctx, func(session *session) error {
			err := session.query(ctx, s.begin+string(text)+";COMMIT", readers...)
			if err != nil {
				session.rollBack(ctx)
			}
			return err
		})
	}
	if sinkErr != nil {
		return sinkErr
	}
	return classify(ctx, s.guard.explain(err))
}
