package sites

import (
	"bytes"
	"database/sql"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/server/site"
	"qis/internal/store"
	"qis/resolvers"
	"qis/sources/sqlite"
)

// FuzzSite sends any body to a site. Whatever that asks, the site has no fault, and lets out nothing that it hides.
func FuzzSite(f *testing.F) {
	const (
		ids   = `{"kind":"scan","table":{"name":"note"},"slots":[{"slot":0,"type":"Int","column":"id"}]}`
		texts = `{"kind":"scan","table":{"name":"note"},"slots":[{"slot":1,"type":"Int","column":"id"},{"slot":2,"type":"String","column":"text"}]}`
		same  = `{"op":"=","type":"Boolean","args":[{"slot":0},{"slot":1}]}`
	)
	for _, seed := range []string{
		`{"tree":{"root":` + texts + `,"columns":[1,2]}}`,
		`{"tree":{"root":` + strings.Replace(texts, `"text"`, `"private"`, 1) + `,"columns":[2]}}`,
		`{"tree":{"root":{"kind":"full join","inputs":[` + ids + `,` + texts + `],"cond":` + same + `},"columns":[2]}}`,
		`{"tree":{"root":{"kind":"filter","inputs":[` + texts + `],"cond":{"exists":{"kind":"filter","inputs":[` + ids + `],"cond":` + same + `}}},"columns":[2]}}`,
		`{"tree":{"root":{"kind":"aggregate","inputs":[` + texts + `],"keys":[1],"slots":[{"slot":3,"type":"String","func":"max","expr":{"slot":2}}]},"columns":[3]}}`,
		`{"tree":{"root":{"kind":"except","all":true,"inputs":[` + ids + `,` + texts + `],"takes":[[0],[1]],"slots":[{"slot":3,"type":"Int"}]},"columns":[3]}}`,
		`{"tree":{"root":{"kind":"limit","inputs":[{"kind":"sort","inputs":[` + texts + `],"order":[{"expr":{"slot":2},"desc":true}]}],` +
			`"count":{"param":0},"per":[{"slot":1}]},"columns":[2],"params":[{"type":"Int"}]},"args":[{"value":"1"}]}`,
		`{"tree":{"root":{"kind":"filter","inputs":[` + texts + `],"cond":{"op":"IN","type":"Boolean","args":[{"slot":1},{"param":0}]}},` +
			`"columns":[2],"params":[{"type":"Int","isSet":true}]},"args":[{"set":["1","2"]}]}`,
		`{"tree":{"root":{"kind":"project","inputs":[` + texts + `],"slots":[{"slot":3,"type":"Int","expr":{"op":"CAST","type":"Int","args":[{"slot":2}]}}]},"columns":[3]}}`,
		`{"tree":{"root":{"kind":"values","slots":[{"slot":0,"type":"Date"}],"rows":[[{"type":"Date","value":"infinity"}]]},"columns":[0,0]}}`,
		`{"tree":{"root":` + strings.Repeat(`{"kind":"limit","inputs":[`, 300) + ids + strings.Repeat(`]}`, 300) + `}}`,
		`{"writes":[{"kind":"insert","table":` + texts + `,"columns":[1,2],"rows":[[{"default":true},{"value":"c"}]],"returning":[1]}]}`,
		`{"writes":[{"kind":"update","table":` + texts + `,"columns":[2],"rows":[[{}]],"where":{"type":"Boolean","value":"t"},"returning":[2]}]}`,
		`{"writes":[{"kind":"delete","table":` + ids + `}]}`,
		`{"tree":null}`, `{}`, `[`,
	} {
		f.Add(seed)
	}
	const hiddenText = "k7Qz-hidden"
	path := filepath.Join(f.TempDir(), "note.db")
	db := must(sql.Open("sqlite", path))
	must(db.Exec(strings.ReplaceAll(`CREATE TABLE note(id integer PRIMARY KEY, text text, private text);
		INSERT INTO note VALUES (1, 'a', '@'), (2, 'b', '@'), (3, '@', '@')`, "@", hiddenText)))
	must(0, db.Close())
	source := gateway.Source{Name: "lab", Connector: sqlite.New(path)}
	source.Options.Writable = true
	source.Options.Export = []catalog.Share{{Table: "note", Columns: []string{"id", "text"}, Rows: "id <> 3"}}
	catalogs := must(store.Open(f.Context(), ""))
	defer catalogs.Close()
	g := must(gateway.Open(f.Context(), gateway.Config{
		Store: catalogs, Static: (&resolvers.Services{}).Static, Sources: []gateway.Source{source}, Timeout: time.Second,
	}))
	defer g.Close()
	handler := site.New(site.Config{Gateway: g, Log: slog.New(slog.DiscardHandler)})

	f.Fuzz(func(t *testing.T, body string) {
		route := "rows"
		if strings.HasPrefix(body, `{"writes"`) {
			route = "write"
		}
		request := httptest.NewRequestWithContext(access.With(t.Context(), access.Owner), http.MethodPost, "/source/v1/"+route+"?source=lab", strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, request)
		if got := answer.Body.Bytes(); bytes.Contains(got, []byte(`"INTERNAL"`)) || bytes.Contains(got, []byte(hiddenText)) {
			t.Errorf("got %d %q", answer.Code, got)
		}
	})
}
