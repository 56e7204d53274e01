package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"
)

const (
	restRows    = 100_000
	restPerPage = 100
)

// restRow has the names of its columns, so that qis's answer is the same JSON as the pages'.
type restRow struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	City     string `json:"city"`
	Quantity int    `json:"quantity"`
	Paid     bool   `json:"paid"`
	Day      string `json:"day"`
	Note     string `json:"note"`
}

// restService gives its rows from memory, with a Link header.
type restService struct {
	rows []restRow
	// prepared, unless it is nil, has each page as JSON already.
	prepared [][]byte
}

func newRESTService(prepare bool) *restService {
	s := &restService{}
	for i := range restRows {
		day := fmt.Sprintf("2024-%02d-%02d", 1+i%12, 1+i%28)
		s.rows = append(s.rows, restRow{i, fmt.Sprint("Person ", i), fmt.Sprint("City ", i%500), i % 17, i%2 == 0, day, "one, two and three"})
	}
	for page := 0; prepare && page < restRows/restPerPage; page++ {
		s.prepared = append(s.prepared, s.encode(page))
	}
	return s
}

func (s *restService) encode(page int) []byte {
	text, _ := json.Marshal(s.rows[page*restPerPage : (page+1)*restPerPage])
	return text
}

func (s *restService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	if (page+1)*restPerPage < restRows {
		w.Header().Set("Link", fmt.Sprintf(`</people?page=%d>; rel="next"`, page+1))
	}
	var text []byte
	if s.prepared != nil {
		text = s.prepared[page]
	} else {
		text = s.encode(page)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	_, _ = w.Write(text)
}

// fetchPages follows the links, and parses no body.
func fetchPages(ctx context.Context, origin string) (time.Duration, error) {
	start := time.Now()
	var body bytes.Buffer
	for path := "/people"; path != ""; {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+path, nil)
		if err != nil {
			return 0, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, err
		}
		body.Reset()
		_, err = io.Copy(&body, response.Body)
		_ = response.Body.Close()
		if err != nil {
			return 0, err
		}
		path, _, _ = strings.Cut(strings.TrimPrefix(response.Header.Get("Link"), "<"), ">")
	}
	return time.Since(start), nil
}

// readPages gives the median times of qis and of the pages alone, which take turns.
func (l *lab) readPages(ctx context.Context, name string, service *restService) (ours, alone time.Duration, err error) {
	const rounds = 11
	server := httptest.NewServer(service)
	defer server.Close()
	config := fmt.Sprintf("sources: {s: {url: rest+%s, endpoints: {people: {path: /people, key: id}}}}", server.URL)
	qis, err := l.startQis(ctx, name, config, "--watch", "0")
	if err != nil {
		return 0, 0, err
	}
	defer qis.stop()
	request := requestOf("{ result: s_people { id name city quantity paid day note } }")
	checked, err := qis.post(ctx, request, false)
	if err != nil {
		return 0, 0, err
	}
	want, _ := json.Marshal(service.rows)
	if err := sameJSON(checked.Data.Result, want); err != nil {
		return 0, 0, err
	}
	oursAll := make([]time.Duration, rounds)
	aloneAll := make([]time.Duration, rounds)
	for i := range rounds {
		if oursAll[i], err = qis.time(ctx, request, checked.body); err != nil {
			return 0, 0, err
		}
		if aloneAll[i], err = fetchPages(ctx, server.URL); err != nil {
			return 0, 0, err
		}
	}
	return median(oursAll), median(aloneAll), nil
}

func measureREST(ctx context.Context, l *lab, card *scorecard) error {
	const target = 1.5
	for _, prepared := range []bool{false, true} {
		ours, alone, err := l.readPages(ctx, fmt.Sprint("rest-", prepared), newRESTService(prepared))
		if err != nil {
			return err
		}
		ratio := ours.Seconds() / alone.Seconds()
		measured := fmt.Sprintf("%s, %.2f times the %s of the pages alone", rounded(ours), ratio, rounded(alone))
		if prepared {
			card.note("REST: the same, where the service has its pages ready", measured)
		} else {
			card.judge("REST: 100,000 rows in 1,000 pages", measured, "1.5 times", ratio <= target)
		}
	}
	return nil
}
