package vocabulary

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads the vocabulary at a path or an http(s) address. For UMLS that is MRCONSO.RRF, or its folder.
func Load(ctx context.Context, location string, options Options) (*Vocabulary, error) {
	if isUMLS(location) {
		return loadUMLS(ctx, location, options)
	}
	file, err := open(ctx, location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, options)
}

// formats tell a file by its start, since .owl stands for several and an address may have no extension.
var formats = []struct {
	start *regexp.Regexp
	read  func(*builder, io.Reader) error
}{
	{regexp.MustCompile(`^\s*\{`), (*builder).readGraphs},
	{regexp.MustCompile(`^\s*<([?!]|html>|[\w:.-]+\s)`), (*builder).readRDFXML},
	{regexp.MustCompile(`(?i)^(\s*#[^\r\n]*[\r\n])*\s*(@prefix|@base|prefix\s|base\s|<|_:|\(|\[\s*(\]|<|a\s))`), (*builder).readTurtle},
	{regexp.MustCompile(`(?i)^(\s*[!#][^\r\n]*)*\s*(\[(term|typedef|instance)\]|[\w-]+[ \t]*:)`), (*builder).readOBO},
}

// Read reads OBO, OBO Graphs JSON, or SKOS or OWL as Turtle or RDF/XML, plain or gzipped.
func Read(file io.Reader, options Options) (*Vocabulary, error) {
	text, err := decode(file)
	if err != nil {
		return nil, err
	}
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("it cannot be read to its end: %w", err)
	}
	for _, format := range formats {
		if format.start.Match(start) {
			b := newBuilder(options)
			if err := format.read(b, text); err != nil {
				return nil, err
			}
			return b.finish()
		}
	}
	switch {
	case len(bytes.TrimSpace(start)) == 0:
		return nil, errors.New("it is empty")
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, errors.New("it is a zip archive: unpack it, or pack it with gzip")
	}
	return nil, errors.New("it is not OBO, OBO Graphs JSON, Turtle or RDF/XML; for UMLS, name MRCONSO.RRF or its folder")
}

// decode undoes gzip and a byte order mark.
func decode(file io.Reader) (*bufio.Reader, error) {
	const window = 64 << 10
	raw := bufio.NewReader(file)
	file = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if file, err = gzip.NewReader(raw); err != nil {
			return nil, fmt.Errorf("it is a damaged gzip file: %w", err)
		}
	}
	return bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), window), nil
}

// IsAddress tells an http(s) address from a path.
func IsAddress(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// open reports a file that is not there, on disk or on the web, as fs.ErrNotExist.
func open(ctx context.Context, location string) (io.ReadCloser, error) {
	if !IsAddress(location) {
		return os.Open(location)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, errors.New("its address is not valid")
	}
	response, err := http.DefaultClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the address, which may hold a token
	} else if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("its server answers %s: %w", response.Status, fs.ErrNotExist)
	}
	return nil, fmt.Errorf("its server answers %s", response.Status)
}

var errNotUTF8 = errors.New("the text is not UTF-8: save the file as UTF-8")

// eachLine calls read with each line, and puts the line's number before an error.
func eachLine(text io.Reader, read func(line string) error) error {
	const longest = 16 << 20
	lines, number := bufio.NewScanner(text), 1
	lines.Buffer(nil, longest)
	for ; lines.Scan(); number++ {
		// A file whose lines end in CR alone is one line to the scanner.
		for i, line := range strings.Split(lines.Text(), "\r") {
			number += min(i, 1)
			if !utf8.ValidString(line) {
				return fmt.Errorf("line %d: %w", number, errNotUTF8)
			}
			if err := read(line); err != nil {
				return errors.Join(fmt.Errorf("line %d: %w", number, err), lines.Err())
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d cannot be read: %w", number, err)
	}
	return nil
}

// wholeText reads a format that does not go by lines.
func wholeText(text io.Reader) ([]byte, error) {
	all, err := io.ReadAll(text)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read to its end: %w", err)
	}
	if !utf8.Valid(all) {
		return nil, eachLine(bytes.NewReader(all), func(string) error { return nil })
	}
	return all, nil
}
