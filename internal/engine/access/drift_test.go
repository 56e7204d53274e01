package access_test

import (
	"testing"

	"qis/internal/testkit/catalogtest"
	"qis/versioning/repair"
)

// No change at a source may widen what a role reads.

func TestARuleFollowsRenames(t *testing.T) {
	h := catalogtest.New(t).Capture("shop", "buyer#1(id#1*, card#2:String, region#3:String)")
	clerk := role("clerk", grant("shop.*", ""), grant("shop.buyer", "region = 'N'", "id"))
	declare(h, clerk)
	h.Capture("shop", "client#1(id#1*, card#2:String, area#3:String)")

	policy := policyOf(h, clerk)
	wantGrade(t, policy, repair.Repaired, "is now client")
	wantRead(t, h, policy, `{ buyer { id } }`, "(client.area = 'N')")
	wantRead(t, h, policy, `{ client { id } }`, "(client.area = 'N')")
	wantRead(t, h, policy, `{ client { card } }`, "denied")
}

func TestARuleThatNoLongerHoldsDeniesItsTable(t *testing.T) {
	for after, reason := range map[string]string{
		"buyer#1(id#1*)":                 "does not hold",
		"buyer#1(id#1*, level#2:String)": "has changed from Int to String",
	} {
		h := catalogtest.New(t).Capture("shop", "buyer#1(id#1*, level#2)")
		clerk := role("clerk", grant("shop.buyer", "level < '10'"))
		declare(h, clerk)
		h.Capture("shop", after)

		policy := policyOf(h, clerk)
		wantGrade(t, policy, repair.Broken, reason)
		wantRead(t, h, policy, `{ buyer { id } }`, "denied")
		if mistakes := policy.Review().Mistakes; len(mistakes) > 0 {
			t.Errorf("%s: drift counts as a mistake in the role: %+v", after, mistakes)
		}
	}
}

func TestOnlyAGrantOfAllColumnsGainsNewOnes(t *testing.T) {
	h := catalogtest.New(t).Capture("shop", "buyer(id*)").Capture("shop", "buyer(id*, card:String)")
	wantVisible(t, policyOf(h, role("all", grant("shop.buyer", ""))), "buyer(id, card)")
	wantVisible(t, policyOf(h, role("listed", grant("shop.buyer", "", "id"))), "buyer(id)")
}

func TestAPatternsRuleClosesTheTablesThatItDoesNotFit(t *testing.T) {
	h := catalogtest.New(t).Capture("shop", "a(id*, tenant)", "b(id*, tenant)", "c(id*)")
	policy := policyOf(h, role("clerk", grant("shop.*", "tenant = 1")))
	wantVisible(t, policy, "a(id, tenant) b(id, tenant)")
	wantRead(t, h, policy, `{ b { id } }`, "(b.tenant = 1)")
	wantRead(t, h, policy, `{ c { id } }`, "denied")
}

func TestAPatternBesideARestrictedTableGrantsNoCopy(t *testing.T) {
	h := catalogtest.New(t).Capture("shop", "buyer#1(id*, card:String)")
	open := role("open", grant("shop.*", ""))
	careful := role("careful", grant("shop.*", ""), grant("shop.buyer", "", "id"))
	declare(h, open, careful)
	h.Capture("shop", "buyer#1(id*, card:String)", "buyer_new#2(id*, card:String)")

	wantVisible(t, policyOf(h, open), "buyer(id, card) buyer_new(id, card)")
	wantVisible(t, policyOf(h, careful), "buyer(id)")
	wantRead(t, h, policyOf(h, careful), `{ buyer_new { card } }`, "denied")
	wantGrade(t, policyOf(h, careful), repair.Partial, "may be a copy")

	accept(h, "buyer_new")
	wantRead(t, h, policyOf(h, careful), `{ buyer_new { card } }`, "all rows")
}

func TestAHiddenTableThatTakesAGrantedNameIsDenied(t *testing.T) {
	h := catalogtest.New(t).Capture("shop", "notice#1(id#1*, text#2:String)", "secret#2(id#1*, text#2:String)")
	clerk := role("clerk", grant("shop.notice", ""))
	declare(h, clerk)
	h.Capture("shop", "notice#2(id#1*, text#2:String)")

	wantRead(t, h, policyOf(h, clerk), `{ notice { text } }`, "denied")
	wantRead(t, h, policyOf(h, clerk), `{ secret { text } }`, "denied")
	wantGrade(t, policyOf(h, clerk), repair.Broken, "another table has taken the name shop.notice")
	wantRead(t, h, policyOf(h, role("both", grant("shop.*", ""))), `{ notice { text } }`, "all rows")

	accept(h, "notice")
	wantRead(t, h, policyOf(h, clerk), `{ notice { text } }`, "all rows")
}

func TestAHiddenColumnThatTakesAGrantedNameIsDenied(t *testing.T) {
	h := catalogtest.New(t).Capture("shop", "buyer#1(id#1*, note#2:String, card#3:String)")
	clerk := role("clerk", grant("shop.buyer", "", "id", "note"))
	declare(h, clerk)
	h.Capture("shop", "buyer#1(id#1*, note#3:String)")

	policy := policyOf(h, clerk)
	wantRead(t, h, policy, `{ buyer { id } }`, "all rows")
	wantRead(t, h, policy, `{ buyer { note } }`, "denied")
	wantRead(t, h, policy, `{ buyer { card } }`, "denied")
	wantGrade(t, policy, repair.Broken, "another column has taken the name buyer.note")
}
