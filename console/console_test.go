package console_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"qis/console"
)

func get(name string, header http.Header) *httptest.ResponseRecorder {
	recorder, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	request.Header = header
	console.Serve(recorder, request, name)
	return recorder
}

func TestThePageNeedsOnlyTheBundle(t *testing.T) {
	page := get("graphiql.html", nil)
	if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'self'") {
		t.Errorf("policy %q", policy)
	}
	needed := []string{"assets/editor.worker.js", "assets/json.worker.js", "assets/graphql.worker.js", "assets/codicon.ttf"}
	links := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(links) == 0 {
		t.Fatalf("the page loads nothing: %s", page.Body)
	}
	for _, link := range links {
		needed = append(needed, link[1])
	}
	for _, path := range needed {
		asset := get(strings.TrimPrefix(path, "assets/"), http.Header{"Accept-Encoding": {"gzip, br"}})
		if asset.Code != http.StatusOK || asset.Header().Get("Content-Encoding") != "gzip" {
			t.Errorf("%s: %d %v", path, asset.Code, asset.Header())
		}
	}
}

func TestTheConsoleAllowsNothingInline(t *testing.T) {
	page := get("console.html", nil)
	policy := page.Header().Get("Content-Security-Policy")
	if page.Code != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("status %d, policy %q", page.Code, policy)
	}
}

func TestRevalidation(t *testing.T) {
	cached := http.Header{"If-None-Match": {get("icon.svg", nil).Header().Get("ETag")}}
	for name, want := range map[string]int{"icon.svg": 304, "graphiql.html": 200, "../console.go": 404} {
		if got := get(name, cached).Code; got != want {
			t.Errorf("%s: %d, want %d", name, got, want)
		}
	}
}
