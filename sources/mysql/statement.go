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
	// probes is the text that goes before the statement, and checks has a reader for each of its results.
	probes   string
	checks   []func(result) error
	template sqlgen.Template
	columns  []sqlgen.Term
}

// Compile implements sources.Connector. Probes tell of drift, so the fingerprint goes unused.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, _ string) (sources.Statement, error) {
	d, err := c.currentDialect()
	if err != nil {
		return nil, err
	}
	sql, err := sqlgen.Generate(d, tree, columns)
	if err != nil {
		return nil, err
	}
	s := &statement{connector: c, template: sqlgen.NewTemplate(sql), columns: sql.Columns}
	for _, p := range probesOf(tree) {
		s.probes, s.checks = s.probes+p.sql(d), append(s.checks, p.check)
	}
	return s, nil
}

func (s *statement) Text() string { return s.template.String() }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	text, err := s.template.Append([]byte(s.probes), args, spell)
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
	err = s.connector.use(ctx, func(session *session) error {
		return session.query(ctx, string(text), append(slices.Clip(s.checks), stream)...)
	})
	if sinkErr != nil {
		return sinkErr
	}
	return classify(ctx, err)
}
