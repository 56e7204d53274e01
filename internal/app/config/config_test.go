package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/internal/declare"
	"qis/internal/gateway/generation"
	"qis/sources/files"
	"qis/versioning"
)

func load(t *testing.T, text string) (*config.Config, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.Mkdir("etc", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("etc/qis.yaml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load("etc/qis.yaml")
}

const everything = `# Every key.
sources:
  music: &shared {url: "${MUSIC}", schemas: [public, old], prefix: "", nullable: all, collation: binary}
  copy: {<<: *shared, prefix: c_}
  genes:
    url: genes.csv
    keys: {genes: id}
    names: {"genes.价格": price}
    types: {genes.id: bigint, genes.tags: [String]}
    separator: ";"
    encoding: latin1
    decimal: ","
    date_order: dmy
    header_row: 2
    nulls: [NULL, 007, ""]
    all_text: True
links:
  - {from: a.b.c, to: [d.e.f], name: f, reverse: bs, cast: text, many: true}
queries:
  q:
    description: Costs $${PRICE}.
    author: ann
    sql: |
      SELECT '${UNSET}'
    params:
      n: {default: 12345678901234567.890, type: Decimal, description: A number.}
      list: {default: [a, "1", 2, null]}
webhooks:
  - {url: "https://example.org/hook", secret: 1.10}
timeout: 2m
`

func TestEveryKeyHoweverTheFileIsSaved(t *testing.T) {
	const url = "postgres://u:a#b: ${c}@h/db"
	t.Setenv("MUSIC", url)
	database := func(name, place, prefix string) config.Source {
		return config.Source{Name: name, URL: url, Place: place, Schemas: []string{"public", "old"},
			Options: versioning.SourceOptions{Prefix: &prefix, AllNullable: true, CodePoint: true, Place: place}}
	}
	want := &config.Config{
		Sources: []config.Source{database("music", "etc/qis.yaml:3", ""), database("copy", "etc/qis.yaml:4", "c_"), {
			Name: "genes", URL: filepath.Join("etc", "genes.csv"), Place: "etc/qis.yaml:5",
			Options: versioning.SourceOptions{
				Keys: map[string][]string{"genes": {"id"}}, Names: map[string]string{"genes.价格": "price"}, Place: "etc/qis.yaml:5",
				Types: map[string]catalog.Type{"genes.id": catalog.BigInt.Type(), "genes.tags": {Kind: catalog.String, List: true}},
			},
			File: files.Options{Separator: ";", Encoding: "latin1", DecimalMark: ",", DateOrder: "dmy",
				HeaderRow: new(2), Nulls: []string{"NULL", "007", ""}, AllText: true},
			FileKeys: []string{"separator", "encoding", "decimal", "date_order", "header_row", "nulls", "all_text"},
		}},
		Links: []versioning.Link{{From: []string{"a.b.c"}, To: []string{"d.e.f"}, Name: "f", Reverse: "bs",
			Cast: true, Many: true, Place: "etc/qis.yaml:18"}},
		Queries: []declare.Query{{Place: "etc/qis.yaml:20", Query: catalog.Query{
			Name: "q", Description: "Costs ${PRICE}.", Author: "ann", SQL: "SELECT '${UNSET}'\n", Declared: true,
			Params: map[string]catalog.ParamSpec{
				"n":    {Default: "12345678901234567.890", Type: catalog.Decimal.Type(), Description: "A number."},
				"list": {Default: `["a","1",2,null]`},
			},
		}}},
		Webhooks:  []generation.Webhook{{URL: "https://example.org/hook", Secret: "1.10"}},
		Allowance: config.Default().Allowance, Timeout: 2 * time.Minute,
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everything)
	for saved, text := range map[string]string{
		"plain": everything, "BOM": "\ufeff" + everything, "CRLF": strings.ReplaceAll(everything, "\n", "\r\n"), "UTF-16": utf16,
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", saved, err, got, want)
		}
	}
}

func TestEmptyFiles(t *testing.T) {
	for _, text := range []string{"", "# Nothing yet.\n", "---\n", "sources:\nlinks:\n"} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, config.Default()) {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	for text, want := range map[string]string{
		"sorces: {}":                                         `:1: unknown key "sorces" in the file; did you mean "sources"?`,
		"sources:\n  a:\n    URL: x":                         `:3: unknown key "URL" in source "a"; did you mean "url"?`,
		"sources:\n  a: {url: x, colour: red}":               `:2: unknown key "colour" in source "a"; the keys are all_text,`,
		"sources:\n  a: {url: x}\n  a: {url: y}":             `:3: key "a" is given twice: also on line 2`,
		"sources:\n  a:\n    prefix: p":                      `:2: source "a" needs the key url`,
		"sources:\n  a:\n    url:\n":                         `:3: url has no value`,
		"sources:\n  a: {url: \"${NOT_SET}\"}":               `:2: the environment variable NOT_SET is not set`,
		"sources:\n  a: {url: \"${A:-hunter2}\"}":            `:2: write an environment variable as ${NAME}`,
		"sources:\n  a: {url: ${SECRET}}":                    `put quotes round "${VAR}"`,
		"sources:\n  a: {url: x, nullable: yes}":             `:2: nullable must be all, not "yes"`,
		"sources:\n  a: {url: x, prefix: a-b}":               `:2: prefix must be "" or letters`,
		"sources:\n  a: {url: x, header_row: -1}":            `:2: header_row must be a line number`,
		"sources:\n  a: {url: x, types: {t.c: Strng}}":       `did you mean "String"?`,
		"sources:\n  a: postgres://u:hunter2@h":              `:2: source "a" must be a map`,
		"sources:\n  a:\n    prefix:\u00a0p\n    url: x":     `no-break space`,
		"sources:\n  a: {postgres://u:hunter2@h}":            `:2: `,
		"sources:\n  a: {url: \"postgres://u:hunter2@h}":     `:2: this is not valid YAML`,
		"sources:\n\ta: {url: x}":                            `:2: this is not valid YAML`,
		"sources: [a.db]":                                    `:1: sources must be a map`,
		"links: {from: a}":                                   `:1: links must be a list`,
		"links:\n- {from: [a, b], to: c}":                    `:2: from and to must name as many columns, not 2 and 1`,
		"queries:\n  my-query: {sql: SELECT 1}":              `:2: the name of query "my-query" must be letters`,
		"queries:\n  q: {sql: SELECT 1, refresh: 5m}":        `needs a cache that is longer`,
		"webhooks:\n- url: ftp://u:hunter2@h":                `:2: url must be an http:// or https:// address`,
		"webhooks:\n- url: http://h\n  secret: |hunter2\n":   `:3: this is not valid YAML`,
		"webhooks:\n- url: http://h\n  secret: *hunter2\n":   `:3: this alias has no anchor`,
		"webhooks:\n- url: http://h\n  secret: !hunter2 x\n": `:3: YAML tags are not read`,
		"timeout: 30":                   `:1: timeout must be a duration above zero with its unit`,
		"timeout: ${SECRET}":            `:1: timeout must be a duration`,
		"timeout: 1s\n---\ntimeout: 2s": `:3: a second YAML document`,
	} {
		_, err := load(t, text)
		if err == nil || !strings.HasPrefix(err.Error(), "etc/qis.yaml:") || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAnUnquotedURLIsReadWhole(t *testing.T) {
	const url = "postgres://u:p%40@h:5432/db?sslmode=disable&x=1"
	if got, err := load(t, "sources:\n  a: {url: "+url+", prefix: p}"); err != nil || got.Sources[0].URL != url {
		t.Errorf("%+v, %v", got, err)
	}
}
