package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"

	"qis/sources/files/infer"
	"qis/sources/rest/client"
	"qis/sources/rest/endpoint"
	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

// list is an endpoint with what its answers have shown. It is immutable once it is in a capture.
type list struct {
	*endpoint.Endpoint
	origin string
	// row and rows stand in for the endpoint's Shape and Rows. They are nil until something shows them.
	row  *shape.Shape
	rows *paging.Rows
	// trouble is why the last look at the list has failed.
	trouble error
	// root is the table of its rows. It is nil if they cannot be served.
	root *table
}

func newList(e *endpoint.Endpoint, others []*list) *list {
	origin := infer.Numbered(e.Origin(), func(origin string) bool {
		return slices.ContainsFunc(others, func(other *list) bool { return other.origin == origin })
	})
	return &list{Endpoint: e, origin: origin, row: e.Shape, rows: e.Rows}
}

// isLearned reports whether the list's columns come from its answers, in whole or in part.
func (l *list) isLearned() bool { return l.Shape == nil || l.row != l.Shape }

// isUnsettled is true of a list that no read would show to have changed, and that must therefore be looked at again.
func (l *list) isUnsettled() bool {
	return l.Refusal == nil && (l.trouble != nil || l.Shape == nil && (l.row == nil || len(l.row.Members) == 0))
}

// note is what the catalog keeps of a list, so that it outlives the process and reaches other replicas.
type note struct {
	// Declared is a digest of what the document said. Once that changes, the document is right again.
	Declared string       `json:"declared"`
	Row      *shape.Shape `json:"row"`
	Rows     string       `json:"rows,omitempty"`
}

func (l *list) note() string {
	if !l.isLearned() || l.row == nil {
		return ""
	}
	text, _ := json.Marshal(note{digestOf(l.Shape), l.row, l.rows.Place}) // it is plain data
	return string(text)
}

func (l *list) recall(text string) {
	var n note
	if json.Unmarshal([]byte(text), &n) != nil || n.Declared != digestOf(l.Shape) {
		return
	}
	l.row = n.Row
	if l.Rows == nil {
		l.rows = &paging.Rows{Place: n.Rows}
	}
}

// learn takes up what reads have shown, and what the first page shows now.
func (c *Connector) learn(ctx context.Context, l *list, d doubt) {
	var sample [][]byte
	sample, l.trouble = c.sample(ctx, l)
	if l.trouble != nil && (l.row == nil || d.news == nil && d.misfits == nil) {
		return
	}
	row := l.row
	if row == nil {
		row = &shape.Shape{Form: shape.Object}
	}
	// News may be from before a change, and so must not vouch for a member that has gone since.
	row = row.Learn(d.news).Learn(slices.Concat(d.misfits, sample))
	if l.row == nil || digestOf(row) != digestOf(l.row) {
		l.row = row
	}
}

var errNotObjects = errors.New("its rows are not objects")

// sample reads the first page, or the first few of a list that is new. It is empty where the list needs arguments that qis lacks.
func (c *Connector) sample(ctx context.Context, l *list) ([][]byte, error) {
	const firstPages, firstRows = 5, 1000
	arguments := endpoint.Arguments{}
	for _, input := range l.Inputs {
		if l.Example[input.Name] == "" {
			return nil, nil
		}
		arguments[input.Name] = []string{l.Example[input.Name]}
	}
	if l.Unlisted {
		return nil, nil
	}
	address, err := c.addressOf(l, arguments, nil)
	if err != nil {
		return nil, err
	}
	var rows [][]byte
	pages := 0
	for page, err := range l.Paging.Walk(ctx, c.serviceOf(l, c.findingRows(l)), address) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, page...)
		pages++
		if l.row != nil || pages == firstPages || len(rows) >= firstRows {
			break
		}
	}
	if !areObjects(rows) {
		return nil, errNotObjects
	}
	return rows, nil
}

// serviceOf is what a walk over a list needs. Without a way to ask again, it does not look for rows that move.
func (c *Connector) serviceOf(l *list, fetch paging.Fetch) paging.Service {
	fromZero, _ := c.fromZero.LoadOrStore(l.origin, new(atomic.Bool))
	return paging.Service{Fetch: fetch, Rows: func() paging.Rows { return *l.rows }, FromZero: fromZero.(*atomic.Bool)}
}

// findingRows fetches pages, and looks in the first for the rows of a list whose place is not declared.
// A place that was found before stays, since another list in the answer may be of other things.
func (c *Connector) findingRows(l *list) paging.Fetch {
	return func(ctx context.Context, address *url.URL) (*client.Answer, error) {
		answer, err := c.client.Get(ctx, address)
		if err != nil || l.rows != nil {
			return answer, err
		}
		body, err := paging.JSON(answer)
		if err != nil {
			return nil, err
		}
		path, err := l.FindRows(new(shape.Shape).Learn([][]byte{body}))
		if err == nil {
			l.rows = &paging.Rows{Place: path.String()}
		}
		return answer, err
	}
}

func areObjects(rows [][]byte) bool {
	return !slices.ContainsFunc(rows, func(row []byte) bool { return row[0] != '{' })
}

// addressOf is that of a list's first page, with some filters.
func (c *Connector) addressOf(l *list, arguments endpoint.Arguments, filters url.Values) (*url.URL, error) {
	parameters, err := l.Query(arguments)
	if err != nil {
		return nil, err
	}
	path, err := arguments.Fill(l.Path)
	if err != nil {
		return nil, err
	}
	for name, values := range filters {
		parameters[name] = values
	}
	return c.client.Address(path, parameters)
}

// explain says which endpoint an error is of.
func (l *list) explain(err error) error { return fmt.Errorf("GET %s: %w", l.Path, err) }
