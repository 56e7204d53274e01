package restapi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/query"
	"qis/sources/rest"
	"qis/sources/rest/client"
	"qis/sources/rest/endpoint"
)

// numbered serves ids in pages of two, by page from 0 or by offset. Its rows differ in every answer.
func numbered(links bool, ids func() []int) http.HandlerFunc {
	var answers atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		all := ids()
		page, _ := strconv.Atoi(r.FormValue("page"))
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		start := min(2*page+offset, len(all))
		end := min(start+2, len(all))
		if links && end < len(all) {
			w.Header().Set("Link", fmt.Sprintf("</t?page=%d>; rel=next", page+1))
		}
		rows := []map[string]int{}
		for _, id := range all[start:end] {
			rows = append(rows, map[string]int{"id": id, "n": int(answers.Add(1))})
		}
		_ = json.NewEncoder(w).Encode(rows)
	}
}

func TestRowsThatMoveBetweenPagesAreNeverLostOrRepeated(t *testing.T) {
	var before []int
	for id := range 27 {
		before = append(before, id+1)
	}
	changes := map[string][]int{
		"the first deleted": before[1:], "a later one deleted": slices.Delete(slices.Clone(before), 14, 15), "most deleted": before[20:],
		"one inserted": append([]int{0}, before...), "one appended": append(slices.Clone(before), 28),
	}
	for _, paging := range []string{"link", "{page: page, first: 0}", "{offset: offset}"} {
		s := serve(t)
		s.handle("/t", numbered(paging == "link", func() []int { return before }))
		c := s.open("endpoints: {t: {path: /t, paging: " + paging + "}}")
		c.Expect(`{ s_t { id } }`, `{"s_t": `+harness.WithIDs(before...)+`}`)
		requests := len(s.asked())
		for name, after := range changes {
			for at := range requests {
				var count atomic.Int64
				s.handle("/t", numbered(paging == "link", func() []int {
					if count.Add(1) > int64(at) {
						return after
					}
					return before
				}))
				response := c.Ask(`{ s_t { id } }`)
				if slices.Equal(harness.Codes(response), []string{unavailable}) && name != "one appended" {
					continue
				}
				for _, id := range before {
					times := strings.Count(string(response.JSON()), fmt.Sprintf(`{"id":%d}`, id))
					if times != 1 && slices.Contains(after, id) {
						t.Fatalf("with %s, and %s after request %d, row %d comes %d times: %s", paging, name, at, id, times, response.JSON())
					}
				}
			}
		}
	}
}

func TestPageZeroAgainIsNotTakenForCountingFromOne(t *testing.T) {
	zero := `[{"id":1},{"id":2}]`
	s := serve(t, "/t", zero, "/t?page=1", zero, "/t?page=2", `[]`)
	c := s.open("endpoints: {t: {path: /t, paging: {page: page}}}")
	s.handle("/t?page=1", func(w http.ResponseWriter, _ *http.Request) {
		s.set("/t?page=1", `[{"id":3}]`)
		fmt.Fprint(w, zero)
	})
	expectFailure(c, `{ s_t { id } }`, unavailable, "moved")
	c.Expect(`{ s_t { id } }`, threeRows)
	s.set("/t?page=1", zero)
	expectFailure(c, `{ s_t { id } }`, unavailable, "repeats page 0")
}

func TestABrokenAnswerIsNotQuoted(t *testing.T) {
	s := serve(t, "/t", `[{"id":1}]`)
	c := s.open(`endpoints: {t: "/t?token=hunter2"}`)
	s.handle("/t", func(w http.ResponseWriter, r *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		defer connection.Close()
		fmt.Fprintf(connection, "%s\r\n\r\n", r.RequestURI)
	})
	if answer := string(c.Ask(`{ s_t { id } }`).JSON()); strings.Contains(answer, "hunter2") || !strings.Contains(answer, "not valid HTTP") {
		t.Errorf("the answer is %s", answer)
	}
}

// smallAccount refuses to hold more than a mebibyte.
type smallAccount struct{ limits.Account }

func (a *smallAccount) Take(ctx context.Context, bytes int) error {
	if a.Held()+bytes > 1<<20 {
		return query.Errorf(query.Overloaded, "too little memory")
	}
	return a.Account.Take(ctx, bytes)
}

func TestAnswersAreChargedToMemory(t *testing.T) {
	s := serve(t, "/t", ">ETag: \"1\"\n"+`[{"id":1,"tags":[{"n":1}]}]`)
	accounts := make(chan *smallAccount, 100)
	options := rest.Options{Client: client.Options{NewAccount: func() client.Account {
		account := &smallAccount{}
		accounts <- account
		return account
	}}}
	options.Endpoints.Declared = []endpoint.Declared{{Name: "t", Path: "/t"}}
	connector := must(rest.New(rest.Scheme+s.url, options))
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{{Name: "s", Connector: connector}}})
	c.Expect(`{ a: s_t { id } b: s_tags { n } }`, `{"a": [{"id": 1}], "b": [{"n": 1}]}`)
	s.set("/t", `[{"id":1,"tags":[]}`+strings.Repeat(" ", 2<<20)+`]`)
	cache := <-accounts
	expectFailure(c, `{ s_t { id } }`, "OVERLOADED", "too little memory")
	if cache.Held() == 0 {
		t.Error("the cache is not charged")
	}
	_ = connector.Close()
	accounts <- cache
	for len(accounts) > 0 {
		if held := (<-accounts).Held(); held != 0 {
			t.Errorf("%d bytes are not given back", held)
		}
	}
}
