package download

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/query"
	"qis/sources"
	"qis/sources/files"
	"qis/sources/sourcetest"
	"qis/sources/sqlite"
)

// site serves one file at every path, and notes the statuses that it sends.
type site struct {
	sync.Mutex
	content, etag string
	modified      time.Time
	statuses      []int
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	recorded := httptest.NewRecorder()
	if s.etag != "" {
		recorded.Header().Set("ETag", s.etag)
		w.Header().Set("ETag", s.etag)
	}
	http.ServeContent(recorded, r, "", s.modified, strings.NewReader(s.content))
	s.statuses = append(s.statuses, recorded.Code)
	http.ServeContent(w, r, "", s.modified, strings.NewReader(s.content))
}

func (s *site) publish(content, etag string, modified time.Time) {
	s.Lock()
	defer s.Unlock()
	s.content, s.etag, s.modified = content, etag, modified
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func open(t *testing.T, address string, options Options) *Connector {
	t.Helper()
	if options.MaxSize == 0 {
		options.MaxSize = 1 << 20
	}
	options.Open = func(path string) (sources.Connector, error) {
		if strings.HasSuffix(path, ".db") {
			return sqlite.New(path), nil
		}
		return files.New(path, files.Options{})
	}
	c, err := New(address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func expectRows(c *sourcetest.Captured, table string, want ...string) {
	scan, _ := c.Scan(table)
	c.Expect(scan, query.Outputs(scan), want...)
}

func TestOnlyAChangedFileIsLoadedAgain(t *testing.T) {
	past := time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		etags    [2]string
		modified [2]time.Time
		want     []int
	}{
		"ETag":          {etags: [2]string{`"1"`, `"2"`}, want: []int{200, 304, 200}},
		"Last-Modified": {modified: [2]time.Time{past, past.Add(time.Minute)}, want: []int{200, 304, 200}},
		"a recent time": {modified: [2]time.Time{past.Add(2 * time.Hour), past.Add(2 * time.Hour)}, want: []int{200, 200, 200}},
		"neither":       {want: []int{200, 200, 200}},
	} {
		t.Run(name, func(t *testing.T) {
			web, options := &site{}, Options{Folder: t.TempDir()}
			address := serve(t, web) + "/files/t.csv?v=1"
			web.publish("a\n1\n", c.etags[0], c.modified[0])
			first := sourcetest.Capture(t, open(t, address, options))
			restarted := sourcetest.Capture(t, open(t, address, options))
			if first.Schema.Fingerprint != restarted.Schema.Fingerprint {
				t.Error("an unchanged file was replaced")
			}
			web.publish("b\n2\n", c.etags[1], c.modified[1])
			restarted.Recapture()
			expectRows(restarted, "t", "2")
			expectRows(first, "t", "1")
			web.Lock()
			defer web.Unlock()
			if !slices.Equal(web.statuses, c.want) {
				t.Errorf("the server sent %v, want %v", web.statuses, c.want)
			}
		})
	}
}

func TestASQLiteFileFollowsItsAddress(t *testing.T) {
	web, path := &site{}, filepath.Join(t.TempDir(), "x.db")
	publish := func(statement string) {
		db, _ := sql.Open("sqlite", path)
		if _, err := db.Exec(statement); err != nil || db.Close() != nil {
			t.Fatal(err)
		}
		content, _ := os.ReadFile(path)
		web.publish(string(content), fmt.Sprintf("%q", statement[:5]), time.Time{})
	}
	publish("CREATE TABLE t (a INT); INSERT INTO t VALUES (1); PRAGMA journal_mode = wal")
	connector := open(t, serve(t, web)+"/x.db", Options{})
	c := sourcetest.Capture(t, connector)
	expectRows(c, "t", "1")
	publish("ALTER TABLE t ADD b INT DEFAULT 2")
	if now, err := connector.Fingerprint(t.Context()); err != nil || now == c.Schema.Fingerprint {
		t.Errorf("after a change the fingerprint is %q, %v", now, err)
	}
	c.Recapture()
	expectRows(c, "t", "1|2")
	if err := connector.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(connector.temporary); err == nil {
		t.Error("the download was left behind")
	}
}

func TestTheResponseMayTellTheFormat(t *testing.T) {
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/typed":
			w.Header().Set("Content-Type", "application/vnd.api+json; charset=utf-8")
		case "/named":
			w.Header().Set("Content-Disposition", `attachment; filename="../../x.json"`)
		case "/moved":
			http.Redirect(w, r, "/elsewhere.json", http.StatusFound)
			return
		}
		if r.Referer() != "" {
			t.Errorf("a redirect was told of %s", r.Referer())
		}
		_, _ = io.WriteString(w, `[{"a":1}]`)
	}))
	for _, name := range []string{"typed", "named", "moved"} {
		expectRows(sourcetest.Capture(t, open(t, address+"/"+name+"?token=x", Options{})), name, "1")
	}
}

func TestFailuresNameTheirCauseAndNoSecret(t *testing.T) {
	address := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" {
			t.Error("the password was not sent")
		}
		switch r.URL.Path {
		case "/declared.csv":
			w.Header().Set("Content-Length", "1000000000000")
		case "/endless.csv":
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, "a,b\n")
			}
		case "/short.csv":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "a\n1\n")
		case "/slow.csv":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		case "/login.csv":
			_, _ = io.WriteString(w, "\n<!DOCTYPE html><title>Log in</title>")
		case "/ragged.csv":
			_, _ = io.WriteString(w, "a,b\n1,2\n3,4,5\n")
		case "/dropped.csv":
			panic(http.ErrAbortHandler)
		default:
			http.NotFound(w, r)
		}
	}))
	for name, want := range map[string]string{
		"declared": "max_size", "endless": "max_size", "short": "cut short", "slow": "download_timeout",
		"login": "web page", "ragged": "line 3", "dropped": "EOF", "missing": "404",
	} {
		options, shown := Options{MaxSize: 10_000}, address+"/"+name+".csv"
		if name == "slow" {
			options.Timeout = 50 * time.Millisecond
		}
		_, err := open(t, strings.Replace(shown, "://", "://ann:secret@", 1)+"?key=secret", options).Capture(t.Context(), nil)
		if text := fmt.Sprint(err); sources.FailureOf(err) != sources.Unavailable ||
			!strings.HasPrefix(text, shown+": ") || !strings.Contains(text, want) || strings.Contains(text, "secret") {
			t.Errorf("%s: got %q, want %q", name, text, want)
		}
	}
	if _, err := New("https://ann:secret/x@127.0.0.1/t.csv", Options{}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a malformed address gave %v", err)
	}
}
