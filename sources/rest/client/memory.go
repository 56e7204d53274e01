package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"qis/sources"
)

// Account is a share of the process's memory. It is safe for concurrent use.
type Account interface {
	// Take fails with a coded error, or that of ctx, where too little is free.
	Take(ctx context.Context, bytes int) error
	Give(bytes int)
	// Close gives back all.
	Close()
}

// uncounted is the Account of a client that has been given none.
type uncounted struct{}

func (uncounted) Take(context.Context, int) error { return nil }
func (uncounted) Give(int)                        {}
func (uncounted) Close()                          {}

// heldAnswers is how many answers one reader has at once: the last, the one being read, and those on their way.
const heldAnswers = 4

// room is the memory of one reader. It holds as much as the largest few of its answers.
type room struct {
	account Account
	mutex   sync.Mutex
	sizes   [heldAnswers]int
}

type roomKey struct{}

// Hold gives a context whose answers count against the process's memory, until release is called.
func (c *Client) Hold(ctx context.Context) (held context.Context, release func()) {
	r := &room{account: c.NewAccount()}
	return context.WithValue(ctx, roomKey{}, r), r.account.Close
}

// keep takes over the bytes of an answer, and gives back those of the smallest.
func (r *room) keep(size int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.account.Give(min(size, r.sizes[0]))
	r.sizes[0] = max(size, r.sizes[0])
	slices.Sort(r.sizes[:])
}

var errTooLarge = sources.Unavailable.Errorf("its answer is larger than the limit of %d MiB", MaxBody>>20)

// readBody takes the memory for a body before it uses it.
func readBody(ctx context.Context, response *http.Response) ([]byte, error) {
	const usualSize = 32 << 10
	r, isHeld := ctx.Value(roomKey{}).(*room)
	if !isHeld {
		r = &room{account: uncounted{}}
	}
	if response.ContentLength > MaxBody {
		return nil, errTooLarge
	}
	size := usualSize
	if response.ContentLength >= 0 {
		size = int(response.ContentLength) + 1 // with room to meet the end
	}
	var body []byte
	defer func() { r.keep(cap(body)) }()
	for len(body) <= MaxBody {
		if len(body) == cap(body) {
			if err := r.account.Take(ctx, size-cap(body)); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, size), body...)
			size = min(2*size, MaxBody+1)
		}
		count, err := response.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+count]
		switch {
		case errors.Is(err, io.EOF) && len(body) <= MaxBody:
			return body, nil
		case err != nil && len(body) <= MaxBody:
			return nil, err
		}
	}
	return nil, errTooLarge
}
