package queries

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

// The moments lie around changes of offset: by an hour, by half an hour, by a whole day, and from local mean time.
const momentsAroundChanges = `
	CREATE TABLE moment AS SELECT row_number() OVER () AS id, ts, ts AT TIME ZONE 'UTC' AS tz, ts::date AS day
	FROM unnest('{2024-03-10,2024-03-31,2024-04-07,2024-10-06,2024-10-27,2024-11-03,2011-12-30,1883-11-18,2100-03-14}'::timestamp[]) change,
		generate_series(change - interval '15 hours', change + interval '30 hours', '15 minutes') ts;
	INSERT INTO moment VALUES (0, NULL, NULL, NULL), (-1, 'infinity', '-infinity', 'infinity'),
		(-2, '2024-11-03 01:59:59.999999', '2024-11-03 05:59:59.999999Z', NULL);`

func TestAtTimeZoneAgreesWithPostgreSQL(t *testing.T) {
	db := harness.NewPostgres(t, momentsAroundChanges)
	var queries []declare.Query
	for _, zone := range []string{"UTC", "America/New_York", "Europe/Dublin", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu", "Etc/GMT+5"} {
		outputs := strings.ReplaceAll(`id, ts AT TIME ZONE $ AS a, tz AT TIME ZONE $ AS b, day AT TIME ZONE $ AS c,
			(ts AT TIME ZONE 'UTC') AT TIME ZONE $ AS d, tz AT TIME ZONE $ AT TIME ZONE 'Asia/Tokyo' AS e,
			day::timestamp AT TIME ZONE $ AS f, ts AT TIME ZONE $ < tz AS g, '2024-07-01 12:00:00+02' AT TIME ZONE $ AS h`, "$", "'"+zone+"'")
		name := fmt.Sprint("zone", len(queries))
		db.Exec(t, "CREATE VIEW "+name+" AS SELECT "+outputs+" FROM moment")
		queries = append(queries, harness.StoredQuery(name, "SELECT "+outputs+" FROM s.moment ORDER BY id"))
	}
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Queries: queries})
	for _, q := range queries {
		const fields = ` { id a b c d e f g h } }`
		want := c.Ask("{ rows: s_" + q.Name + "(order_by: {id: asc})" + fields)
		if len(want.Errors) > 0 || len(want.Data) < 100_000 {
			t.Fatalf("PostgreSQL gives %.500s", want.JSON())
		}
		c.Expect("{ rows: "+q.Name+fields, string(want.Data), harness.DriftUnconvertible) // JSON cannot show infinity
	}
}
