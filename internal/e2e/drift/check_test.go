package drift

import (
	"fmt"
	"testing"

	"qis/internal/app"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/resolvers"
)

func TestDriftForecastTrustsIdsOnlyWithinAnEpoch(t *testing.T) {
	t.Parallel()
	const rename = "ALTER TABLE gene RENAME location TO locus"
	db := harness.NewPostgres(t, harness.GenesAndProteins)
	c := harness.Open(t, gateway.Config{
		Sources: []gateway.Source{db.Connect("s")},
		Queries: []declare.Query{harness.StoredQuery("at", "SELECT id FROM s.gene WHERE location = '1p'")},
	})
	forecast := func(migrated harness.Database) string {
		source := migrated.Connect("s")
		defer source.Connector.Close()
		impact := must(app.Trial{Baseline: c.Catalog(t.Context()), Migrated: source}.Forecast(harness.AsOwner(t), gateway.Config{Static: new(resolvers.Services).Static})).Impacts[0]
		return fmt.Sprint(impact.Was.Grade, " ", impact.Now.Grade, " ", impact.Breaks())
	}
	expect := func(migrated harness.Database, want string) {
		t.Helper()
		if got := forecast(migrated); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect(harness.NewPostgres(t, harness.GenesAndProteins+rename), "OK BROKEN true")
	db.Exec(t, rename)
	expect(db, "OK REPAIRED false")
	db.Exec(t, "ALTER TABLE gene DROP locus")
	must(c.Capture(t.Context(), "s"))
	expect(db, "BROKEN BROKEN false")
}
