package e2e

import (
	"context"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/gateway"
)

const ownedDocs = `
	CREATE TABLE doc(id int PRIMARY KEY, owner varchar(20) NOT NULL, title varchar(20), pages int, secret varchar(20));
	CREATE TABLE note(id int PRIMARY KEY, doc_id int NOT NULL, body varchar(20), FOREIGN KEY (doc_id) REFERENCES doc(id));
	CREATE TABLE vault(id int PRIMARY KEY, pin varchar(20));
	INSERT INTO doc VALUES (1, 'ann', '11', 10, 'hush1'), (2, 'bob', 'bobs', 0, 'hush2'), (3, 'ann', '33', 30, 'hush3');
	INSERT INTO note VALUES (1, 1, 'on one'), (2, 2, 'on two');
	INSERT INTO vault VALUES (1, 'hush4');`

// authorRole may be followed by more of the role's keys, or by more roles.
const authorRole = `
roles:
  author:
    tables:
      s.doc: {columns: [id, owner, title, pages], rows: "owner = :sub"}
      s.note: {}
`

// governed is the configuration of a qis.yaml whose sources are those given. The file's own entry for one lends its export.
func governed(t *testing.T, yaml string, sources ...gateway.Source) gateway.Config {
	t.Helper()
	settings, err := config.Load(writeFile(t, filepath.Join(t.TempDir(), "qis.yaml"), yaml))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range settings.Sources {
		sources[slices.IndexFunc(sources, func(s gateway.Source) bool { return s.Name == entry.Name })].Options.Export = entry.Options.Export
	}
	return gateway.Config{
		Sources: sources, Views: settings.Views, Functions: settings.Functions, Links: settings.Links, Queries: settings.Queries,
		Roles: settings.Roles, PersistedOnly: settings.PersistedOnly, LiveInterval: 10 * time.Millisecond,
	}
}

// member asks a gateway under a role.
type member struct {
	client
	ctx context.Context
}

// as takes claims as names and values in turn.
func (c client) as(role string, claims ...any) member {
	caller := &access.Caller{Name: "key:" + role, Role: role, Claims: map[string]any{}}
	for pair := range slices.Chunk(claims, 2) {
		caller.Claims[pair[0].(string)] = pair[1]
	}
	return member{c, access.With(c.t.Context(), caller)}
}

func (m member) ask(text string) *gateway.Response {
	return m.Execute(m.ctx, gateway.Request{Query: text, Options: gateway.Options{Explain: true}})
}

func (m member) expect(text, data string, wantCodes ...string) *gateway.Response {
	m.t.Helper()
	return m.check(m.ask(text), text, data, wantCodes...)
}

// cannotName checks that requests do not fit the role's schema.
func (m member) cannotName(texts ...string) {
	m.t.Helper()
	for _, text := range texts {
		if response := m.ask(text); response.Outcome != gateway.Invalid || response.Data != nil {
			m.t.Errorf("%s is valid: %s", text, response.JSON())
		}
	}
}

// succeeds checks that a request has no errors, and gives its data.
func (m member) succeeds(text string) string {
	m.t.Helper()
	response := m.ask(text)
	if len(response.Errors) > 0 {
		m.t.Errorf("%s: %s", text, response.JSON())
	}
	return string(response.Data)
}

// refused checks the code of a request's error, and a part of its message.
func (m member) refused(text, code, says string) {
	m.t.Helper()
	if response := m.ask(text); !slices.Equal(codes(response), []string{code}) || !strings.Contains(response.Errors[0].Message, says) {
		m.t.Errorf("%s\n got: %s\nwant: %s, %q", text, response.JSON(), code, says)
	}
}

var staticType = regexp.MustCompile(`(?m)^(type|input|enum) Qis`)

// sdl is the role's schema at a version, less the types of the static API.
func (m member) sdl(version int) string {
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(must(m.SDL(m.ctx, version)), "\n}\n"), staticType.MatchString), "")
}

// watch starts a live query, and gives the function that waits for its next answer.
func (m member) watch(text string) func() *gateway.Response {
	ctx, cancel := context.WithTimeout(m.ctx, time.Minute)
	next, stop := iter.Pull(m.Subscribe(ctx, gateway.Request{Query: text}))
	m.t.Cleanup(func() { cancel(); stop() })
	return func() *gateway.Response {
		response, open := next()
		if !open {
			m.t.Fatalf("%s has ended", text)
		}
		return response
	}
}

func neverSays[T string | []byte](t *testing.T, text T, words ...string) {
	t.Helper()
	for _, word := range words {
		if at := strings.Index(string(text), word); at >= 0 {
			t.Errorf("%q is given away in: %.400s", word, text[max(0, at-200):])
		}
	}
}
