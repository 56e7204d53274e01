package gateway

import (
	"context"

	"qis/internal/engine/access"
	"qis/internal/engine/execute"
	"qis/internal/engine/schema"
	"qis/internal/gateway/generation"
	"qis/internal/limits"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Builder makes a statement for the caller's view. It is called again if a source changes during the request.
type Builder func(*generation.View) (Statement, error)

// Stream gives sink the rows of a statement as they come. The response has no data.
func (g *Gateway) Stream(ctx context.Context, build Builder, sink sources.Sink) *Response {
	return g.serve(ctx, Options{}, func(ctx context.Context, view *generation.View) attempt {
		statement, err := build(view)
		if err != nil {
			return attempt{Response: refusalOf(Answered, err)}
		}
		return statement.stream(ctx, sink)
	})
}

func (s Statement) stream(ctx context.Context, sink sources.Sink) attempt {
	args, denied := s.Plan.authorized.Args(s.Args, access.CallerOf(ctx))
	if denied != nil {
		return attempt{Response: refusalOf(Answered, denied)}
	}
	return s.Plan.attemptOf(&Response{}, s.Plan.program.Stream(ctx, args, sink))
}

// Rows is a statement's result as typed values, for a service to work on.
type Rows struct {
	Columns []schema.StoredColumn
	Values  [][]scalar.Value
	Notices []query.Notice

	fields []query.Field
}

// Select runs a statement and keeps its rows. Even with an error it gives the notices, and with DenyPartial the rows that they are about.
func (g *Gateway) Select(ctx context.Context, options Options, build Builder) (*Rows, error) {
	rows := &Rows{}
	response := g.serve(ctx, options, func(ctx context.Context, view *generation.View) attempt {
		statement, err := build(view)
		if err != nil {
			*rows = Rows{}
			return attempt{Response: refusalOf(Answered, err)}
		}
		*rows = Rows{Columns: statement.Columns, fields: statement.Plan.Root.Fields[0].Nest.Object.Fields}
		sink := &collector{Rows: rows, ctx: ctx, limit: view.Limits().Result}
		defer sink.account.Close()
		a := statement.stream(ctx, sink)
		a.Notices = query.AppendNew(a.Notices, rows.Notices...)
		a.deprecated = nil // a service is no client
		if a.Errors != nil {
			rows.Values = nil
		}
		return a
	})
	rows.Notices = response.Notices
	return rows, response.Err()
}

// collector is the sink that fills Rows.
type collector struct {
	*Rows
	ctx          context.Context
	bytes, limit int
	// account counts the rows in the process's memory, but for the last uncharged bytes.
	account   limits.Account
	uncharged int
}

func (c *collector) Row(values []scalar.Value) error {
	const cellOverhead, chargeStep = 40, 128 << 10
	row := make([]scalar.Value, len(values))
	for i, value := range values {
		c.bytes += len(value) + len(c.fields[i].Name)
		c.uncharged += len(value) + cellOverhead
		if value == nil {
			continue
		}
		// Objects could not declare this, since by then the notices have been fitted to the role.
		if _, showable := scalar.EncoderFor(c.fields[i].Value.Type())(nil, value); !showable {
			c.Unreadable(i)
		}
		row[i] = value.Clone()
	}
	if c.bytes > c.limit {
		return limits.Exceeded("result", "the result is larger than %s", limits.Size(c.limit))
	}
	c.Values = append(c.Values, row)
	if c.uncharged < chargeStep {
		return nil
	}
	defer func() { c.uncharged = 0 }()
	return c.account.Take(c.ctx, c.uncharged)
}

func (c *collector) Unreadable(column int) {
	field := c.fields[column]
	c.Notices = query.AppendNew(c.Notices, []query.Notice{execute.Unconvertible(field.Element, field.Value.Type())}...)
}

// Objects writes each row as a JSON object.
func (r *Rows) Objects() (objects [][]byte) {
	for _, row := range r.Values {
		object := []byte{'{'}
		for i, field := range r.fields {
			if i > 0 {
				object = append(object, ',')
			}
			object = append(object, `"`+field.Name+`":`...)
			if row[i] == nil {
				object = append(object, "null"...)
			} else {
				object, _ = scalar.EncoderFor(field.Value.Type())(object, row[i])
			}
		}
		objects = append(objects, append(object, '}'))
	}
	return objects
}
