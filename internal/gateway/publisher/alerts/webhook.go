package alerts

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"qis/internal/store"
)

const (
	firstPause   = 250 * time.Millisecond
	longestPause = 5 * time.Minute
)

var client = &http.Client{
	Timeout: 10 * time.Second,
	// A redirect would send a signed alert to an address that nobody configured.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Webhook posts each alert to one address, in order and at least once.
type Webhook struct {
	feed        *Feed
	url, secret string
	log         *slog.Logger
	// delivered is the id of the last alert that the receiver took.
	delivered int64
}

// Webhook finds where an address left off. A new one starts with the next alert.
// The log knows it by number, since an address is often a secret.
func (f *Feed) Webhook(ctx context.Context, number int, address, secret string) (*Webhook, error) {
	delivered, known, err := f.store.Delivered(ctx, address)
	if err == nil && !known {
		if delivered, err = f.store.LastAlert(ctx); err == nil {
			err = f.store.MarkDelivered(ctx, address, delivered)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("webhook %d: %w", number, err)
	}
	return &Webhook{feed: f, url: address, secret: secret, log: f.log.With("webhook", number), delivered: delivered}, nil
}

// Run delivers until ctx ends. Of the replicas that share a store, one delivers at a time.
func (w *Webhook) Run(ctx context.Context) {
	w.feed.store.Lead(ctx, fmt.Sprintf("webhook %x", sha256.Sum256([]byte(w.url))), w.lead)
}

func (w *Webhook) lead(ctx context.Context) {
	// If this fails, alerts that another replica has delivered are repeated.
	if delivered, _, err := w.feed.store.Delivered(ctx, w.url); err == nil {
		w.delivered = max(w.delivered, delivered)
	}
	for batch := range w.feed.Follow(ctx, w.delivered) {
		for _, alert := range batch {
			if !w.deliver(ctx, alert) {
				break
			}
			w.delivered = alert.ID
		}
		if err := w.feed.store.MarkDelivered(context.WithoutCancel(ctx), w.url, w.delivered); err != nil {
			w.log.Error("a delivery cannot be recorded, and may be repeated", "error", err)
		}
	}
}

// deliver tries until the receiver takes the alert. It is false if ctx ends first.
func (w *Webhook) deliver(ctx context.Context, alert store.Alert) bool {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := w.post(ctx, alert)
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		w.log.Warn("an alert was not delivered", "alert", alert.ID, "error", err, "retry", pause)
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
}

func (w *Webhook) post(ctx context.Context, alert store.Alert) error {
	body, err := json.Marshal(alert)
	if err != nil {
		return err
	}
	return Post(ctx, client, w.url, w.secret, http.Header{"Qis-Alert-Id": {strconv.FormatInt(alert.ID, 10)}}, body)
}
