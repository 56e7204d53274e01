package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/execute"
	"qis/internal/engine/lower"
	"qis/internal/limits"
	"qis/query"
)

// Response is the answer to a request.
type Response struct {
	// Data is JSON, or nil if the request was refused before it ran.
	Data    []byte
	Errors  gqlerror.List
	Notices []query.Notice
	Steps   []Step
	// Columns are those of the rows of RunOperation and RunSQL.
	Columns []Column
	Outcome Outcome

	// buffer holds dataPrefix and Data, so that the rest of the response can follow with no copy.
	buffer *[]byte
	// memory, which may be nil, is what the buffer counts for.
	memory *limits.Loan
}

// Step is one thing that was done for a request.
type Step = execute.Step

// Column is a column of a stored query's rows.
type Column struct {
	Name string
	Type catalog.Type
}

// Outcome is what a transport needs to know of a response.
type Outcome uint8

// The outcomes.
const (
	Answered        Outcome = iota // perhaps with errors in some fields
	Invalid                        // the request is at fault
	NotFound                       // there is no such operation
	MutationRefused                // a mutation in a read-only request
	SourceFailed                   // the source side left no data
	Overloaded                     // the process had too little memory for any of it
)

const dataPrefix = `{"data":`

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 4096)) }}

func newResponse() *Response {
	r := &Response{buffer: buffers.Get().(*[]byte)}
	*r.buffer = append((*r.buffer)[:0], dataPrefix...)
	return r
}

// fill takes the buffer back from whoever has appended the data to it.
func (r *Response) fill(buffer []byte) {
	*r.buffer = buffer
	r.Data = buffer[len(dataPrefix):]
}

// reserve counts a large copy of some cached rows in the process's memory. It counts twice, since the whole response copies it again.
func (r *Response) reserve(ctx context.Context, bytes int) error {
	const uncounted = 128 << 10
	if bytes <= uncounted {
		return nil
	}
	var account limits.Account
	if err := account.Take(ctx, 2*bytes); err != nil {
		return err
	}
	r.memory = account.Detach(2 * bytes)
	return nil
}

func refusal(outcome Outcome, errs ...*gqlerror.Error) *Response {
	return &Response{Outcome: outcome, Errors: errs}
}

// Release gives the response's memory back. Data and the result of JSON must not be used after it.
func (r *Response) Release() {
	const maxPooled = 4 << 20
	if r.buffer != nil && cap(*r.buffer) <= maxPooled {
		buffers.Put(r.buffer)
	}
	r.memory.Close()
	r.buffer, r.Data = nil, nil
}

// HasData reports whether any root field is not null.
func (r *Response) HasData() bool {
	// With nothing but nulls, each value follows a name, and a name is all that has quotes.
	for rest := r.Data; ; {
		_, value, found := bytes.Cut(rest, []byte(`":`))
		if !found || !bytes.HasPrefix(value, []byte("null")) {
			return found
		}
		rest = value
	}
}

type explainedStep struct {
	Source string  `json:"source,omitempty"`
	Text   string  `json:"text"`
	Rows   int     `json:"rows"`
	Millis float64 `json:"ms"`
	Depth  int     `json:"depth"`
}

// JSON is the whole GraphQL response.
func (r *Response) JSON() []byte {
	if r.buffer != nil && len(r.Errors)+len(r.Notices)+len(r.Steps) == 0 {
		return append(*r.buffer, '}')
	}
	var rest struct {
		Errors     gqlerror.List `json:"errors,omitempty"`
		Extensions struct {
			Notices []query.Notice  `json:"notices,omitempty"`
			Explain []explainedStep `json:"explain,omitempty"`
		} `json:"extensions,omitzero"`
	}
	rest.Errors = r.Errors
	rest.Extensions.Notices = append(rest.Extensions.Notices, r.Notices...)
	for _, step := range r.Steps {
		const microsInMilli = 1000
		millis := float64(step.Duration.Microseconds()) / microsInMilli
		rest.Extensions.Explain = append(rest.Extensions.Explain, explainedStep{step.Source, step.Text, step.Rows, millis, step.Depth})
	}
	encoded, _ := json.Marshal(rest) // it holds only strings and numbers
	if r.buffer == nil {
		return encoded
	}
	return append(append(*r.buffer, ','), encoded[1:]...)
}

// denyPartial turns each notice of something that the answer lacks into an error.
func (r *Response) denyPartial() { r.failNotices(nil) }

// failNotices is denyPartial for errors at a path.
func (r *Response) failNotices(path ast.Path) {
	var kept []query.Notice
	for _, notice := range r.Notices {
		if notice.Lacks() {
			r.Errors = append(r.Errors, present(&query.Error{Code: notice.Code, Element: notice.Element, Message: notice.Message}, path))
		} else {
			kept = append(kept, notice)
		}
	}
	r.Notices = kept
}

// Err is the first of the response's errors, or nil.
func (r *Response) Err() error {
	if len(r.Errors) == 0 {
		return nil
	}
	return lower.Coded(r.Errors[0])
}

// refusalOf words an error, unless lowering already has.
func refusalOf(outcome Outcome, err error) *Response {
	if worded, ok := errors.AsType[*gqlerror.Error](err); ok {
		return refusal(outcome, worded)
	}
	return refusal(outcome, present(err, nil))
}

func failure(outcome Outcome, code query.Code, format string, args ...any) *Response {
	return refusalOf(outcome, query.Errorf(code, format, args...))
}

// Refused is the response to a request that never reaches the gateway.
func Refused(err *query.Error) *Response { return refusalOf(Invalid, err) }
