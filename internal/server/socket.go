package server

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"qis/internal/gateway"
	"qis/internal/panics"
	"qis/internal/service/auth"
)

const (
	socketProtocol = "graphql-transport-ws"
	initTimeout    = 10 * time.Second
)

// The protocol's close codes.
const (
	closeBadMessage    websocket.StatusCode = 4400
	closeUninitialized websocket.StatusCode = 4401
	closeForbidden     websocket.StatusCode = 4403
	closeBadProtocol   websocket.StatusCode = 4406
	closeInitTimeout   websocket.StatusCode = 4408
	closeDuplicateID   websocket.StatusCode = 4409
	closeSecondInit    websocket.StatusCode = 4429
)

type message struct {
	ID      string          `json:"id"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
}

// socket is one graphql-transport-ws connection.
type socket struct {
	server      *Server
	conn        *websocket.Conn
	header      http.Header
	credentials auth.Credentials
	visit       *visit
	// options is nil until the client has sent connection_init.
	options  *gateway.Options
	deadline *time.Timer
	workers  sync.WaitGroup

	mutex      sync.Mutex
	operations map[string]context.CancelFunc
	forbidden  bool
}

// orSocket takes the requests for a socket, whose clients log in once it is open.
func (s *Server) orSocket(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
			s.serveSocket(w, r)
		} else {
			next(w, r)
		}
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.sockets.Add(1)
	defer s.sockets.Done()
	const guardHasCheckedOrigin = true
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{socketProtocol}, InsecureSkipVerify: guardHasCheckedOrigin})
	if err != nil {
		return // Accept has answered.
	}
	c := &socket{server: s, conn: conn, visit: visitOf(w), header: r.Header.Clone(), credentials: s.auth.CredentialsOf(r), operations: map[string]context.CancelFunc{}}
	if conn.Subprotocol() != socketProtocol {
		c.close(closeBadProtocol, "Subprotocol not acceptable: use "+socketProtocol)
		return
	}
	conn.SetReadLimit(maxInit)
	c.visit.stream = true
	c.serve(c.visit.context(r.Context()))
}

func (c *socket) serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer c.workers.Wait()
	defer func() { _ = c.conn.CloseNow() }()
	defer cancel()
	defer context.AfterFunc(c.server.running, func() { c.close(websocket.StatusGoingAway, "qis is stopping") })()
	c.deadline = time.AfterFunc(initTimeout, func() { c.close(closeInitTimeout, "Connection initialisation timeout") })
	defer c.deadline.Stop()
	c.workers.Go(func() { every(ctx, keepAlive, func() { c.send("", "ping", nil) }) })

	for {
		_, text, err := c.conn.Read(ctx)
		if err != nil {
			return
		}
		var received message
		if refused := decode("a message", text, &received); refused != nil {
			c.close(closeBadMessage, refused.message)
			return
		}
		c.handle(ctx, received)
	}
}

func (c *socket) handle(ctx context.Context, received message) {
	switch received.Type {
	case "connection_init":
		c.initialize(ctx, received.Payload)
	case "subscribe":
		c.subscribe(ctx, received)
	case "complete":
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.forget(received.ID)
	case "ping":
		c.send("", "pong", received.Payload)
	case "pong":
	default:
		c.close(closeBadMessage, fmt.Sprintf("Unknown message type %q", received.Type))
	}
}

// send joins the message by hand, as encoding/json would parse the whole payload again.
func (c *socket) send(id, kind string, payload []byte) {
	text := fmt.Appendf(make([]byte, 0, len(payload)+len(id)+48), `{"type":%q`, kind)
	if id != "" {
		text = append(append(text, `,"id":`...), marshal(id)...)
	}
	if payload != nil {
		text = append(append(text, `,"payload":`...), payload...)
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if c.conn.Write(ctx, websocket.MessageText, append(text, '}')) != nil {
		_ = c.conn.CloseNow()
	}
}

func (c *socket) close(code websocket.StatusCode, reason string) {
	const maxReason = 123
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "")
	// Timers call it too, on goroutines of their own.
	panics.Run(c.server.log, "closing a socket", func() { _ = c.conn.Close(code, reason) })
}
