package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

const (
	connectTimeout = 10 * time.Second
	// idleConnections is as many as a source runs statements at once, by default.
	idleConnections = 128
	// maxAnswerBytes bounds an answer that is read whole: a schema, or the rows that a write returns.
	maxAnswerBytes = 256 << 20
)

// client speaks to one site.
type client struct {
	http *http.Client
	// base is the URL of the protocol's routes, with a slash at its end.
	base string
	// source is empty for the site's only one.
	source string
}

// newClient also gives the key that the URL holds, if any. No error quotes the URL.
func newClient(location string) (_ *client, key string, _ error) {
	address, err := url.Parse(strings.TrimPrefix(location, "qis+"))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, "", errors.New("the URL must be like qis+https://HOST:PORT/SOURCE, with its special characters percent-encoded")
	}
	key, hasKey := address.User.Password()
	if address.User != nil && !hasKey {
		return nil, "", errors.New("a key in the URL goes after a colon, as a password does: qis+https://:KEY@HOST")
	}
	secured, err := tlsFor(address.Query())
	if err != nil {
		return nil, "", err
	}
	prefix, source := path.Split(address.Path)
	base := url.URL{Scheme: address.Scheme, Host: address.Host, Path: path.Join("/", prefix, wire.Root, wire.Version) + "/"}
	return &client{base: base.String(), source: source, http: &http.Client{
		Transport: &http.Transport{
			Proxy:       http.ProxyFromEnvironment,
			DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSClientConfig: secured, TLSHandshakeTimeout: connectTimeout,
			MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute,
		},
		// A key goes only to the address that it was given for.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, key, nil
}

func tlsFor(parameters url.Values) (*tls.Config, error) {
	const authority = "sslrootcert"
	secured := &tls.Config{}
	if parameters.Has(authority) {
		certificates, err := os.ReadFile(parameters.Get(authority))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", authority, err)
		}
		secured.RootCAs = x509.NewCertPool()
		if !secured.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s: the file holds no PEM certificate", authority)
		}
	}
	parameters.Del(authority)
	if len(parameters) > 0 {
		return nil, fmt.Errorf("the URL takes no parameter but %s; its key goes under key in qis.yaml", authority)
	}
	return secured, nil
}

// ask sends a request, and gives the body of an answer of some media type. The site's refusal is a *wire.Error.
func (c *client) ask(ctx context.Context, key, route string, parameters url.Values, body []byte, media string) (io.ReadCloser, error) {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+route+"?"+parameters.Encode(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", wire.MediaJSON)
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	if route == wire.RowsRoute {
		request.Header["Idempotency-Key"] = nil // lets net/http try again where an idle connection has been closed
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == media {
		return response.Body, nil
	}
	var refusal wire.Refusal
	if decode(response.Body, &refusal) != nil || len(refusal.Errors) == 0 || response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s answers %d, and not as qis source-server does", c.base, response.StatusCode)
	}
	return nil, &refusal.Errors[0]
}

// decode reads a body to its end, so that its connection can be used again, and closes it.
func decode(body io.ReadCloser, into any) error {
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, maxAnswerBytes))
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("the site's answer cannot be read: %w", err)
	}
	return nil
}

// codeOf is empty for an error that is not the site's own word.
func codeOf(err error) query.Code {
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		return refusal.Extensions.Code
	}
	return ""
}

// classify gives an error its class. All but a few mean that the site cannot answer now.
func classify(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure := sources.Unavailable
	switch codeOf(err) {
	case wire.SchemaChanged:
		failure = sources.Drift
	case query.Unauthenticated:
		failure = sources.Denied
	case query.DataError, query.BadUserInput:
		failure = sources.Invalid
	}
	return failure.Wrap(err)
}
