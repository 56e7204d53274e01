package resttest

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
)

// Mishap is a wrong way to answer a request, given the right one.
type Mishap struct {
	Name   string
	Answer func(w http.ResponseWriter, r *http.Request, right http.HandlerFunc)
	// Passes marks one that a client should get over, if it happens once.
	Passes bool
}

func withStatus(status int, passes bool) Mishap {
	return Mishap{fmt.Sprint(status), func(w http.ResponseWriter, r *http.Request, right http.HandlerFunc) {
		if status == http.StatusNotFound && strings.Count(r.URL.Path, "/") > 1 {
			right(w, r) // for one row, that would be no fault
			return
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, "[]")
	}, passes}
}

func withBody(name, body string) Mishap {
	return Mishap{name, func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { _, _ = fmt.Fprint(w, body) }, false}
}

// halfOf sends the first half of the right answer. If cut, it has announced the whole.
func halfOf(name string, cut bool) Mishap {
	return Mishap{name, func(w http.ResponseWriter, r *http.Request, right http.HandlerFunc) {
		whole := httptest.NewRecorder()
		right(whole, r)
		maps.Copy(w.Header(), whole.Header())
		if cut {
			w.Header().Set("Content-Length", fmt.Sprint(whole.Body.Len()))
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	}, cut}
}

// firstPageAgain answers as a server does that overlooks the parameters of paging.
// Page 1 is spared, since to give the first page for that is only to count from 1.
func firstPageAgain(w http.ResponseWriter, r *http.Request, right http.HandlerFunc) {
	parameters := r.URL.Query()
	if parameters.Get("page") == "1" {
		right(w, r)
		return
	}
	for _, name := range []string{"at", "after", "page", "offset"} {
		parameters.Del(name)
	}
	r.URL.RawQuery = parameters.Encode()
	right(w, r)
}

// Mishaps are the faults of real services.
var Mishaps = []Mishap{
	withStatus(http.StatusInternalServerError, true), withStatus(http.StatusServiceUnavailable, true), withStatus(http.StatusTooManyRequests, true),
	withStatus(http.StatusNotFound, false), withStatus(http.StatusUnauthorized, false), withStatus(http.StatusBadRequest, false), withStatus(http.StatusAccepted, false),
	withBody("a page of HTML", "<html>Back soon</html>"), withBody("no body", ""), withBody("an error", `{"error": "try later"}`), withBody("an empty object", "{}"),
	halfOf("a cut connection", true), halfOf("half a body", false),
	{"a closed connection", func(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) }, true},
	{"the first page again", firstPageAgain, false},
}

// At is a fault at the request of one number. If it lasts, every later request for that address meets it too.
func (m Mishap) At(number int, lasts bool) Fault {
	var failing atomic.Value
	return func(n int, w http.ResponseWriter, r *http.Request, right http.HandlerFunc) {
		if n == number {
			failing.Store(r.URL.RequestURI())
		}
		if n == number || lasts && failing.Load() == r.URL.RequestURI() {
			m.Answer(w, r, right)
			return
		}
		right(w, r)
	}
}
