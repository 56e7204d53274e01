package continual_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"qis/internal/service/continual"
)

// receiver notes each post that is signed with "s3cret", and answers as it is told to.
type receiver struct {
	*httptest.Server
	mutex    sync.Mutex
	status   int
	location string
	posts    []continual.Notification
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{status: http.StatusNoContent}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		body, mac := must(io.ReadAll(request.Body)), hmac.New(sha256.New, []byte("s3cret"))
		fmt.Fprintf(mac, "%s.%s", request.Header.Get("Qis-Timestamp"), body)
		var n continual.Notification
		must(0, json.Unmarshal(body, &n))
		if request.Header.Get("Qis-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) || request.Header.Get("Qis-Notification-Id") != n.ID {
			t.Errorf("headers %v for %s", request.Header, body)
		}
		r.posts = append(r.posts, n)
		w.Header().Set("Location", r.location)
		w.WriteHeader(r.status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) answer(status int, location string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.status, r.location = status, location
}

// got checks the numbers of the posts since it was last called.
func (r *receiver) got(t *testing.T, want ...int) (posts []continual.Notification) {
	t.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	posts, r.posts = r.posts, nil
	if !slices.EqualFunc(posts, want, func(n continual.Notification, number int) bool { return n.Number == number }) {
		t.Fatalf("got %+v, not numbers %v", posts, want)
	}
	return posts
}

func (l *lab) allow(receivers ...*receiver) {
	hosts := []string{}
	for _, r := range receivers {
		hosts = append(hosts, r.Listener.Addr().String())
	}
	l.expect(fmt.Sprintf(`mutation { qisSetWebhookHosts(hosts: %s) }`, must(json.Marshal(hosts))))
}

func (r *receiver) argument() string {
	return fmt.Sprintf(`, webhook: {url: %q, secret: "s3cret"}`, r.URL)
}

func TestWebhookGetsEachNotificationInOrderAtLeastOnce(t *testing.T) {
	l, hook := newLab(t), newReceiver(t)
	l.allow(hook)
	hook.answer(http.StatusBadGateway, "")
	l.save(frogs + ", history: 1" + hook.argument())
	for range 2 {
		l.addFrogs(1)
		l.pass(time.Hour)
	}
	tries := hook.got(t, 1, 1, 1)
	l.shows("webhook { pending error }", `{"webhook":{"pending":3,"error":"the receiver answered with status 502"}}`)
	hook.answer(http.StatusOK, "")
	l.pass(time.Minute)
	if posts := hook.got(t, 1, 2, 3); posts[0].ID != tries[0].ID || posts[0].ID == posts[1].ID || string(posts[2].Changes[0].Added) != `[{"id":4,"species":"wood"}]` {
		t.Errorf("%+v", posts)
	}
	l.keeps(1, 1)

	l.save(frogs + fmt.Sprintf(`, webhook: {url: %q}`, hook.URL)) // which keeps the secret
	l.addFrogs(40_000)
	l.pass(time.Hour)
	if large := hook.got(t, 4)[0]; !slices.Equal(large.Omitted, []string{"changes", "data"}) || *large.RowCount != 40_004 {
		t.Errorf("%v of %d rows", large.Omitted, *large.RowCount)
	}
}

func TestWebhooksAndTheirRedirectsGoOnlyToAllowedHosts(t *testing.T) {
	l, hook, other := newLab(t), newReceiver(t), newReceiver(t)
	l.allow(hook)
	l.expect(`mutation { qisSaveContinualQuery(name: "q", `+frogs+other.argument()+`) { name } }`, "may not go to")
	hook.answer(http.StatusTemporaryRedirect, other.URL)
	l.save(frogs + hook.argument())
	hook.got(t, 1)
	other.got(t)

	l.allow(other)
	l.pass(time.Minute)
	hook.got(t)
	l.expect(`{ qis { continualQuery(name: "q") { webhook { error } } } }`, "may not go to")

	l.allow(hook, other)
	l.pass(time.Minute)
	other.got(t, 1)
}
