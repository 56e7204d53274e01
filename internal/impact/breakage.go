package impact

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/versioning/repair"
)

// BrokenOperations names the persisted operations, continual queries and boards that work in one version and not in the next.
func BrokenOperations(before, after Inventory) (names []string) {
	inGraphQL := func(inv Inventory) []*Dependent {
		continual := inv.continualDependents()
		return slices.Concat(inv.operationDependents(), continual, boardDependents(inv.Saved.Boards, continual))
	}
	for _, c := range Compare(inGraphQL(before), inGraphQL(after)) {
		if c.Fails() {
			names = append(names, c.Now.label())
		}
	}
	return names
}

// Breakage lists all that clients would lose by a change to the stored queries.
func Breakage(before, after Inventory) []string {
	breaks := slices.Concat(brokenViews(before.Catalog, after.Catalog), brokenQueries(before.Queries, after.Catalog))
	for _, name := range BrokenOperations(before, after) {
		breaks = append(breaks, name+" would be broken")
	}
	return breaks
}

// brokenViews describes the views that work in one catalog and not in the next.
func brokenViews(before, after *catalog.Catalog) (breaks []string) {
	for _, c := range Compare(Views(before), Views(after)) {
		if c.Breaks() {
			breaks = append(breaks, fmt.Sprintf("view %s would be broken (%s)", c.Now.Name, c.Now.Reasons[0]))
		}
	}
	return breaks
}

// brokenQueries lists what the clients of the stored queries that both catalogs have would lose.
func brokenQueries(before []*StoredQuery, after *catalog.Catalog) (breaks []string) {
	for _, old := range before {
		definition := after.Query(old.Name)
		if definition == nil || old.Err != nil {
			continue
		}
		now := Examine(after, definition)
		if now.Err != nil || now.Grade == repair.Broken && old.Grade != repair.Broken {
			breaks = append(breaks, fmt.Sprintf("%s would be broken (%s)", old.Name, now.Reasons[0]))
			continue
		}
		for _, change := range slices.Concat(lostColumns(old.Signature, now.Signature), lostArguments(old.Signature, now.Signature)) {
			breaks = append(breaks, old.Name+" would "+change)
		}
	}
	return breaks
}

func lostColumns(old, now *schema.Stored) []string {
	var changes []string
	for _, column := range old.Columns {
		switch i := slices.IndexFunc(now.Columns, func(c schema.StoredColumn) bool { return c.Name == column.Name }); {
		case i < 0:
			changes = append(changes, "lose column "+column.Name)
		case now.Columns[i].Type != column.Type:
			changes = append(changes, fmt.Sprintf("give column %s as %s, not %s", column.Name, now.Columns[i].Type, column.Type))
		case column.NonNull && !now.Columns[i].NonNull:
			changes = append(changes, "make column "+column.Name+" nullable")
		}
	}
	return changes
}

func lostArguments(old, now *schema.Stored) []string {
	var changes []string
	before, after := old.Field().Arguments, now.Field().Arguments
	for _, argument := range before {
		if after.ForName(argument.Name) == nil {
			changes = append(changes, "lose parameter :"+argument.Name)
		}
	}
	for _, argument := range after {
		switch was := before.ForName(argument.Name); {
		case argument.Type.NonNull && (was == nil || !was.Type.NonNull):
			changes = append(changes, "require parameter :"+argument.Name)
		case was != nil && !was.Type.IsCompatible(argument.Type):
			changes = append(changes, fmt.Sprintf("take parameter :%s as %s, not %s", argument.Name, argument.Type, was.Type))
		}
	}
	return changes
}
