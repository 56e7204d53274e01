package query

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"qis/catalog"
	"qis/query/scalar"
)

var cursorTag = scalar.Value("0a1b2c3d")

// A forged cursor is refused as bad input, or gives a value in the canonical form that sources are promised.
func FuzzCursor(f *testing.F) {
	for _, text := range []string{"", "7", "-0.50", "NaN", "2024-02-30", "12:00:00", `a,"b"\`, "NULL", "{1,2}", "\x00", "\xff", "1e999999999", `\x00ff`} {
		f.Add([]byte(text))
		f.Add([]byte(encodeCursor([]scalar.Value{cursorTag, scalar.Value(text), nil})))
	}
	f.Fuzz(func(t *testing.T, forged []byte) {
		wrapped := encodeCursor([]scalar.Value{cursorTag, append(scalar.Value{}, forged...)})
		for _, kind := range catalog.Kinds() {
			for _, cursor := range []scalar.Value{forged, wrapped} {
				value, err := decodeCursor(cursor, cursorTag, 0, kind.Type())
				if refusal, coded := errors.AsType[*Error](err); err != nil && (!coded || refusal.Code != BadUserInput) {
					t.Fatalf("%q as %s: %v", cursor, kind, err)
				}
				if err != nil || value == nil {
					continue
				}
				again, err := decodeCursor(encodeCursor([]scalar.Value{cursorTag, value}), cursorTag, 0, kind.Type())
				if err != nil || !bytes.Equal(again, value) {
					t.Fatalf("%s %q comes back as %q, %v", kind, value, again, err)
				}
			}
		}
		if text := string(forged); utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			if value, err := decodeCursor(wrapped, cursorTag, 0, catalog.String.Type()); err != nil || value == nil || string(value) != text {
				t.Fatalf("the text %q comes back as %q, %v", text, value, err)
			}
		}
	})
}
