package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"qis/query"
)

// Listen opens a loopback address, and refuses any other: with no authentication, every caller is an admin.
func Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w; give HOST:PORT, such as 127.0.0.1:4000", address, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("will not listen on %q: with no authentication every caller is an admin, "+
			"so qis listens on loopback only, such as 127.0.0.1:%d", address, resolved.Port)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", address, err)
	}
	return listener, nil
}

// checkLocal keeps other sites' pages from using the browser on this machine to reach qis,
// whether by a name that resolves to loopback, by script or by a form.
func checkLocal(r *http.Request) *refusal {
	forbid := func(why string) *refusal {
		return &refusal{http.StatusForbidden, query.Forbidden, "with no authentication, qis " + why}
	}
	if !isLoopback(r.Host) {
		return forbid("answers only where the Host header is localhost or a loopback address")
	}
	if origin := r.Header.Get("Origin"); origin != "" {
		if _, host, _ := strings.Cut(origin, "://"); !strings.EqualFold(host, r.Host) {
			return forbid("refuses requests from another Origin")
		}
	}
	if site := r.Header.Get("Sec-Fetch-Site"); site == "cross-site" || site == "same-site" {
		followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
		if !followsLink {
			return forbid("refuses requests from other sites")
		}
	}
	return nil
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
