package auth

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/rs/cors"

	"qis/query"
)

// newCORS is nil for no origins, which the library would take to mean all.
func newCORS(origins []string) *cors.Cors {
	if len(origins) == 0 {
		return nil
	}
	const preflightSeconds = 600
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", "Qis-Notice", "Retry-After", "WWW-Authenticate", "X-Request-Id"},
		MaxAge:         preflightSeconds,
	})
}

// Guard keeps the pages of other sites out, but for those that the settings allow. It reports whether the request
// should go on. If not, it has been answered, as a preflight is.
func (a *Authenticator) Guard(w http.ResponseWriter, r *http.Request) bool {
	s := a.current.Load()
	origin := first(r.Header["Origin"])
	var why string
	switch {
	case s.settings == nil:
		why = checkLocal(r, origin)
		if why != "" {
			why = "with no authentication, qis " + why
		}
	case origin == "":
	case s.cors != nil && s.cors.OriginAllowed(r):
		s.cors.HandlerFunc(w, r)
		return r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == ""
	case !isOwn(r, origin) && r.Header.Get("Sec-Fetch-Site") != "same-origin":
		why = "this Origin is not in auth.cors"
	}
	if why != "" {
		Refuse(w, &query.Error{Code: query.Forbidden, Message: why})
	}
	return why == ""
}

// checkLocal keeps other sites' pages from using the browser on this machine to reach qis,
// whether by a name that resolves to loopback, by script or by a form.
func checkLocal(r *http.Request, origin string) (why string) {
	if !isLoopback(r.Host) {
		return "answers only where the Host header is localhost or a loopback address"
	}
	if origin != "" && !isOwn(r, origin) {
		return "refuses requests from another Origin"
	}
	if site := first(r.Header["Sec-Fetch-Site"]); site == "cross-site" || site == "same-site" {
		followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
		if !followsLink {
			return "refuses requests from other sites"
		}
	}
	return ""
}

func isOwn(r *http.Request, origin string) bool {
	_, host, _ := strings.Cut(origin, "://")
	return strings.EqualFold(host, r.Host)
}

func isLoopback(hostHeader string) bool {
	host, _, err := net.SplitHostPort(hostHeader)
	if err != nil {
		host = strings.Trim(hostHeader, "[]")
	}
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}

func first(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[0]
}
