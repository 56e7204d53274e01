// Package relay stands between a client and a server on loopback, to delay what passes and to count the round trips.
package relay

import (
	"net"
	"net/url"
	"slices"
	"sync/atomic"
	"time"
)

// Relay passes on every connection that is made to its URL.
type Relay struct {
	// URL is the server's, with the relay's address.
	URL string

	listener net.Listener
	trips    atomic.Int64
}

// Start relays to the server that a URL names. Each answer of the server is held back for the delay.
func Start(serverURL string, delay time.Duration) (*Relay, error) {
	address, err := url.Parse(serverURL)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener}
	go r.accept(address.Host, delay)
	address.Host = listener.Addr().String()
	r.URL = address.String()
	return r, nil
}

// Trips counts the times that the server has begun to answer what a client sent.
func (r *Relay) Trips() int64 { return r.trips.Load() }

// Close takes no more connections.
func (r *Relay) Close() { _ = r.listener.Close() }

func (r *Relay) accept(target string, delay time.Duration) {
	for {
		client, err := r.listener.Accept()
		if err != nil {
			return
		}
		server, err := net.Dial("tcp", target)
		if err != nil {
			_ = client.Close()
			continue
		}
		var asked atomic.Bool
		go pass(client, server, 0, func() { asked.Store(true) })
		go pass(server, client, delay, func() {
			if asked.Swap(false) {
				r.trips.Add(1)
			}
		})
	}
}

type packet struct {
	due   time.Time
	bytes []byte
}

// pass goes on reading while earlier bytes are held back, as a long wire would.
func pass(from, to net.Conn, delay time.Duration, onRead func()) {
	const inFlight = 1024
	wire := make(chan packet, inFlight)
	defer close(wire)
	go func() {
		defer to.Close()
		for p := range wire {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.bytes) // the reader of that connection finds that it has ended
		}
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		onRead()
		wire <- packet{time.Now().Add(delay), slices.Clone(buffer[:n])}
	}
}
