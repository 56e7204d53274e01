package gather

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"qis/internal/engine/federation/route"
	"qis/internal/limits"
)

// FuzzRead holds the reader to the standard library's idea of JSON, both where it builds objects and where it only checks.
func FuzzRead(f *testing.F) {
	for _, text := range []string{
		`{"a": {"a": [1, -0.5e+3, "é\n\u00e9", true, null, {"__typename": "T"}]}, "b": [[], {}]}`, ` [ ] `, `01`, `1.`, `-`, `1e`, `"\x"`, `"\u12g4"`,
		"\"\t\"", `{"a" 1}`, `{"a":1,}`, `[1,]`, `[1 2]`, `{1:1}`, `nul`, `truex`, `{}{}`, ``, "\"\xff\"", "1\x00", strings.Repeat("[", 2000),
	} {
		f.Add([]byte(text))
	}
	names := &route.Names{Types: map[string]int32{"T": 1}}
	for _, member := range []route.Member{{Name: "a", Key: 1, Within: names}, {Name: "b", Key: 2}, {Name: "__typename"}} {
		names.Add(member)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		want := json.Valid(text) && utf8.Valid(text)
		for _, within := range []*route.Names{names, nil} {
			r := &run{ctx: t.Context(), limits: &limits.Default}
			r.start()
			_, err := r.read(text, within)
			r.account.Close()
			if got := err == nil; got != want && len(text) < maxDepth {
				t.Errorf("%q is read as JSON: %v", text, got)
			}
		}
	})
}
