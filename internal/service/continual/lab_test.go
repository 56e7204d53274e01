package continual_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/impact"
	"qis/internal/service/auth"
	"qis/internal/service/boards"
	"qis/internal/service/continual"
	"qis/internal/store"
	"qis/resolvers"
	"qis/sources/sqlite"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lab is a gateway over two ponds' sightings, with a clock that moves only when told.
type lab struct {
	t       *testing.T
	folder  string
	store   *store.Store
	gateway *gateway.Gateway
	service *continual.Service
	logins  *auth.Authenticator
	clock   *atomic.Int64
	ctx     context.Context
	config  *gateway.Config
	// remembered is how long webhooks and links outlive a token.
	remembered *atomic.Int64
}

var start = time.Date(2030, 10, 1, 12, 0, 0, 0, time.UTC)

func newLab(t *testing.T) *lab {
	l := &lab{t: t, folder: t.TempDir(), store: must(store.Open(t.Context(), "")), clock: &atomic.Int64{}, ctx: t.Context()}
	l.remembered = &atomic.Int64{}
	t.Cleanup(func() { l.store.Close() })
	const table = `CREATE TABLE frog (id INTEGER PRIMARY KEY, species TEXT NOT NULL, seen_by TEXT, note TEXT);`
	l.exec("north", table+`INSERT INTO frog VALUES (1, 'green', 'ann', 'a<b'), (2, 'wood', 'bob', 'calling')`)
	l.exec("south", table+`INSERT INTO frog VALUES (101, 'green', 'ann', 'spawn')`)

	services := &resolvers.Services{}
	config := gateway.Config{Store: l.store, Static: services.Static, LiveInterval: time.Millisecond}
	for _, name := range []string{"north", "south"} {
		config.Sources = append(config.Sources, gateway.Source{Name: name, Connector: sqlite.New(l.path(name))})
	}
	config.Saved = func(ctx context.Context, catalogs *store.Store) (saved impact.Saved, err error) {
		saved.Continual, err = continual.Dependents(ctx, catalogs)
		return saved, err
	}
	l.config = &config
	l.gateway = must(gateway.Open(t.Context(), config))
	t.Cleanup(func() { l.gateway.Close() })
	services.Attach(l.gateway)
	admin := auth.Key{Name: "root", Role: access.Admin, Hash: auth.HashOf("root"), Place: "qis.yaml:1"}
	settings := &auth.Settings{Keys: []auth.Key{admin}, JWT: &auth.JWT{Secret: strings.Repeat("s", 32)}}
	l.logins = must(auth.Open(t.Context(), auth.Config{Settings: settings, Store: l.store, HasRole: l.gateway.HasRole}))
	t.Cleanup(l.logins.Close)
	l.service = l.replica()
	services.Auth, services.Continual, services.Boards = l.logins, l.service, boards.Open(l.store, l.service)
	l.logins.AdmitGuests(services.Boards.Guest)
	return l.as("root")
}

func (l *lab) replica() *continual.Service {
	now := func() time.Time { return start.Add(time.Duration(l.clock.Load())) }
	remembered := func() time.Duration { return time.Duration(l.remembered.Load()) }
	service := must(continual.Open(continual.Config{Gateway: l.gateway, Store: l.store, Current: l.logins.Current, RememberedFor: remembered, Now: now}))
	l.t.Cleanup(service.Close)
	return service
}

// as is the lab for the holder of a key.
func (l *lab) as(key string) *lab {
	other := *l
	other.ctx = access.With(l.t.Context(), must(l.logins.Current(&access.Caller{Name: "key:" + key})))
	return &other
}

func (l *lab) path(source string) string { return filepath.Join(l.folder, source+".db") }

func (l *lab) exec(source, statements string) {
	db := must(sql.Open("sqlite", "file:"+l.path(source)+"?_pragma=busy_timeout(30000)&_pragma=synchronous(off)"))
	defer db.Close()
	must(db.Exec(statements))
}

func (l *lab) addFrogs(count int) {
	l.exec("north", fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO frog (species) SELECT 'wood' FROM n`, count))
}

// cut takes a source away until the function that it gives is called.
func (l *lab) cut(source string) (mend func()) {
	must(0, os.Rename(l.path(source), l.path("away")))
	return func() { must(0, os.Rename(l.path("away"), l.path(source))) }
}

// pass moves the clock, and does all the work that is then due.
func (l *lab) pass(time time.Duration) {
	l.clock.Add(int64(time))
	l.service.Settle(l.t.Context())
}

func (l *lab) ask(text string) string {
	return string(l.gateway.Execute(l.ctx, gateway.Request{Query: text}).JSON())
}

// expect checks that a response holds some texts, and no errors unless it is expected to.
func (l *lab) expect(request string, wanted ...string) {
	l.t.Helper()
	got := l.ask(request)
	for _, text := range wanted {
		if !strings.Contains(got, text) {
			l.t.Errorf("%s\n got: %.2000s\nwant: %s", request, got, text)
		}
	}
	if len(wanted) == 0 && strings.Contains(got, `"errors"`) {
		l.t.Fatalf("%s\n got: %.2000s", request, got)
	}
}

// save makes the continual query q, and lets it run.
func (l *lab) save(arguments string) {
	l.t.Helper()
	l.expect(`mutation { qisSaveContinualQuery(name: "q", ` + arguments + `) { name } }`)
	l.pass(0)
}

// shows checks the whole of some fields of q.
func (l *lab) shows(fields, want string) {
	l.t.Helper()
	l.expect(`{ qis { continualQuery(name: "q") { `+fields+` } } }`, `{"data":{"qis":{"continualQuery":`+want+`}}}`)
}

// news checks the messages of q's notifications after a number.
func (l *lab) news(after int, want ...string) {
	l.t.Helper()
	messages := []map[string]string{}
	for _, message := range want {
		messages = append(messages, map[string]string{"message": message})
	}
	l.shows(fmt.Sprintf("notifications(after: %d) { message }", after), `{"notifications":`+string(must(json.Marshal(messages)))+`}`)
}

// subscribe gives a function that waits for each response in turn, and gives "" at the end.
func (l *lab) subscribe(text string) (next func() string) {
	ctx, cancel := context.WithCancel(l.ctx)
	l.t.Cleanup(cancel)
	responses := make(chan string, 100)
	go func() {
		defer close(responses)
		for response := range l.gateway.Subscribe(ctx, gateway.Request{Query: text}) {
			responses <- string(response.JSON())
		}
	}()
	return func() string {
		select {
		case response := <-responses:
			return response
		case <-time.After(time.Minute):
			return "nothing came"
		}
	}
}

func (l *lab) hears(next func() string, want string) {
	l.t.Helper()
	if got := next(); !strings.Contains(got, want) || want == "" && got != "" {
		l.t.Fatalf("heard %.2000s\n want %s", got, want)
	}
}
