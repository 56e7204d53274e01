package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// entry is a contender that has answered a work rightly for every value of its variable.
type entry struct {
	contender
	// exchanges is the file of those requests and answers, for wrk.lua.
	exchanges string
}

// check compares the contenders' answers with PostgreSQL's own.
func (l *lab) check(ctx context.Context, w work, contenders []contender, db database) (entries []entry, err error) {
	truths := make([][]byte, len(w.values))
	for i, n := range w.values {
		if err := db.QueryRow(ctx, w.truth, n).Scan(&truths[i]); err != nil {
			return nil, err
		}
	}
	for _, c := range contenders {
		if c.selection(w) == "" {
			continue
		}
		var exchanges []byte
		for i, n := range w.values {
			request := w.request(c.selection(w), n)
			answer, err := c.post(ctx, request, false)
			if err == nil {
				err = sameJSON(answer.Data.Result, truths[i])
			}
			if err != nil {
				return nil, fmt.Errorf("%s, %s, n = %d: %w", c.name, w.name, n, err)
			}
			exchanges = fmt.Appendf(exchanges, "%d %d\n%s%s", len(request), len(answer.body), request, answer.body)
		}
		e := entry{c, filepath.Join(l.scratch, w.name+"-"+c.name)}
		if err := os.WriteFile(e.exchanges, exchanges, 0o600); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// sameJSON ignores spacing, escapes and the order of an object's members, and nothing else.
func sameJSON(got, want []byte) (err error) {
	if got, err = canonical(got); err != nil {
		return err
	}
	if want, err = canonical(want); err != nil {
		return err
	}
	if bytes.Equal(got, want) {
		return nil
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-60)
	return fmt.Errorf("wrong answer, from byte %d:\n got %.200s\nwant %.200s", from, got[from:], want[from:])
}

func canonical(text []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("%.200q is not JSON: %w", text, err)
	}
	return json.Marshal(value)
}
