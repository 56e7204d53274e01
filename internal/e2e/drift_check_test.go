package e2e

import (
	"fmt"
	"testing"

	"qis/internal/app"
	"qis/internal/declare"
	"qis/internal/gateway"
	"qis/resolvers"
)

func TestDriftForecastTrustsIdsOnlyWithinAnEpoch(t *testing.T) {
	const rename = "ALTER TABLE gene RENAME location TO locus"
	db := newPostgres(t, genesAndProteins)
	c := open(t, gateway.Config{
		Sources: []gateway.Source{db.connect("s")},
		Queries: []declare.Query{storedQuery("at", "SELECT id FROM s.gene WHERE location = '1p'")},
	})
	forecast := func(migrated database) string {
		source := migrated.connect("s")
		defer source.Connector.Close()
		impact := must(app.Trial{Baseline: c.Catalog(t.Context()), Migrated: source}.Forecast(asOwner(t), gateway.Config{Static: new(resolvers.Services).Static})).Impacts[0]
		return fmt.Sprint(impact.Was.Grade, " ", impact.Now.Grade, " ", impact.Breaks())
	}
	expect := func(migrated database, want string) {
		t.Helper()
		if got := forecast(migrated); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect(newPostgres(t, genesAndProteins+rename), "OK BROKEN true")
	db.exec(t, rename)
	expect(db, "OK REPAIRED false")
	db.exec(t, "ALTER TABLE gene DROP locus")
	must(c.Capture(t.Context(), "s"))
	expect(db, "BROKEN BROKEN false")
}
