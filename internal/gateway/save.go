package gateway

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/internal/store"
	"qis/versioning"
	"qis/versioning/repair"
)

// QueryEdit is a stored query as a curator submits it. What is nil stays as it is in an existing query,
// but for the settings of parameters that the text no longer names.
type QueryEdit struct {
	Name, SQL           string
	Description, Author *string
	Params              map[string]catalog.ParamSpec
	Cache, Refresh      *time.Duration
}

// definition is what the edit makes of old, which is nil for a new query.
func (e QueryEdit) definition(c *catalog.Catalog, old *catalog.Query) catalog.Query {
	definition := catalog.Query{Name: e.Name}
	if old != nil {
		definition = *old
	}
	if e.Description != nil {
		definition.Description = strings.TrimSpace(*e.Description)
	}
	if e.Author != nil {
		definition.Author = strings.TrimSpace(*e.Author)
	}
	if e.Params != nil {
		definition.Params = e.Params
	}
	if e.Cache != nil {
		if definition.Cache = *e.Cache; definition.Cache == 0 {
			definition.Refresh = 0
		}
	}
	if e.Refresh != nil {
		definition.Refresh = *e.Refresh
	}
	// The same text keeps its meaning. A new one is read against the sources as they are now.
	if definition.SQL = e.SQL; old == nil || old.SQL != e.SQL || !maps.Equal(old.Params, definition.Params) {
		definition.Baseline = c.Version
	}
	if e.Params == nil && len(definition.Params) > 0 && examine(c, &definition).err != nil {
		definition.Params = maps.Clone(definition.Params)
		maps.DeleteFunc(definition.Params, func(name string, _ catalog.ParamSpec) bool {
			return !regexp.MustCompile(":" + regexp.QuoteMeta(name) + `\b`).MatchString(e.SQL)
		})
	}
	return definition
}

// SaveQuery creates or revises a stored query. Unless forced, it refuses a change that breaks anything.
func (g *Gateway) SaveQuery(ctx context.Context, edit QueryEdit, force bool) (QueryStatus, error) {
	g.CatchUp(ctx)
	gen, err := g.curate(ctx, "save query", edit.Name, func(draft *versioning.Draft) error {
		breaks, err := g.putQuery(draft, edit)
		if err != nil {
			return err
		}
		return unlessForced(force, "save", edit.Name, breaks)
	})
	if err != nil {
		return QueryStatus{}, err
	}
	return gen.query(edit.Name).status(), nil
}

// ValidateQuery says what SaveQuery would make of a query, and what that would break. The name may be empty.
func (g *Gateway) ValidateQuery(ctx context.Context, edit QueryEdit) (status QueryStatus, breaks []string, err error) {
	c := g.Catalog(ctx).Whole()
	if edit.Name == "" {
		definition := edit.definition(c, nil)
		return examine(c, &definition).status(), nil, g.vet(c, &definition)
	}
	draft := versioning.Next(c, time.Now())
	if breaks, err = g.putQuery(draft, edit); err != nil {
		return QueryStatus{}, nil, err
	}
	c = draft.Catalog()
	return examine(c, c.Query(edit.Name)).status(), breaks, nil
}

// DeleteQuery deletes a stored query, and returns it as it was. Unless forced, it refuses while another reads it.
func (g *Gateway) DeleteQuery(ctx context.Context, name string, force bool) (deleted QueryStatus, err error) {
	_, err = g.curate(ctx, "delete query", name, func(draft *versioning.Draft) error {
		before := draft.Catalog()
		old := before.Query(name)
		switch {
		case old == nil:
			return fmt.Errorf("there is no stored query %q", name)
		case old.Declared:
			return readOnly(name)
		}
		deleted = examine(before, old).status()
		draft.DeleteQuery(name)
		return unlessForced(force, "delete", name, g.allBreakage(before, draft.Catalog()))
	})
	return deleted, err
}

// QueryRevisions lists the revisions of a stored query, oldest first.
func (g *Gateway) QueryRevisions(ctx context.Context, name string) ([]store.QueryRevision, error) {
	return g.config.Store.QueryRevisions(ctx, name)
}

func readOnly(name string) error {
	return fmt.Errorf("query %s is declared in qis.yaml, and can be changed only there", name)
}

func unlessForced(force bool, verb, name string, breaks []string) error {
	if force || len(breaks) == 0 {
		return nil
	}
	return fmt.Errorf("cannot %s query %s without force: true, since %s", verb, name, strings.Join(breaks, "; "))
}

// putQuery puts a sound query in a draft, and lists what that breaks.
func (g *Gateway) putQuery(draft *versioning.Draft, edit QueryEdit) ([]string, error) {
	before := draft.Catalog()
	old := before.Query(edit.Name)
	if old != nil && old.Declared {
		return nil, readOnly(edit.Name)
	}
	if err := draft.PutQuery(edit.definition(before, old)); err != nil {
		return nil, err
	}
	after := draft.Catalog()
	if err := cmp.Or(after.Query(edit.Name).CheckCache(), g.vet(after, after.Query(edit.Name))); err != nil {
		return nil, fmt.Errorf("query %s: %w", edit.Name, err)
	}
	return g.allBreakage(before, after), nil
}

// breakage lists what the clients of the stored queries that both catalogs have would lose.
func breakage(before, after *catalog.Catalog) []string {
	breaks := brokenViews(before, after)
	for _, old := range examineQueries(before) {
		definition := after.Query(old.Name)
		if definition == nil || old.err != nil {
			continue
		}
		now := examine(after, definition)
		was, _ := old.grade()
		if grade, reasons := now.grade(); now.err != nil || grade == repair.Broken && was != repair.Broken {
			breaks = append(breaks, fmt.Sprintf("%s would be broken (%s)", old.Name, reasons[0]))
			continue
		}
		for _, change := range slices.Concat(lostColumns(old.signature, now.signature), lostArguments(old.signature, now.signature)) {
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
