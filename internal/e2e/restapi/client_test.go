package restapi_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"qis/internal/e2e/harness"
)

const (
	oneRow    = `[{"id": 1}]`
	readAll   = `{ s_t { id } }`
	oneAnswer = `{"s_t": [{"id": 1}]}`
	plainT    = "endpoints: {t: /t}"
)

func TestRetryAfterIsObeyed(t *testing.T) {
	t.Parallel()
	s := serve(t, "/t", oneRow)
	c := s.open(plainT)
	refuse := func(seconds string) {
		s.handle("/t", func(w http.ResponseWriter, _ *http.Request) {
			s.set("/t", oneRow)
			w.Header().Set("Retry-After", seconds)
			w.WriteHeader(http.StatusTooManyRequests)
		})
	}
	refuse("1")
	start := time.Now()
	c.Expect(readAll, oneAnswer)
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("it asked again after %s", waited)
	}
	s.expectAsked("/t", "/t")
	refuse("600")
	expectFailure(c, readAll, unavailable, "Retry-After")
	expectFailure(c, readAll, unavailable, "Retry-After")
	s.expectAsked("/t")
}

func TestRetriesAndWaitsAreBounded(t *testing.T) {
	t.Parallel()
	s := serve(t, "/t", oneRow)
	c := s.open(plainT)
	s.handle("/t", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	expectFailure(c, readAll, unavailable, "502")
	s.expectAsked("/t", "/t", "/t")

	s.handle("/t", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	expectText(t, problems(s.open("request_timeout: 20ms, "+plainT)), "request_timeout")
}

func TestTheRateSpacesRequests(t *testing.T) {
	t.Parallel()
	s := serve(t, "/t", oneRow)
	c := s.open("rate: 20/s, " + plainT)
	start := time.Now()
	for range 5 {
		c.Expect(readAll, oneAnswer)
	}
	if took := time.Since(start); took < 195*time.Millisecond {
		t.Errorf("five requests took %s", took)
	}
}

func TestAnUnchangedPageIsNotSentAgain(t *testing.T) {
	s := serve(t, "/t?p=2", `[{"id": 2}]`)
	var version, sent atomic.Int32
	s.handle("/t", func(w http.ResponseWriter, r *http.Request) {
		tag := fmt.Sprintf(`"%d"`, version.Load())
		if r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		sent.Add(1)
		w.Header().Set("ETag", tag)
		w.Header().Set("Link", "<?p=2>; rel=next")
		fmt.Fprintf(w, `[{"id": %d}]`, version.Load())
	})
	c := s.open(plainT)
	c.Expect(readAll, `{"s_t": `+harness.WithIDs(0, 2)+`}`)
	version.Store(1)
	c.Expect(readAll, `{"s_t": `+harness.WithIDs(1, 2)+`}`)
	c.Expect(readAll, `{"s_t": `+harness.WithIDs(1, 2)+`}`)
	if sent.Load() != 2 {
		t.Errorf("two versions were sent %d times", sent.Load())
	}
}

func TestAFullLastPageIsNotTakenOnTrust(t *testing.T) {
	s := serve(t, "/t", ">Link: <?p=2>; rel=next\n"+oneRow, "/t?p=3", `[{"id": 3}]`)
	var link atomic.Value
	link.Store("")
	s.handle("/t?p=2", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("ETag", `"same"`)
		w.Header().Set("Link", link.Load().(string))
		fmt.Fprint(w, `[{"id": 2}]`)
	})
	c := s.open(plainT)
	link.Store("<?p=3>; rel=next")
	c.Expect(readAll, threeRows)
}

func TestTheWatcherAsksForNoRows(t *testing.T) {
	t.Parallel()
	s := serve(t, "/t", oneRow)
	settings := s.configure(plainT, "")
	settings.Watch = time.Millisecond
	harness.Open(t, settings)
	time.Sleep(100 * time.Millisecond)
	s.expectAsked("/t")
}

func TestCredentialsStayAtTheOrigin(t *testing.T) {
	elsewhere := serve(t, "/t", oneRow)
	elsewhere.document(get("/t", listOf(thing)))
	s := serve(t, "/moved", `[{"id": 1}]`)
	c := s.open("headers: {X-Api-Key: hush}, openapi: " + elsewhere.url + "/doc")
	if requests := elsewhere.asked(); len(requests) != 1 || requests[0].Header.Get("X-Api-Key") != "" {
		t.Errorf("the document's host got %v", requests)
	}
	s.handle("/t", http.RedirectHandler("/moved", http.StatusMovedPermanently).ServeHTTP)
	c.Expect(readAll, oneAnswer)
	for _, r := range s.asked() {
		if r.Header.Get("X-Api-Key") != "hush" {
			t.Errorf("%s came without the key", r.URL)
		}
	}
	s.handle("/t", http.RedirectHandler(elsewhere.url+"/t", http.StatusFound).ServeHTTP)
	expectFailure(c, readAll, unavailable, "another origin")
	s.set("/t", ">Link: <"+elsewhere.url+"/t>; rel=next\n"+oneRow)
	expectFailure(c, readAll, unavailable, "another origin")
	elsewhere.expectAsked()
}

func TestOAuthTokensAreSharedAndRenewed(t *testing.T) {
	var issued, valid atomic.Int32
	issuer := serve(t)
	issuer.handle("/token", func(w http.ResponseWriter, r *http.Request) {
		id, secret, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		if id != "qis" || secret != "hush" || r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "read list" || valid.Load() < 0 {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"error": "invalid_client", "error_description": "hush is wrong"}`)
			return
		}
		valid.Store(issued.Add(1))
		fmt.Fprintf(w, `{"access_token": "t%d", "token_type": "bearer", "expires_in": 3600}`, valid.Load())
	})
	s := serve(t)
	s.handle("/t", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer t", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, oneRow)
	})
	c := s.open("oauth: {token_url: " + issuer.url + "/token, client_id: qis, client_secret: hush, scopes: [read, list]}, " + plainT)
	c.Expect(readAll, oneAnswer)
	valid.Store(0)
	c.Expect(readAll, oneAnswer)
	if issued.Load() != 2 {
		t.Errorf("%d tokens were issued, want 2", issued.Load())
	}
	valid.Store(-1)
	expectFailure(c, readAll, unavailable, "invalid_client")
	harness.NeverSays(t, c.Ask(readAll).JSON(), "hush")
}
