package graphql

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"qis/sources"
	"qis/sources/webclient"
)

// Subscribe implements sources.Service. It speaks graphql-transport-ws, or graphql-sse to a service that takes no WebSocket.
func (c *Connector) Subscribe(ctx context.Context, request *sources.ServiceRequest) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if err := c.subscribe(ctx, request, func(event []byte) bool { return yield(event, nil) }); err != nil {
			yield(nil, lost(ctx, err))
		}
	}
}

func (c *Connector) subscribe(ctx context.Context, request *sources.ServiceRequest, yield func([]byte) bool) error {
	address, err := c.addressOf(request)
	if err != nil {
		return err
	}
	header, err := c.header(ctx, address, request, false)
	if err != nil {
		return err
	}
	if c.Subscriptions != "" {
		if address, err = url.Parse(c.Subscriptions); err != nil {
			return errors.New("the address under subscriptions is not a URL")
		}
	}
	conn, err := c.dial(ctx, address, header)
	if err == nil {
		defer conn.CloseNow() //nolint:errcheck // nothing more is to be read
		return followSocket(ctx, conn, header, request, yield)
	}
	if strings.HasPrefix(address.Scheme, "ws") || errors.Is(err, sources.ErrNotSent) {
		return errors.New("it takes no WebSocket for graphql-transport-ws") // the library's error has the whole URL
	}
	return c.followEvents(ctx, address, header, request, yield)
}

const socketProtocol = "graphql-transport-ws"

func (c *Connector) dial(ctx context.Context, address *url.URL, header http.Header) (*websocket.Conn, error) {
	client := &http.Client{
		Transport: c.transport, Timeout: webclient.ConnectTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	options := &websocket.DialOptions{HTTPClient: client, HTTPHeader: header, Subprotocols: []string{socketProtocol}}
	conn, _, err := websocket.Dial(ctx, address.String(), options) //nolint:bodyclose // the library closes it
	if err == nil && conn.Subprotocol() != socketProtocol {
		return nil, errors.Join(errors.New("it speaks another protocol"), conn.CloseNow())
	}
	return conn, err
}

// message is one of graphql-transport-ws.
type message struct {
	ID      string          `json:"id,omitempty"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload,omitempty"`
}

func followSocket(ctx context.Context, conn *websocket.Conn, header http.Header, request *sources.ServiceRequest, yield func([]byte) bool) error {
	send := func(m message) error {
		text, _ := json.Marshal(m) // its payload is qis's own JSON
		return conn.Write(ctx, websocket.MessageText, text)
	}
	// Servers look for a login in the first message, since a browser can put none in the handshake.
	parameters := map[string]string{}
	for name := range header {
		parameters[name] = header.Get(name)
		parameters[strings.ToLower(name)] = header.Get(name)
	}
	payload, _ := json.Marshal(parameters) // it holds only text
	conn.SetReadLimit(int64(request.MaxBytes))
	for err := send(message{Type: "connection_init", Payload: payload}); ; {
		var text []byte
		var received message
		if err == nil {
			_, text, err = conn.Read(ctx)
		}
		if err == nil {
			err = json.Unmarshal(text, &received)
		}
		switch {
		case errors.Is(err, websocket.ErrMessageTooBig):
			return sources.ErrAnswerTooLarge
		case err != nil:
			return err
		case received.Type == "connection_ack":
			err = send(message{ID: "1", Type: "subscribe", Payload: request.Body})
		case received.Type == "ping":
			err = send(message{Type: "pong"})
		case received.Type == "error":
			yield([]byte(`{"errors":` + string(received.Payload) + `}`))
			return nil
		case received.Type == "complete", received.Type == "next" && !yield(received.Payload):
			return nil
		}
	}
}

func (c *Connector) followEvents(ctx context.Context, address *url.URL, header http.Header, request *sources.ServiceRequest, yield func([]byte) bool) error {
	const media = "text/event-stream"
	header.Set("Accept", media)
	response, err := c.post(ctx, address, header, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), media) { // it has refused, or has only one answer
		body, err := readBody(response, request, nil)
		if err == nil {
			err = c.refusal(response, body, false)
		}
		if err == nil {
			yield(body)
		}
		return err
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, request.MaxBytes)
	var kind string
	var data []byte
	for lines.Scan() {
		name, value, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		switch {
		case string(name) == "event":
			kind = strings.TrimSpace(string(value))
		case string(name) == "data" && len(data)+len(value) > request.MaxBytes:
			return sources.ErrAnswerTooLarge
		case string(name) == "data":
			data = append(append(data, value...), '\n')
		case len(lines.Bytes()) > 0:
		case kind == "complete", len(bytes.TrimSpace(data)) > 0 && !yield(data):
			return nil
		default:
			kind, data = "", nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return sources.ErrAnswerTooLarge
	}
	return errors.Join(io.ErrUnexpectedEOF, lines.Err()) // events may be missing, since it never said that it was complete
}
