// Command handler answers the benchmark's five requests with code written for each alone.
// It is the limit that a general gateway is measured against: it reads no GraphQL and cancels nothing.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
)

type request struct {
	OperationName string
	Variables     struct{ N json.Number }
}

// answer appends the value of a request's one root field.
type answer func(out []byte, n []byte) ([]byte, error)

type handler map[string]answer

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: handler MUSIC_URL SALES_URL")
	}
	log.Fatal(serve(os.Args[1], os.Args[2]))
}

func serve(musicURL, salesURL string) error {
	var s store
	var err error
	if s.music, err = connect(context.Background(), musicURL); err != nil {
		return err
	}
	if s.sales, err = connect(context.Background(), salesURL); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/graphql\n", listener.Addr())
	return http.Serve(listener, handler{"Q1": s.album, "Q2": s.albums, "Q3": s.artists, "Q4": s.tracks, "Q5": s.lines})
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var asked request
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &asked)
	}
	respond := h[asked.OperationName]
	if err != nil || respond == nil {
		http.Error(w, "expected JSON with an operationName from Q1 to Q5", http.StatusBadRequest)
		return
	}

	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	out, err := respond(append((*buffer)[:0], `{"data":{"result":`...), []byte(asked.Variables.N))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	out = append(out, "}}"...)
	*buffer = out
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(out)))
	_, _ = w.Write(out)
}
