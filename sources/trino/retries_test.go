package trino

import (
	"net/http"
	"testing"
	"time"

	"qis/catalog"
)

func TestRetriesFollowTheProtocol(t *testing.T) {
	inAMinute := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
	for _, c := range []struct {
		answer      reply
		least, most time.Duration
		again       bool
	}{
		{reply{status: 429, retryAfter: "2"}, 2 * time.Second, 2 * time.Second, true},
		{reply{status: 429, retryAfter: inAMinute}, 30 * time.Second, time.Minute, true},
		{reply{status: 429, retryAfter: "3600"}, 0, time.Hour, false},
		{reply{status: 429, retryAfter: "soon"}, 50 * time.Millisecond, 100 * time.Millisecond, true},
		{reply{status: 502}, 50 * time.Millisecond, 100 * time.Millisecond, true},
		{reply{status: 503}, 50 * time.Millisecond, 100 * time.Millisecond, true},
		{reply{status: 504}, 50 * time.Millisecond, 100 * time.Millisecond, true},
		{reply{status: 500}, 0, 0, false},
		{reply{status: 200}, 0, 0, false},
	} {
		pause, again := newRetries(http.MethodPost).after(c.answer)
		if again != c.again || pause < c.least || pause > c.most {
			t.Errorf("%+v: a pause of %s, again %t", c.answer, pause, again)
		}
	}
}

func TestAServerThatStaysBusyIsGivenUpOn(t *testing.T) {
	for _, answer := range []reply{{status: 503}, {status: 429}, {status: 429, retryAfter: "0"}} {
		r, again := newRetries(http.MethodGet), true
		for tries := 0; again && tries < 10_000; tries++ {
			_, again = r.after(answer)
		}
		if again {
			t.Errorf("%+v is retried without end", answer)
		}
	}
}

// A server sends these types as older ones to a client that does not list them among its capabilities.
func TestNewerTypesAreNoDrift(t *testing.T) {
	for _, c := range []struct {
		native, reported string
		same             bool
	}{
		{"number", "varchar", true}, {"array(number)", "array(varchar)", true}, {"variant", "json", true},
		{"array(variant)", "array(json)", true}, {"row(n number)", "row(n varchar)", true},
		{"number", "bigint", false}, {"variant", "varchar", false}, {"ipaddress", "varchar", false},
	} {
		column := &catalog.ColumnDef{Native: c.native}
		column.Type, column.Reading = mapType(c.native)
		if showsType(c.reported, column) != c.same {
			t.Errorf("%s sent as %s: the same is %t", c.native, c.reported, !c.same)
		}
	}
}
