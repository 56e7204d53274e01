// Command pages is a REST service that gives 100,000 rows from memory, 100 to a page, with a Link header.
// At /people it writes each page when it is asked. At /prepared it has them all written already.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"strconv"
)

const (
	pages   = 1000
	perPage = 100
)

type person struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	City     string `json:"city"`
	Quantity int    `json:"quantity"`
	Paid     bool   `json:"paid"`
	Day      string `json:"day"`
	Note     string `json:"note"`
}

func serve(textOf func(page int) []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		if page >= pages {
			http.NotFound(w, r)
			return
		}
		if page+1 < pages {
			w.Header().Set("Link", fmt.Sprintf(`<%s?page=%d>; rel="next"`, r.URL.Path, page+1))
		}
		text := textOf(page)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		_, _ = w.Write(text)
	}
}

func main() {
	var people []person
	for i := range pages * perPage {
		day := fmt.Sprintf("2024-%02d-%02d", 1+i%12, 1+i%28)
		people = append(people, person{i, fmt.Sprint("Person ", i), fmt.Sprint("City ", i%500), i % 17, i%2 == 0, day, "one, two and three"})
	}
	encode := func(page int) []byte {
		text, _ := json.Marshal(people[page*perPage : (page+1)*perPage])
		return text
	}
	var prepared [][]byte
	for page := range pages {
		prepared = append(prepared, encode(page))
	}
	http.Handle("/people", serve(encode))
	http.Handle("/prepared", serve(func(page int) []byte { return prepared[page] }))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/people\n", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}
