// Package webclient is what the connectors of GraphQL and REST services share of HTTP.
package webclient

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"qis/sources"
)

// ConnectTimeout bounds the making of a connection, and then its handshake.
const ConnectTimeout = 10 * time.Second

// NewTransport is to be used without a client, so that no redirect takes a header elsewhere.
func NewTransport() *http.Transport {
	const idleConnections = 256
	dialer := &net.Dialer{Timeout: ConnectTimeout}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSHandshakeTimeout: ConnectTimeout, ForceAttemptHTTP2: true,
		MaxIdleConnsPerHost: idleConnections, DisableCompression: true,
		// Node closes an idle connection after 5 s, and a mutation that meets that cannot be sent again.
		IdleConnTimeout: 4 * time.Second,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", sources.ErrNotSent, err)
			}
			return conn, nil
		},
	}
}

// ownHeaders are about the connection or the body, which are qis's own.
var ownHeaders = []string{
	"Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// CheckHeaders refuses a header that cannot be sent, among those that are given and those that are passed on.
// free names any of qis's own that the caller lets be set.
func CheckHeaders(given map[string]string, forwarded []string, free ...string) error {
	names := slices.Clone(forwarded)
	for name, value := range given {
		if !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("the header %s has a line break or a control character in its value", name)
		}
		names = append(names, name)
	}
	for _, name := range names {
		if !httpguts.ValidHeaderFieldName(name) || strings.Contains(name, "*") {
			return fmt.Errorf("%q is not the name of a header", name)
		}
		canonical := http.CanonicalHeaderKey(name)
		if slices.Contains(ownHeaders, canonical) && !slices.Contains(free, canonical) {
			return fmt.Errorf("the header %s is one that qis sets itself", name)
		}
	}
	return nil
}
