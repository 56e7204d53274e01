package access

import (
	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/query"
)

// guardRootField is guard for a scan of a service's root field. Within a stored query or a view the role needs no
// grant of the fields, but what the service's schema asks of their readers holds there too.
func (z *authorizer) guardRootField(scan *query.Scan) *query.Error {
	check := func(typeName, field string) *query.Error {
		if !scan.Granted && published.Of(z.Catalog()).Binding(typeName, field) == nil {
			z.result.ruledBy = z.Role.Name
			return &query.Error{Code: query.Forbidden, Message: "the rows are denied", Cause: errNotGranted}
		}
		return z.unmet(published.Of(z.all.catalog).Binding(typeName, field))
	}
	if err := check(catalog.QueryType, scan.Field.Name); err != nil {
		return err
	}
	for _, column := range scan.Columns {
		if err := check(scan.Field.Type, column.Def.Name); err != nil {
			return err
		}
	}
	return nil
}
