package paging

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"qis/sources/rest/client"
	"qis/sources/rest/shape"
)

// ErrNoRows is within the error for an answer that has no list where the rows should be.
var ErrNoRows = errors.New("the answer has no list")

// Rows says where in an answer the rows are.
type Rows struct {
	// Place is a dotted path, which is empty where the answer is the list.
	Place string
	// Optional lets an empty list be left out.
	Optional bool
}

// page is one answer, taken apart.
type page struct {
	*client.Answer
	rows    [][]byte
	hasRows bool
	// facts are the members outside the rows.
	facts []fact
}

type fact struct {
	place string
	value []byte
}

// maxFactDepth is how deep in an answer its signs are looked for.
const maxFactDepth = 4

var byteOrderMark = []byte("\xef\xbb\xbf")

// JSON is the body of an answer, if that is one valid value.
func JSON(answer *client.Answer) ([]byte, error) {
	body := bytes.TrimSpace(bytes.TrimPrefix(answer.Body, byteOrderMark))
	if !jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil, notJSON(answer)
	}
	return body, nil
}

func notJSON(answer *client.Answer) error {
	return fmt.Errorf("its answer, of type %.60q, is not valid JSON", answer.Header.Get("Content-Type"))
}

// splitter checks a body and finds its rows, in one pass.
type splitter struct {
	jsontext.Decoder
	body  []byte
	place string
	page  *page
}

func (s *splitter) split(answer *client.Answer, place string, expected int) (*page, error) {
	p := &page{Answer: answer, rows: make([][]byte, 0, expected)}
	if answer.Status == http.StatusNoContent {
		p.hasRows = true
		return p, nil
	}
	s.body = bytes.TrimPrefix(answer.Body, byteOrderMark)
	s.place = place
	s.page = p
	s.Reset(bytes.NewBuffer(s.body), jsontext.AllowDuplicateNames(true))
	if s.value("", 0) != nil {
		return nil, notJSON(answer)
	}
	if _, err := s.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, notJSON(answer)
	}
	return p, nil
}

// whole reads the next value, and gives it as a part of the body.
func (s *splitter) whole() ([]byte, error) {
	value, err := s.ReadValue()
	end := int(s.InputOffset())
	return s.body[end-len(value) : end], err
}

func (s *splitter) value(place string, depth int) error {
	kind := s.PeekKind()
	switch {
	case kind == '[' && place == s.place:
		return s.rows()
	case kind == '{' && (depth < maxFactDepth || strings.HasPrefix(s.place, place+".")):
		return s.object(place, depth)
	}
	value, err := s.whole()
	s.page.facts = append(s.page.facts, fact{place, value})
	if kind == 'n' && place == s.place {
		s.page.hasRows = true // some languages write an empty list so
	}
	return err
}

func (s *splitter) rows() error {
	s.page.hasRows = true
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	for s.PeekKind() != ']' {
		row, err := s.whole()
		if err != nil {
			return err
		}
		s.page.rows = append(s.page.rows, row)
	}
	_, err := s.ReadToken()
	return err
}

func (s *splitter) object(place string, depth int) error {
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	if depth > 0 {
		place += "."
	}
	for s.PeekKind() != '}' {
		name, err := s.ReadToken()
		if err != nil {
			return err
		}
		if err := s.value(place+name.String(), depth+1); err != nil {
			return err
		}
	}
	_, err := s.ReadToken()
	return err
}

// at is the text at a place, which is empty for a null. It is false where the answer has no such place.
func (p *page) at(place string) (string, bool) {
	if name, isHeader := strings.CutPrefix(place, HeaderPrefix); isHeader {
		return p.Header.Get(name), len(p.Header.Values(name)) > 0
	}
	for _, f := range p.facts {
		if f.place == place {
			return textOf(f.value), true
		}
	}
	return "", false
}

func textOf(value []byte) string {
	switch value[0] {
	case 'n':
		return ""
	case '"':
		return string(shape.Unquote(value))
	}
	return string(value)
}
