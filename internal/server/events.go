package server

import (
	"bytes"
	"context"
	"net/http"
	"sync"
	"time"

	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/query"
)

// eventStream writes server-sent events. A write that fails ends the operation.
type eventStream struct {
	mutex  sync.Mutex
	writer http.ResponseWriter
	cancel context.CancelFunc
}

// serveEvents runs one operation in the distinct connections mode of graphql-sse.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request, request gateway.Request) {
	v := visitOf(w)
	closeStream, tooMany := s.openStream(v, "sse")
	if tooMany != nil {
		(&refusal{http.StatusTooManyRequests, tooMany.Code, tooMany.Message}).write(w, mediaJSON)
		return
	}
	defer closeStream()
	ctx, cancel := context.WithCancel(r.Context())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	defer context.AfterFunc(s.running, cancel)()

	w.Header()["Content-Type"] = mediaEvents.header
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	stream := &eventStream{writer: w, cancel: cancel}
	stream.send(":", nil)
	workers.Go(func() { every(ctx, keepAlive, func() { stream.send(":", nil) }) })
	s.watchLogin(ctx, &workers, s.auth.CredentialsOf(r), func(why *query.Error) {
		cancel()
		stream.send("event: next\ndata: ", refusalOf(why).json())
	})

	for response := range s.gateway.Subscribe(ctx, request) {
		if ctx.Err() == nil {
			v.note(response)
			stream.send("event: next\ndata: ", oneLine(response.JSON()))
		}
		response.Release()
	}
	// A stream that a shutdown or the end of its login cuts is not complete, and its client should connect again.
	if ctx.Err() == nil {
		stream.send("event: complete\ndata:", nil)
	}
}

func (e *eventStream) send(head string, data []byte) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	control := http.NewResponseController(e.writer)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
	for _, part := range [][]byte{[]byte(head), data, []byte("\n\n")} {
		_, _ = e.writer.Write(part) // Flush reports the failure.
	}
	if control.Flush() != nil {
		e.cancel()
	}
	_ = control.SetWriteDeadline(time.Time{})
}

// oneLine removes line breaks, which would end an event. In JSON they can only be white space, as a JSON column may hold.
func oneLine(document []byte) []byte {
	if !bytes.ContainsAny(document, "\r\n") {
		return document
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(document, []byte("\n"), nil), []byte("\r"), nil)
}

func every(ctx context.Context, interval time.Duration, act func()) {
	for range limits.Every(ctx, interval) {
		panics.Run(nil, "a keep-alive", act)
	}
}
