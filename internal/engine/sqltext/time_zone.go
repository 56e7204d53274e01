package sqltext

import (
	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// atTimeZone binds a call that has the zone first, and then the moment.
func atTimeZone(in invocation) query.Expr {
	zone := in.args[0]
	if !zone.isString() {
		panic(zone.at.Errorf("AT TIME ZONE needs a zone written as a string, such as 'America/New_York'"))
	}
	if _, err := scalar.Zone(zone.literal.Text); err != nil {
		panic(zone.at.Errorf("%s", err))
	}
	name := query.Literal(stringType, zone.literal.Text)
	moment := in.args[1]
	if moment.currentType().Is(catalog.LocalDateTime) {
		return query.Apply(query.OpAtTimeZone, catalog.DateTime.Type(), in.settle(moment), name)
	}
	// As in PostgreSQL, a date or a string is a DateTime here.
	instant := in.as(moment, catalog.DateTime.Type(), "AT TIME ZONE")
	return query.Apply(query.OpAtTimeZone, catalog.LocalDateTime.Type(), instant, name)
}
