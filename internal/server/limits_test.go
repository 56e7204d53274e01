package server_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/limits"
)

func startLimited(t testing.TB, change func(*limits.Limits)) *site {
	settings := &limits.Settings{All: limits.Default}
	change(&settings.All)
	return startWith(t, options{limits: settings})
}

func TestBodyAndRateAreLimited(t *testing.T) {
	startLimited(t, func(l *limits.Limits) { l.Body, l.Rate = 4<<10, limits.Rate{Count: 2, Per: time.Hour} }).check(t, []exchange{
		{"POST /graphql", "", byKey + strings.Repeat(" ", 4<<10), 413, "limits.body"},
		{"POST /graphql", "", byKey, 200, answer},
		{"POST /graphql", "", byKey, 429, "limits.rate"},
		{"GET /operations/at", "", "", 429, "Retry-After: 1"},
		{"GET /healthz", "", "", 200, ""},
	})
}

func TestEachRequestOfABatchIsAnsweredAndCounted(t *testing.T) {
	batch := func(requests ...string) string { return " [" + strings.Join(requests, ",") + "]" }
	start(t).check(t, []exchange{
		{"POST /graphql", "", batch(byKey, byKey), 200, "[" + answer + "," + answer + "]"},
		{"POST /graphql", "", batch("7", `{"query": "{"}`, byKey), 200, `"BAD_USER_INPUT"}}]},` + answer + "]"},
		{"POST /graphql", "", batch(), 400, "no requests"},
		{"POST /graphql", "", batch(slices.Repeat([]string{byKey}, 101)...), 413, "at most 100"},
		{"POST /graphql", "Accept: text/event-stream", batch(byKey), 406, "answered as JSON"},
	})
	startLimited(t, func(l *limits.Limits) { l.Rate = limits.Rate{Count: 2, Per: time.Hour} }).check(t, []exchange{
		{"POST /graphql", "", batch(byKey, byKey, byKey), 200, answer + `,{"errors":[{"message":"the caller has made more than 2`},
		{"POST /graphql", "", byKey, 429, "limits.rate"},
	})
}

func TestAClosedSubscriptionMakesRoomForAnother(t *testing.T) {
	s := startLimited(t, func(l *limits.Limits) { l.Subscriptions = 1 })
	subscribe := func() *http.Response {
		request, err := http.NewRequest(http.MethodPost, s.url+"/graphql", strings.NewReader(`{"query":"subscription { pharm_receptor { name } }"}`))
		must(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		return response
	}
	first := subscribe()
	s.check(t, []exchange{{"POST /graphql", "Accept: text/event-stream", byKey, 429, "limits.subscriptions"}, {"POST /graphql", "", byKey, 200, answer}})
	must(t, first.Body.Close())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		next := subscribe()
		if must(t, next.Body.Close()); next.StatusCode == http.StatusOK {
			return
		}
	}
	t.Error("the closed subscription still counts")
}
