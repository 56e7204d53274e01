package access_test

import (
	"fmt"
	"testing"

	"qis/internal/engine/access"
	"qis/internal/testkit/catalogtest"
	"qis/query"
)

func callerWith(t *testing.T, claims string) *access.Caller {
	return &access.Caller{Role: "clerk", Claims: catalogtest.Object(t, claims)}
}

func TestClaimsBecomeArguments(t *testing.T) {
	h := shop(t)
	for _, c := range []struct{ rule, claims, want string }{
		{"id = :id", `{"id": 7}`, "7"},
		{"id = :id", `{"id": "7"}`, "7"},
		{"id = :id", `{"id": "seven"}`, "denied"},
		{"id = :id", `{"id": null}`, "denied"},
		{"id = :id", `{"id": [7]}`, "denied"},
		{"id = :id", "", "denied"},
		{"id IN (:ids)", `{"ids": [1, 2]}`, "[1 2]"},
		{"id IN (:ids)", `{"ids": 1}`, "[1]"},
		{"id IN (:ids)", `{"ids": []}`, "[]"},
		{"id IN (:ids)", `{"ids": [1, "two"]}`, "denied"},
		{"region = :org.region", `{"org": {"region": "N"}}`, "N"},
		{"region = :org.region", `{"org.region": "N"}`, "denied"},
	} {
		authorized := authorize(t, h, policyOf(h, role("clerk", grant("shop.buyer", c.rule))), `{ buyer { id } }`)
		args, err := authorized.Args(nil, callerWith(t, c.claims))
		var got string
		switch {
		case err != nil && err.Code == query.Forbidden:
			got = "denied"
		case len(args) != 1:
			got = fmt.Sprint(args, err)
		case args[0].Set != nil:
			got = fmt.Sprintf("%s", args[0].Set)
		default:
			got = string(args[0].Value)
		}
		if got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.rule, c.claims, got, c.want)
		}
	}
}

func TestALackingClaimDropsOnlyItsOwnRule(t *testing.T) {
	h := shop(t)
	policy := policyOf(h, role("self", grant("shop.buyer", "id = :id")), role("area", grant("shop.buyer", "region = :region")), heir("clerk", "self", "area"))
	for claims, want := range map[string]string{
		`{"id": 1, "region": "N"}`: "((buyer.id = $0) OR (buyer.region = $1))",
		`{"region": "N"}`:          "(buyer.region = $0)",
		`{}`:                       "denied",
	} {
		wantRead(t, h, policy.For(policy.Lacking(callerWith(t, claims))), `{ buyer { id } }`, want)
	}
}

func TestCallersShareResultsOnlyIfTheirRulesReadTheSame(t *testing.T) {
	h := shop(t)
	policy := policyOf(h, role("clerk", grant("shop.buyer", "region IN (:regions)")))
	authorized := authorize(t, h, policy, `{ buyer { id } }`)
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"regions": ["N"], "name": "Ann"}`, `{"regions": "N", "name": "Bob"}`, true},
		{`{"regions": ["N"]}`, `{"regions": ["S"]}`, false},
		{`{"regions": ["N", "E"]}`, `{"regions": ["NE"]}`, false},
		{`{"regions": []}`, `{}`, false},
	} {
		a, b := callerWith(t, c.a), callerWith(t, c.b)
		sameResults := string(authorized.AppendKey(nil, a)) == string(authorized.AppendKey(nil, b))
		samePolicy := policy.Key(a) == policy.Key(b)
		if sameResults != c.same || samePolicy != c.same {
			t.Errorf("%s and %s: results %v and policy %v, want %v", c.a, c.b, sameResults, samePolicy, c.same)
		}
	}
}
