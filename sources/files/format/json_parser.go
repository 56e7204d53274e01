package format

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// jsonParser gives a sink an array as a run of nodes that bear its name.
type jsonParser struct {
	*jsontext.Decoder
	limits Limits
	sink   treeSink
	guard  *meter
	lines  *lineCounter
}

func newJSONParser(ctx context.Context, content io.Reader, s *Settings, sink treeSink) *jsonParser {
	guard := tokenGuard(ctx, content, new(int64(2*maxRecordBytes))) // the decoder reads ahead by as much as it holds
	lines := &lineCounter{from: transform.NewReader(guard, unicode.BOMOverride(s.Encoding.NewDecoder()))}
	return &jsonParser{jsontext.NewDecoder(lines), s.Limits, sink, guard, lines}
}

func (p *jsonParser) line() int { return p.lines.at(p.InputOffset()) }

func (p *jsonParser) next() (jsontext.Token, error) {
	token, err := p.ReadToken()
	p.guard.count = 0
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return token, p.limits.checkDepth(p.line(), p.StackDepth())
	case !malformed:
		return token, cmp.Or(fault.Find(err), err)
	}
	line := p.lines.at(syntax.ByteOffset)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return token, fault.At(line, "the file ends within a value: is it cut short?")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return token, fault.At(line, "an object has the member %q twice", syntax.JSONPointer.LastToken())
	case strings.Contains(syntax.Err.Error(), "UTF-8"):
		return token, fault.At(line, notUTF8)
	case strings.Contains(syntax.Err.Error(), "'N'"), strings.Contains(syntax.Err.Error(), "'I'"):
		return token, fault.At(line, "this is not valid JSON, which has no NaN, None or Infinity: write null (%v)", syntax.Err)
	}
	return token, fault.At(line, "this is not valid JSON: %v", syntax.Err)
}

func (p *jsonParser) file(lines bool) error {
	for count := 0; ; count++ {
		token, err := p.next()
		switch {
		case errors.Is(err, io.EOF) && count == 0:
			return fault.At(1, "the file is empty")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case lines && token.Kind() == '[' && p.PeekKind() == '{':
			err = p.items(itemTag) // a page of records
		case lines:
			err = p.value(itemTag, token)
		case count > 0:
			return errManyValues
		case token.Kind() == '{':
			err = p.members()
		case token.Kind() == '[':
			err = p.items(itemTag)
		default:
			return fault.At(p.line(), "the file holds a single value, and no records")
		}
		if err != nil {
			return err
		}
	}
}

// value reads the value that a token begins.
func (p *jsonParser) value(t tag, token jsontext.Token) (err error) {
	kind, line := token.Kind(), p.line()
	switch {
	case kind == '"':
		return leaf(p.sink, t, line, token.String(), infer.StringLiteral)
	case kind == '0':
		return leaf(p.sink, t, line, token.String(), infer.NumberLiteral)
	case kind == 't' || kind == 'f':
		return leaf(p.sink, t, line, token.String(), 0)
	case kind == 'n' && !t.listed:
		return p.sink.absent(t, line)
	case kind == '[' && !t.listed:
		t.listed = true
		return p.items(t)
	}
	switch err = p.sink.open(t, line); {
	case err != nil:
	case kind == '{':
		err = p.members()
	case kind == '[':
		err = p.items(itemTag)
	}
	if err != nil {
		return err
	}
	return p.sink.close()
}

func (p *jsonParser) members() error {
	for {
		token, err := p.next()
		if err != nil || token.Kind() == '}' {
			return err
		}
		member := named(token.String())
		if token, err = p.next(); err != nil {
			return err
		}
		if err := p.value(member, token); err != nil {
			return err
		}
	}
}

func (p *jsonParser) items(t tag) error {
	for count := 0; ; count++ {
		token, err := p.next()
		switch {
		case err != nil:
			return err
		case token.Kind() == ']' && count == 0:
			return p.sink.absent(t, p.line())
		case token.Kind() == ']':
			return nil
		}
		if err := p.value(t, token); err != nil {
			return err
		}
	}
}

// lineCounter finds the lines of offsets, which must not go back.
type lineCounter struct {
	from   io.Reader
	size   int64
	passed int
	// ahead holds the offsets of the line ends that have been read but not passed.
	ahead []int64
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	for line := range bytes.Lines(p[:n]) {
		c.size += int64(len(line))
		if line[len(line)-1] == '\n' {
			c.ahead = append(c.ahead, c.size-1)
		}
	}
	return n, err
}

func (c *lineCounter) at(offset int64) int {
	for len(c.ahead) > 0 && c.ahead[0] < offset {
		c.ahead, c.passed = c.ahead[1:], c.passed+1
	}
	return c.passed + 1
}
