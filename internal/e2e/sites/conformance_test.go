package sites

import (
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/sources/sourcetest"
	"qis/sources/sqlgen"
)

var postgresTypes = map[catalog.Kind]string{
	catalog.Int: "int", catalog.BigInt: "bigint", catalog.Decimal: "numeric(30,3)", catalog.Float: "float8", catalog.Boolean: "bool",
	catalog.String: "text", catalog.Date: "date", catalog.Time: "time", catalog.LocalDateTime: "timestamp", catalog.DateTime: "timestamptz",
	catalog.UUID: "uuid", catalog.Bytes: "bytea", catalog.JSON: "jsonb",
}

// conformingSite is an empty PostgreSQL database behind a site.
func conformingSite(t *testing.T) sourcetest.Source {
	db := harness.NewPostgres(t, "SELECT")
	source := db.Connect("lab")
	source.Options.Writable = true
	return sourcetest.Source{
		Connector: harness.NewSite(t, gateway.Config{Sources: []gateway.Source{source}}).AsSource("s", "admin").Connector,
		Write: func(table sourcetest.Table) {
			db.Exec(t, table.SQL(
				func(kind catalog.Kind) string { return postgresTypes[kind] },
				func(_ catalog.Kind, text string) string { return sourcetest.Quoted(text) }))
		},
		Drop:     func(name string) { db.Exec(t, "DROP TABLE "+sqlgen.QuoteIdentifier(name)) },
		Complete: true,
	}
}

func TestSiteConformance(t *testing.T) { sourcetest.Run(t, conformingSite) }

func TestSiteConformanceOfWrites(t *testing.T) { sourcetest.RunWrites(t, conformingSite) }
