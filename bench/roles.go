package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// ruledConfig puts a rule with a claim on every table that the works read. All rows meet it, so the answers stay the same.
const ruledConfig = chinookConfig + `roles:
  listener:
    tables:
      music.artist: {rows: "artist_id <> :blocked"}
      music.album: {rows: "artist_id <> :blocked"}
      music.track: {rows: "media_type_id <> :blocked"}
      music.genre: {rows: "genre_id <> :blocked"}
      sales.invoice_line: {rows: "invoice_id <> :blocked"}
auth:
  keys: [{key: %q, role: listener, claims: {blocked: 0}}]
`

func keyOf(role string) string { return "the-benchmarks-key-of-" + role }

func (l *lab) startRuled(ctx context.Context, data chinook) (*server, error) {
	key := keyOf("listener")
	qis, err := l.startQis(ctx, ruledName, fmt.Sprintf(ruledConfig, data.music.url, data.sales.url, key))
	if err == nil {
		qis.key = key
	}
	return qis, err
}

const roleCount = 20

// wideRoles gives each role all the tables under a rule of its own, and lists the columns of a hundred.
func wideRoles() string {
	var roles, keys strings.Builder
	for role := range roleCount {
		name := fmt.Sprint("r", role)
		fmt.Fprintf(&roles, "  %s:\n    tables:\n      x.*: {rows: \"id <> :blocked AND id > -%d\"}\n", name, role)
		for table := range 100 {
			fmt.Fprintf(&roles, "      x.t%d: {columns: [id, parent_id, c%d]}\n", 100*role+table+1, role%18+1)
		}
		fmt.Fprintf(&keys, "    - {key: %s, role: %s, claims: {blocked: 0}}\n", keyOf(name), name)
	}
	return "\nroles:\n" + roles.String() + "auth:\n  keys:\n" + keys.String()
}

// measureRoles starts on an empty catalog. A role's schema is built at its first request, so each role sends one.
func measureRoles(ctx context.Context, l *lab, config string, card *scorecard) error {
	qis, err := l.startQis(ctx, "roles", config+wideRoles(), "--watch", "0")
	if err != nil {
		return err
	}
	defer qis.stop()
	var ready time.Duration
	for role := range roleCount {
		qis.key = keyOf(fmt.Sprint("r", role))
		if ready, err = timeToFirstAnswer(ctx, qis); err != nil {
			return err
		}
		if role == 0 {
			card.judgeTime("5,000 tables, 20 roles: start to first answer", ready, 10*time.Second)
		}
	}
	card.judgeTime("5,000 tables, 20 roles: start to an answer for each role", ready, 10*time.Second)
	return card.judgePeak("5,000 tables, 20 roles: peak memory by then", qis, 1000)
}
