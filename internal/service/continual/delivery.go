package continual

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"qis/internal/engine/access"
	"qis/internal/gateway/publisher/alerts"
	"qis/internal/store"
)

const (
	postTimeout   = 10 * time.Second
	firstPause    = 500 * time.Millisecond
	longestPause  = 5 * time.Minute
	mostRedirects = 5
)

// nextDelivery is when the query's webhook next needs a replica, or zero for never.
func (q *Query) nextDelivery() time.Time {
	switch box := q.Outbox; {
	case q.Undelivered() == 0:
		return time.Time{}
	case box.Claim != nil:
		return box.Claim.Until
	case box.Failures > 0:
		return box.Retry
	}
	return q.Saved
}

// deliver makes one attempt at a query's oldest undelivered notification.
func (s *Service) deliver(ctx context.Context, name string) error {
	q, err := s.amend(ctx, name, func(q *Query, _ *store.Writes) error {
		if !due(q.nextDelivery(), s.now()) {
			return errLost
		}
		q.Outbox.Claim = &Claim{Token: rand.Text(), Started: s.now(), Until: s.now().Add(lease)}
		return nil
	})
	if err != nil {
		return err
	}
	claim := q.Outbox.Claim
	var failure error
	s.hold(ctx, name, func(stored *Query) error {
		if !stored.Outbox.Claim.is(claim) {
			return errLost
		}
		stored.Outbox.Claim.Until = s.now().Add(lease)
		return nil
	}, func(ctx context.Context) { failure = s.send(ctx, q) })

	_, err = s.amend(context.WithoutCancel(ctx), name, func(stored *Query, _ *store.Writes) error {
		box := &stored.Outbox
		if !box.Claim.is(claim) {
			return errLost
		}
		switch box.Claim = nil; {
		case failure == nil:
			box.Delivered, box.Failures, box.Error = q.Outbox.Delivered+1, 0, ""
		case ctx.Err() == nil:
			const mostDoublings = 10
			box.Retry, box.Error = s.now().Add(min(firstPause<<min(box.Failures, mostDoublings), longestPause)), failure.Error()
			box.Failures++
		}
		return nil
	})
	if failure != nil && ctx.Err() == nil {
		s.config.Log.Warn("a notification was not delivered", "query", name, "error", failure)
	}
	return err
}

func (s *Service) send(ctx context.Context, q *Query) error {
	if err := s.checkWebhookLogin(q); err != nil {
		return err
	}
	webhook := q.Webhook
	if q.Declared {
		// The author of qis.yaml is an admin, and so has allowed its address.
		if webhook = s.settings.Load().webhookOf(q.Name); webhook == nil {
			return errors.New("the webhook is not in this replica's qis.yaml")
		}
	}
	hosts, err := s.Hosts(ctx)
	if err == nil && !q.Declared {
		err = hosts.admit(webhook.URL)
	}
	if err != nil {
		return err
	}
	record, err := s.notifications.Get(ctx, q.part(q.Outbox.Delivered+1))
	if err != nil || record.Revision == 0 {
		return err
	}
	n := record.Value
	if s.ownerCoverage(q) != access.Covered {
		n = n.withoutFindings()
	}
	body, err := json.Marshal(n)
	if err != nil {
		return err
	}
	client := &http.Client{Timeout: postTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// Only 307 and 308 keep the body.
		if next.Method != http.MethodPost || len(earlier) > mostRedirects {
			return http.ErrUseLastResponse
		}
		next.Header.Del("Referer") // the address may be a secret
		return hosts.admit(next.URL.String())
	}}
	return alerts.Post(ctx, client, webhook.URL, webhook.Secret, http.Header{"Qis-Notification-Id": {n.ID}}, body)
}
