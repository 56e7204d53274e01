package services_test

import (
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/impact"
	"qis/internal/service/continual"
)

func TestAConditionMayNotTestAFieldThatItsServiceHasDropped(t *testing.T) {
	s := openShop(t, "")
	unchanged := func(was *access.Caller) (*access.Caller, error) { return was, nil }
	queries := must(continual.Open(continual.Config{Gateway: s.Gateway, Store: s.Current().Config.Store, Current: unchanged}))
	t.Cleanup(queries.Close)
	s.products.change("price: Int!", "")
	s.capture()
	save := func(condition string) error {
		d := continual.Definition{Reading: impact.Reading{GraphQL: prices}, Trigger: "daily", Notify: continual.Notify{Condition: condition}}
		_, err := queries.Save(harness.AsOwner(t), "q", d, nil)
		return err
	}
	if err := save("name = 'Anvil'"); err != nil {
		t.Error(err)
	}
	err := save("price IS NULL")
	if err == nil {
		t.Fatal("a condition on price was accepted")
	}
	expectText(t, err.Error(), "the column price of result has no values")
}
