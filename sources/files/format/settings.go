package format

import (
	"fmt"
	"log/slog"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"

	"qis/sources/files/infer"
)

// Settings says how a file is read, where it leaves that open.
type Settings struct {
	infer.Options
	// Separator is one character, or empty to find it from the text.
	Separator string
	// Encoding is that of text without a byte-order mark. If encodingStated, it overrules an XML declaration.
	Encoding       encoding.Encoding
	EncodingStated bool
	// HeaderRow is the line that holds the column names, or 0 where none does, or nil to find it.
	HeaderRow *int
	// LastLine is that of the table's last row, or 0 to find it.
	LastLine int
	// Quote is one character, or empty for none. Unless QuoteStated, a TSV file may prove to have none.
	Quote       string
	QuoteStated bool
	// Comments are what the lines to skip start with. It is nil to tell them by their shape.
	Comments  []string
	Selectors []*Selector
	// Repeated names the elements that are related tables even where no record has two.
	Repeated []string
	Limits   Limits
	Log      *slog.Logger
}

// CanSeparate reports whether a text is one character that may stand between cells.
func CanSeparate(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == len(text) && !strings.ContainsRune("\"\r\n\x00\ufffd", r) && !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// EncodingNamed finds an encoding by its usual name. It passes UTF-8 through, since its decoder would hide broken bytes.
func EncodingNamed(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(name)
	switch {
	case name == "" || found == textunicode.UTF8:
		return encoding.Nop, nil
	case err != nil:
		return nil, fmt.Errorf("encoding: %q is unknown: write a name such as utf-8, windows-1252, utf-16le or shift_jis", name)
	}
	return found, nil
}
