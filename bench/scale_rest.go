package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"time"
)

// fetchPages follows the links of a list, and gives each body to take. It parses none.
func fetchPages(ctx context.Context, origin, path string, take func(body []byte)) (time.Duration, error) {
	start := time.Now()
	var body bytes.Buffer
	for path != "" {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, origin+path, nil)
		if err != nil {
			return 0, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, err
		}
		body.Reset()
		_, err = body.ReadFrom(response.Body)
		_ = response.Body.Close()
		if err != nil {
			return 0, err
		}
		take(body.Bytes())
		path, _, _ = strings.Cut(strings.TrimPrefix(response.Header.Get("Link"), "<"), ">")
	}
	return time.Since(start), nil
}

// readPages gives the median times of qis and of the pages alone, which take turns.
func readPages(ctx context.Context, qis *server, origin, list string) (ours, alone time.Duration, err error) {
	const rounds = 11
	request := requestOf("{ result: s_" + list + " { id name city quantity paid day note } }")
	checked, err := qis.post(ctx, request, false)
	if err != nil {
		return 0, 0, err
	}
	var rows []string
	if _, err := fetchPages(ctx, origin, "/"+list, func(body []byte) { rows = append(rows, string(body[1:len(body)-1])) }); err != nil {
		return 0, 0, err
	}
	if err := sameJSON(checked.Data.Result, []byte("["+strings.Join(rows, ",")+"]")); err != nil {
		return 0, 0, err
	}
	oursAll := make([]time.Duration, rounds)
	aloneAll := make([]time.Duration, rounds)
	for i := range rounds {
		if oursAll[i], err = qis.time(ctx, request, checked.body); err != nil {
			return 0, 0, err
		}
		if aloneAll[i], err = fetchPages(ctx, origin, "/"+list, func([]byte) {}); err != nil {
			return 0, 0, err
		}
	}
	return median(oursAll), median(aloneAll), nil
}

func measureREST(ctx context.Context, l *lab, card *scorecard) error {
	const target = 1.5
	program, err := l.build(ctx, "pages", "./bench/pages")
	if err != nil {
		return err
	}
	service, err := startServer(exec.CommandContext(ctx, program))
	if err != nil {
		return err
	}
	defer service.stop()
	origin := strings.TrimSuffix(service.url, "/people")
	config := fmt.Sprintf("sources: {s: {url: rest+%s, endpoints: {people: {path: /people, key: id}, prepared: {path: /prepared, key: id}}}}", origin)
	qis, err := l.startQis(ctx, "rest", config, "--watch", "0")
	if err != nil {
		return err
	}
	defer qis.stop()
	for _, list := range []string{"people", "prepared"} {
		ours, alone, err := readPages(ctx, qis, origin, list)
		if err != nil {
			return err
		}
		ratio := ours.Seconds() / alone.Seconds()
		measured := fmt.Sprintf("%s, %.2f times the %s of the pages alone", rounded(ours), ratio, rounded(alone))
		if list == "prepared" {
			card.note("REST: the same, where the service has its pages ready", measured)
		} else {
			card.judge("REST: 100,000 rows in 1,000 pages", measured, "1.5 times", ratio <= target)
		}
	}
	return nil
}
