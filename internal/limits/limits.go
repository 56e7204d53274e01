// Package limits says how much a caller may ask for. Each stage of the pipeline enforces the limits that it can see.
package limits

import (
	"context"
	"fmt"
	"time"

	"qis/query"
)

// Limits are those of one role. They are immutable.
type Limits struct {
	// Body bounds a request's body, or a message on a socket, in bytes.
	Body int
	// These bound a GraphQL document, with its fragments expanded.
	Tokens, Depth, Aliases, Repeats, Selections int
	// Values bounds the JSON values in a request's variables.
	Values int
	// SQL bounds a text, in bytes.
	SQL int
	// Rows bounds the items of all the lists in a result, and Result its bytes.
	Rows, Result int
	// Memory bounds the bytes of the rows that one run holds, to join, sort or nest them.
	Memory int
	// Timeout, unless it is 0, stands in for the gateway's.
	Timeout time.Duration
	// Rate and Subscriptions count for each caller, and not for each request.
	Rate          Rate
	Subscriptions int
}

// Default holds where nothing is configured. All of it is far above real use.
var Default = Limits{
	Body: 8 << 20, Tokens: 200_000, Depth: 12, Aliases: 1000, Repeats: 200, Selections: 20_000, Values: 500_000, SQL: 256 << 10,
	Rows: 5_000_000, Result: 256 << 20, Memory: 1 << 30, Subscriptions: 10_000,
}

// Most is the highest that each limit can be set. A table of held rows has offsets of 31 bits.
var Most = Limits{
	Body: 1 << 30, Tokens: 10_000_000, Depth: 100, Aliases: 100_000, Repeats: 1000, Selections: 200_000, Values: 50_000_000, SQL: 1 << 20,
	Rows: 1_000_000_000, Result: 1900 << 20, Memory: 1900 << 20, Subscriptions: 1_000_000,
}

// Settings is the limits key of qis.yaml. Nil gives every role the Default.
type Settings struct {
	All   Limits
	Roles map[string]*Limits
	// TotalMemory, unless it is 0, sizes the process's Memory.
	TotalMemory int64
}

// Of gives the limits of a role.
func (s *Settings) Of(role string) *Limits {
	if s == nil {
		return &Default
	}
	if own := s.Roles[role]; own != nil {
		return own
	}
	return &s.All
}

// Total is TotalMemory, or 0.
func (s *Settings) Total() int64 {
	if s == nil {
		return 0
	}
	return s.TotalMemory
}

type key struct{}

// With is a context whose work is bound by some limits.
func With(ctx context.Context, limits *Limits) context.Context {
	if limits == From(ctx) {
		return ctx
	}
	return context.WithValue(ctx, key{}, limits)
}

// From gives the limits that With put in ctx, or else the Default.
func From(ctx context.Context) *Limits {
	if limits, ok := ctx.Value(key{}).(*Limits); ok {
		return limits
	}
	return &Default
}

// Exceeded is the error for passing a limit, which it names as qis.yaml does.
func Exceeded(name, format string, args ...any) *query.Error {
	return query.Errorf(query.LimitExceeded, "%s (limits.%s)", fmt.Sprintf(format, args...), name)
}

// Size spells a number of bytes as qis.yaml does.
func Size(bytes int) string {
	for _, unit := range []struct {
		name  string
		bytes int
	}{{"GB", 1e9}, {"GiB", 1 << 30}, {"MB", 1e6}, {"MiB", 1 << 20}, {"kB", 1e3}, {"KiB", 1 << 10}} {
		if bytes%unit.bytes == 0 {
			return fmt.Sprintf("%d %s", bytes/unit.bytes, unit.name)
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// CheckSQL refuses a text that is too long.
func (l *Limits) CheckSQL(text string) *query.Error {
	if len(text) > l.SQL {
		return Exceeded("sql", "the SQL is longer than %s", Size(l.SQL))
	}
	return nil
}

// CheckVariables refuses variables that hold too many values.
func (l *Limits) CheckVariables(variables map[string]any) *query.Error {
	if len(variables) > 0 && countValues(variables)-1 > l.Values {
		return Exceeded("values", "the variables hold more than %d values", l.Values)
	}
	return nil
}

func countValues(value any) int {
	count := 1
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			count += countValues(item)
		}
	case map[string]any:
		for _, member := range value {
			count += countValues(member)
		}
	}
	return count
}
