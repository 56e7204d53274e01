package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"qis/sources/files/fault"
)

const notUTF8 = "the text is not UTF-8: set encoding to that of the file, such as windows-1252"

// lineReader reads decoded lines, each with its ending: LF, CRLF or CR.
type lineReader struct {
	scanner *bufio.Scanner
	// decoded is set where a decoder turns broken bytes into U+FFFD.
	decoded bool
	number  int
}

func newLineReader(content io.Reader, fallback encoding.Encoding) *lineReader {
	scanner := bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(fallback.NewDecoder())))
	scanner.Buffer(make([]byte, 64<<10), maxRecordBytes)
	scanner.Split(new(lineSplitter).split)
	return &lineReader{scanner: scanner, decoded: fallback != encoding.Nop}
}

// lineSplitter remembers how far it has searched, so that a long line costs no more than short ones.
type lineSplitter struct{ searched int }

func (s *lineSplitter) split(data []byte, atEOF bool) (int, []byte, error) {
	end := s.searched
	for end < len(data) && data[end] != '\n' && data[end] != '\r' {
		end++
	}
	switch rest := data[end:]; {
	case bytes.HasPrefix(rest, []byte("\r\n")):
		end += 2
	case len(data) == 0, !atEOF && (len(rest) == 0 || string(rest) == "\r"):
		s.searched = end
		return 0, nil, nil
	case len(rest) > 0:
		end++
	}
	s.searched = 0
	return end, data[:end], nil
}

// next returns io.EOF after the last line.
func (r *lineReader) next() (string, error) {
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fault.At(r.number+1, "the line is longer than the limit of %d MiB", maxRecordBytes>>20)
	case err != nil:
		return "", err
	case !more:
		return "", io.EOF
	}
	r.number++
	switch line := r.scanner.Text(); {
	case strings.IndexByte(line, 0) >= 0:
		return "", fault.At(r.number, "a NUL byte is not text: if the file is UTF-16, set encoding to utf-16le or utf-16be")
	case !utf8.ValidString(line):
		return "", fault.At(r.number, notUTF8)
	case r.decoded && strings.Contains(line, "\ufffd"):
		return "", fault.At(r.number, "the text is not in the encoding that is set: correct encoding")
	default:
		return line, nil
	}
}

func withoutEnding(line string) string {
	return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
}
