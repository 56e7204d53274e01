package harness

import (
	"context"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/app"
	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/gateway"
)

// OwnedDocs has rows of two owners, and values that begin with "hush", which no restricted role may see.
const OwnedDocs = `
	CREATE TABLE doc(id int PRIMARY KEY, owner varchar(20) NOT NULL, title varchar(20), pages int, secret varchar(20));
	CREATE TABLE note(id int PRIMARY KEY, doc_id int NOT NULL, body varchar(20), FOREIGN KEY (doc_id) REFERENCES doc(id));
	CREATE TABLE vault(id int PRIMARY KEY, pin varchar(20));
	INSERT INTO doc VALUES (1, 'ann', '11', 10, 'hush1'), (2, 'bob', 'bobs', 0, 'hush2'), (3, 'ann', '33', 30, 'hush3');
	INSERT INTO note VALUES (1, 1, 'on one'), (2, 2, 'on two');
	INSERT INTO vault VALUES (1, 'hush4');`

// AuthorRole may be followed by more of the role's keys, or by more roles.
const AuthorRole = `
roles:
  author:
    tables:
      s.doc: {columns: [id, owner, title, pages], rows: "owner = :sub"}
      s.note: {}
`

// Governed is the configuration of a qis.yaml whose sources are those given. The file's own entry for one lends its export and its programs.
func Governed(t *testing.T, yaml string, sources ...gateway.Source) gateway.Config {
	t.Helper()
	settings, err := config.Load(WriteFile(t, filepath.Join(t.TempDir(), "qis.yaml"), yaml))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range settings.Sources {
		source := &sources[slices.IndexFunc(sources, func(s gateway.Source) bool { return s.Name == entry.Name })]
		source.Options.Export = entry.Options.Export
		source.Options.ReadsClaims = entry.Options.ReadsClaims
		must(0, app.WithPrograms(source.Connector, entry))
	}
	return gateway.Config{
		Sources: sources, Views: settings.Views, Functions: settings.Functions, Links: settings.Links, Queries: settings.Queries,
		Roles: settings.Roles, PersistedOnly: settings.PersistedOnly, LiveInterval: 10 * time.Millisecond,
	}
}

// Member asks a gateway under a role.
type Member struct {
	Client
	Ctx context.Context
}

// As takes claims as names and values in turn.
func (c Client) As(role string, claims ...any) Member {
	caller := &access.Caller{Name: "key:" + role, Role: role, Claims: map[string]any{}}
	for pair := range slices.Chunk(claims, 2) {
		caller.Claims[pair[0].(string)] = pair[1]
	}
	return Member{c, access.With(c.T.Context(), caller)}
}

// Ask runs GraphQL under the role, and explains it.
func (m Member) Ask(text string) *gateway.Response {
	return m.Execute(m.Ctx, gateway.Request{Query: text, Options: gateway.Options{Explain: true}})
}

// Expect is Client.Expect under the role.
func (m Member) Expect(text, data string, wantCodes ...string) *gateway.Response {
	m.T.Helper()
	return m.Verify(m.Ask(text), text, data, wantCodes...)
}

// CannotName checks that requests do not fit the role's schema.
func (m Member) CannotName(texts ...string) {
	m.T.Helper()
	for _, text := range texts {
		if response := m.Ask(text); response.Outcome != gateway.Invalid || response.Data != nil {
			m.T.Errorf("%s is valid: %s", text, response.JSON())
		}
	}
}

// Succeeds checks that a request has no errors, and gives its data.
func (m Member) Succeeds(text string) string {
	m.T.Helper()
	response := m.Ask(text)
	if len(response.Errors) > 0 {
		m.T.Errorf("%s: %s", text, response.JSON())
	}
	return string(response.Data)
}

// Refused checks the code of a request's error, and a part of its message.
func (m Member) Refused(text, code, says string) {
	m.T.Helper()
	if response := m.Ask(text); !slices.Equal(Codes(response), []string{code}) || !strings.Contains(response.Errors[0].Message, says) {
		m.T.Errorf("%s\n got: %s\nwant: %s, %q", text, response.JSON(), code, says)
	}
}

var staticType = regexp.MustCompile(`(?m)^(type|input|enum) Qis`)

// OwnSDL is the role's schema at a version, less the types of the static API.
func (m Member) OwnSDL(version int) string {
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(must(m.SDL(m.Ctx, version)), "\n}\n"), staticType.MatchString), "")
}

// Watch starts a live query, and gives the function that waits for its next answer.
func (m Member) Watch(text string) func() *gateway.Response {
	ctx, cancel := context.WithTimeout(m.Ctx, time.Minute)
	next, stop := iter.Pull(m.Subscribe(ctx, gateway.Request{Query: text}))
	m.T.Cleanup(func() { cancel(); stop() })
	return func() *gateway.Response {
		response, open := next()
		if !open {
			m.T.Fatalf("%s has ended", text)
		}
		return response
	}
}

// NeverSays checks that a text holds none of the words.
func NeverSays[T string | []byte](t *testing.T, text T, words ...string) {
	t.Helper()
	for _, word := range words {
		if at := strings.Index(string(text), word); at >= 0 {
			t.Errorf("%q is given away in: %.400s", word, text[max(0, at-200):])
		}
	}
}

// Limited is declared with the roles and the limits too.
func Limited(t *testing.T, yaml string, sources ...gateway.Source) gateway.Config {
	settings := must(config.Load(WriteFile(t, filepath.Join(t.TempDir(), "qis.yaml"), yaml)))
	whole := must(Declared(t, yaml, sources...))
	whole.Roles, whole.Limits = settings.Roles, settings.Limits
	return whole
}

// ExpectRoleGrade checks the status that the curator API gives for a role.
func (c Client) ExpectRoleGrade(name, grade string) {
	c.T.Helper()
	if grades := c.As("admin").Succeeds(RoleGrade); !strings.Contains(grades, `{"name":"`+name+`","status":"`+grade+`"}`) {
		c.T.Errorf("role %s is not %s: %s", name, grade, grades)
	}
}

// Under is a client whose requests are a caller's.
type Under struct {
	Client
	Caller *access.Caller
}

// Under makes requests as a role, with the claim sub.
func (c Client) Under(role, sub string) Under {
	return Under{c, &access.Caller{Name: "key:" + sub, Role: role, Claims: map[string]any{"sub": sub}}}
}

// Expect is Client.Expect under the role.
func (u Under) Expect(text, data string, wantCodes ...string) *gateway.Response {
	u.T.Helper()
	return u.Verify(u.Execute(access.With(u.T.Context(), u.Caller), gateway.Request{Query: text}), text, data, wantCodes...)
}
