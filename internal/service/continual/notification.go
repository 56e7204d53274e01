package continual

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"qis/internal/service/sheet"
	"qis/internal/store"
	"qis/query"
)

// mostNewsBytes keeps a notification within what receivers commonly take.
const mostNewsBytes = 900 << 10

// NewsKind is what a notification tells of.
type NewsKind string

// The kinds of notification.
const (
	ResultNews    NewsKind = "RESULT"
	FailedNews    NewsKind = "FAILED"
	RecoveredNews NewsKind = "RECOVERED"
	StoppedNews   NewsKind = "STOPPED"
	EndedNews     NewsKind = "ENDED"
)

// Notification is news for the owner of a query. Its JSON is a webhook's body.
type Notification struct {
	ID      string    `json:"id"`
	Number  int       `json:"number"`
	Query   string    `json:"query"`
	At      time.Time `json:"at"`
	Kind    NewsKind  `json:"kind"`
	Message string    `json:"message"`
	Run     int       `json:"run,omitempty"`

	RowCount *int64          `json:"rowCount,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
	Changes  []RowChanges    `json:"changes,omitzero"`
	Notices  []query.Notice  `json:"notices,omitempty"`
	// Omitted names the members that are left out.
	Omitted []string `json:"omitted,omitempty"`
}

// Outbox numbers a query's notifications, and says how far its webhook has come.
type Outbox struct {
	// Those after Dropped and up to Last are kept. LastResult is the last that told of a result.
	Dropped    int `json:"dropped,omitempty"`
	Last       int `json:"last,omitempty"`
	LastResult int `json:"lastResult,omitempty"`

	Delivered int    `json:"delivered,omitempty"`
	Claim     *Claim `json:"claim,omitempty"`
	// Failures counts the failed attempts at the next delivery, and Error is that of the last.
	Failures int       `json:"failures,omitempty"`
	Error    string    `json:"error,omitempty"`
	Retry    time.Time `json:"retry,omitzero"`
}

// Undelivered is how many notifications the query's webhook has yet to take.
func (q *Query) Undelivered() int {
	if q.Webhook == nil {
		return 0
	}
	return q.Outbox.Last - q.Outbox.Delivered
}

func (t *turn) tell(kind NewsKind, message string) *Notification {
	t.news = append(t.news, Notification{Kind: kind, Message: strings.TrimRight(message, ".") + "."})
	return &t.news[len(t.news)-1]
}

// tellResult sends the latest result, with how it differs from the last one sent.
func (t *turn) tellResult(ctx context.Context, reason string) error {
	q := t.q
	latest, err := t.resultOf(ctx, q.Latest)
	if latest == nil {
		return err
	}
	var changes []sheet.Changes
	if !q.Background() && (q.Told == nil || q.Told.Result != q.Latest.Result) {
		old, err := t.knownAt(ctx, q.Told)
		if err != nil {
			return err
		}
		now, err := latest.known()
		if err != nil {
			return err
		}
		changes = compareAll(old, now)
	}
	n := t.tell(ResultNews, fmt.Sprintf("%s%s has %s%s", q.Name, reason, plural(q.Latest.RowCount, "row"), summarize(latest.Layouts, changes)))
	n.Run, n.RowCount, n.Notices = q.Latest.Number, &q.Latest.RowCount, q.Latest.Notices
	n.Data, n.Changes = latest.Data, listChanges(changes)
	size := 0
	for _, c := range n.Changes {
		size += len(c.Added) + len(c.Changed) + len(c.Before) + len(c.Removed)
	}
	if size > mostNewsBytes {
		size, n.Changes, n.Omitted = 0, nil, append(n.Omitted, "changes")
	}
	if size+len(n.Data) > mostNewsBytes {
		n.Data, n.Omitted = nil, append(n.Omitted, "data")
	}
	q.Told = q.Latest
	return nil
}

// summarize leaves out sheets of counts, whose rows are not the rows that they count.
func summarize(layouts []sheet.Layout, changes []sheet.Changes) string {
	var added, changed, removed int
	for i, c := range changes {
		if layouts[i].Count == "" {
			added, changed, removed = added+len(c.Added.Rows), changed+len(c.Changed.Rows), removed+len(c.Removed.Rows)
		}
	}
	if added+changed+removed == 0 {
		return ""
	}
	return fmt.Sprintf(": %d added, %d changed, %d removed", added, changed, removed)
}

// post gives a notification its number, and stores it.
func (s *Service) post(q *Query, also *store.Writes, n Notification) {
	q.Outbox.Last++
	n.ID, n.Number, n.Query, n.At = q.part(q.Outbox.Last), q.Outbox.Last, q.Name, s.now()
	if n.Kind == ResultNews {
		q.Outbox.LastResult = n.Number
	}
	s.notifications.Put(also, n.ID, &n)
}

func (s *Service) dropNotifications(q *Query, also *store.Writes) {
	for number := q.Outbox.Dropped + 1; number <= q.Outbox.Last; number++ {
		s.notifications.Put(also, q.part(number), nil)
	}
	q.Outbox = Outbox{Dropped: q.Outbox.Last, Last: q.Outbox.Last, Delivered: q.Outbox.Last}
}

// Notifications gives those of a query that come after a number and are still kept.
func (s *Service) Notifications(ctx context.Context, q *Query, after int) (kept []*Notification, _ error) {
	for number := max(after, q.Outbox.Dropped) + 1; number <= q.Outbox.Last; number++ {
		record, err := s.notifications.Get(ctx, q.part(number))
		if err != nil {
			return nil, err
		}
		switch n := record.Value; {
		case record.Revision == 0:
		case q.Withheld == "":
			kept = append(kept, &n)
		case n.Kind != ResultNews: // that there was one would tell of a change to the rows
			kept = append(kept, new(n.withoutFindings()))
		}
	}
	return kept, nil
}
