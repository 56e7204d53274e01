package e2e

import (
	"testing"

	"qis/catalog"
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
func conformingSite(t *testing.T, config gateway.Config) sourcetest.Source {
	db := newPostgres(t, "SELECT")
	config.Sources = []gateway.Source{db.connect("lab")}
	return sourcetest.Source{
		Connector: newSite(t, config).source("s", "admin").Connector,
		Write: func(table sourcetest.Table) {
			db.exec(t, table.SQL(
				func(kind catalog.Kind) string { return postgresTypes[kind] },
				func(_ catalog.Kind, text string) string { return sourcetest.Quoted(text) }))
		},
		Drop:     func(name string) { db.exec(t, "DROP TABLE "+sqlgen.QuoteIdentifier(name)) },
		Complete: true,
	}
}

func TestSiteConformance(t *testing.T) {
	sourcetest.Run(t, func(t *testing.T) sourcetest.Source { return conformingSite(t, gateway.Config{}) })
}
