package graphql

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"golang.org/x/net/http/httpguts"

	"qis/query"
	"qis/sources"
)

var (
	jsonMedia = []string{"application/json"}
	accepted  = []string{"application/graphql-response+json, application/json"}
	userAgent = []string{"qis"}
)

// header is that of a request to an address. One that is both given and forwarded is the configuration's only in
// a capture, or a client that sent none would act with qis's own login.
func (c *Connector) header(ctx context.Context, to *url.URL, request *sources.ServiceRequest, capturing bool) (http.Header, error) {
	header := http.Header{"Content-Type": jsonMedia, "Accept": accepted, "User-Agent": userAgent}
	if password, given := to.User.Password(); given {
		(&http.Request{Header: header}).SetBasicAuth(to.User.Username(), password)
	}
	for name, value := range c.Headers {
		header.Set(name, value)
	}
	for _, name := range c.Forward {
		if capturing {
			break
		}
		delete(header, name)
		for _, value := range request.Header[name] {
			if !httpguts.ValidHeaderFieldValue(value) {
				return nil, query.BadInput("the header %s has a line break or a control character in its value", name)
			}
			header[name] = append(header[name], value)
		}
	}
	otel.GetTextMapPropagator().Inject(ctx, propagation.HeaderCarrier(header))
	return header, nil
}

func (c *Connector) addressOf(request *sources.ServiceRequest) (*url.URL, error) {
	if request.Address == "" && c.address != nil {
		return c.address, nil
	}
	if known, found := c.addresses.Load(request.Address); found {
		return known.(*url.URL), nil
	}
	// With an address of its own, the source is no longer the supergraph that the request was planned for.
	address, err := url.Parse(request.Address)
	if err != nil || address.Host == "" || c.address != nil {
		return nil, sources.Unavailable.Errorf("%w: the schema in use has no address for it", sources.ErrNotSent)
	}
	c.addresses.Store(request.Address, address)
	return address, nil
}

// Call implements sources.Service.
func (c *Connector) Call(ctx context.Context, request *sources.ServiceRequest, buffer []byte) ([]byte, error) {
	return c.call(ctx, request, buffer, false)
}

func (c *Connector) call(ctx context.Context, request *sources.ServiceRequest, buffer []byte, capturing bool) ([]byte, error) {
	address, err := c.addressOf(request)
	if err != nil {
		return nil, err
	}
	header, err := c.header(ctx, address, request, capturing)
	if err != nil {
		return nil, err
	}
	response, err := c.post(ctx, address, header, request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	buffer, err = readBody(response, request, buffer)
	if err != nil {
		return nil, lost(ctx, err)
	}
	return buffer, c.refusal(response, buffer, capturing)
}

func (c *Connector) post(ctx context.Context, address *url.URL, header http.Header, request *sources.ServiceRequest) (*http.Response, error) {
	body := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(request.Body)), nil }
	outgoing := http.Request{Method: http.MethodPost, URL: address, Host: address.Host, Header: header, ContentLength: int64(len(request.Body))}
	outgoing.Body, _ = body()
	if !request.Mutation {
		// These two let net/http send it again if an idle connection turns out to be closed. A nil header is not sent.
		outgoing.GetBody = body
		if _, given := header["Idempotency-Key"]; !given {
			header["Idempotency-Key"] = nil
		}
	}
	response, err := c.transport.RoundTrip(outgoing.WithContext(ctx))
	if err != nil {
		return nil, lost(ctx, err)
	}
	return response, nil
}

// lost classes an error in sending a request or in reading its answer.
func lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if query.CodeOf(err) != "" || errors.Is(err, sources.ErrAnswerTooLarge) {
		return err
	}
	return sources.Unavailable.Wrap(err)
}

func readBody(response *http.Response, request *sources.ServiceRequest, buffer []byte) ([]byte, error) {
	if response.ContentLength > int64(request.MaxBytes) {
		return nil, sources.ErrAnswerTooLarge
	}
	// One byte more than it announces lets the last read see the end without growing the buffer.
	for wanted := int(response.ContentLength) + 1; ; wanted = 2 * len(buffer) {
		if wanted = min(max(wanted, bytes.MinRead), request.MaxBytes+1); wanted > cap(buffer) {
			if request.Reserve != nil {
				if err := request.Reserve(wanted - len(buffer)); err != nil {
					return nil, err
				}
			}
			buffer = slices.Grow(buffer, wanted-len(buffer))
		}
		for len(buffer) < cap(buffer) {
			n, err := response.Body.Read(buffer[len(buffer):cap(buffer)])
			buffer = buffer[:len(buffer)+n]
			switch {
			case len(buffer) > request.MaxBytes:
				return nil, sources.ErrAnswerTooLarge
			case errors.Is(err, io.EOF):
				return buffer, nil
			case err != nil:
				return nil, err
			}
		}
	}
}

// refusal is nil for an answer in GraphQL's terms, which may come with any status.
func (c *Connector) refusal(response *http.Response, body []byte, capturing bool) error {
	status := response.StatusCode
	isObject := bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n"), []byte("{"))
	if status < http.StatusMultipleChoices && isObject {
		return nil
	}
	isGraphQL := isObject && (bytes.Contains(body, []byte(`"errors"`)) || bytes.Contains(body, []byte(`"data"`)))
	// With a client's own headers, a refusal may be of that one client, and says nothing of the service's health.
	ofClient := !capturing && len(c.Forward) > 0
	switch {
	case status >= http.StatusBadGateway:
	case status < http.StatusMultipleChoices:
		return sources.Unavailable.Errorf("it answered with %q, and not with JSON", response.Header.Get("Content-Type"))
	case status < http.StatusBadRequest:
		return sources.Unavailable.Errorf("%w: it answered %s, and qis follows no redirect: give the final address", sources.ErrNotSent, response.Status)
	case isGraphQL && (status != http.StatusTooManyRequests || ofClient):
		return nil
	case status == http.StatusUnauthorized && ofClient:
		return query.Errorf(query.Unauthenticated, "the service has refused the login")
	case status == http.StatusForbidden && ofClient:
		return query.Errorf(query.Forbidden, "the service has refused the login")
	case !capturing && slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, status):
		return sources.Invalid.Errorf("it answered %s", response.Status)
	case status < http.StatusInternalServerError:
		return sources.Unavailable.Errorf("%w: it answered %s", sources.ErrNotSent, response.Status)
	}
	return sources.Unavailable.Errorf("it answered %s", response.Status)
}
