package server

import (
	"context"
	"net"
	"net/http"
)

// httpBuffer is the size of net/http's buffer. It sends a longer response in two writes, the first of
// this size, and the second costs as much as a small query does: a system call, and waking the client again.
const httpBuffer = 4096

// gatheringConn can send two writes as one.
type gatheringConn struct {
	*net.TCPConn
	holdNext bool
	held     []byte
}

func (c *gatheringConn) Write(p []byte) (int, error) {
	switch {
	case c.holdNext:
		c.holdNext = false
		c.held = append(c.held, p...)
		return len(p), nil
	case len(c.held) == 0:
		return c.TCPConn.Write(p)
	}
	both, held := net.Buffers{c.held, p}, len(c.held)
	c.held = c.held[:0]
	n, err := both.WriteTo(c.TCPConn)
	return max(int(n)-held, 0), err
}

type gatheringListener struct{ net.Listener }

func (l gatheringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &gatheringConn{TCPConn: tcp}, err
	}
	return conn, err
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// respondAtOnce is respond in one write to the network.
func respondAtOnce(w http.ResponseWriter, r *http.Request, status int, format *media, body []byte) {
	conn, gathers := r.Context().Value(connKey{}).(*gatheringConn)
	if !gathers || len(body) < httpBuffer {
		respond(w, status, format, body)
		return
	}
	conn.holdNext = true
	respond(w, status, format, body)
	_ = http.NewResponseController(w).Flush() // A client that has left cannot be told.
	conn.holdNext = false
	if len(conn.held) > 0 {
		_, _ = conn.Write(nil)
	}
}
