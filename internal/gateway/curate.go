package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/store"
	"qis/query"
	"qis/query/scalar"
	"qis/versioning"
)

var errEphemeral = query.Errorf(query.Forbidden, "this qis does not write to its catalog: send the mutation to qis serve")

// mistake marks an error as the caller's.
func mistake(err error) error {
	if err == nil {
		return nil
	}
	return query.Errorf(codeOfMistake(err), "%v", err)
}

// curate publishes a curator's decision. Whatever edit refuses is the curator's mistake.
func (g *Gateway) curate(ctx context.Context, action, detail string, edit func(*versioning.Draft) error) (*generation, error) {
	if g.config.Ephemeral {
		return nil, errEphemeral
	}
	// The decision may rest on one that another replica has just taken.
	if err := g.Follow(ctx); err != nil {
		return nil, err
	}
	caller, denied := g.caller(ctx)
	if denied != nil {
		return nil, denied
	}
	return g.publish(ctx, store.AuditEntry{Actor: caller.Name, Action: action, Detail: detail}, nil, func(draft *versioning.Draft) error {
		if err := edit(draft); err != nil {
			return mistake(err)
		}
		before, after := g.current.Load(), draft.Catalog()
		return cmp.Or(g.refuseUnlessAdmin(ctx, before, after), refuseOrphans(before, after))
	})
}

// curateSource is curate for a decision about a source's element. It returns the source as that leaves it.
func (g *Gateway) curateSource(ctx context.Context, action, source, element string, edit func(*versioning.Draft) error) (*catalog.Source, error) {
	if _, err := g.source(source); err != nil {
		return nil, err
	}
	if g.current.Load().catalog.Source(source) == nil {
		return nil, &query.Error{Code: query.SourceUnavailable, Element: source, Message: "source " + source + " has never been captured"}
	}
	gen, err := g.curate(ctx, action, strings.TrimSuffix(source+"."+element, "."), edit)
	if err != nil {
		return nil, err
	}
	return gen.catalog.Source(source), nil
}

// catchUpWith looks at a source before a decision that follows a migration, which the watcher may not have seen yet.
func (g *Gateway) catchUpWith(ctx context.Context, source string) {
	g.catchUp(ctx, g.current.Load(), []string{source})
}

// Deprecate gives a reason not to use a table or column. An empty one takes that back.
func (g *Gateway) Deprecate(ctx context.Context, source, element, reason string) (*catalog.Source, error) {
	g.catchUpWith(ctx, source)
	return g.curateSource(ctx, "deprecate", source, element, func(draft *versioning.Draft) error {
		return draft.Deprecate(source, element, strings.TrimSpace(reason))
	})
}

// Restore revives a removed column from an expression. An empty one takes that back.
func (g *Gateway) Restore(ctx context.Context, source, element, sql string) (*catalog.Source, error) {
	g.catchUpWith(ctx, source)
	return g.curateSource(ctx, "restore", source, element, func(draft *versioning.Draft) error {
		if sql == "" {
			return draft.Restore(source, element, "")
		}
		_, _, err := restoreChecked(draft, source, element, sql)
		return err
	})
}

// restoreChecked restores a column in a draft. It lists the columns that the expression reads, and then the column itself.
func restoreChecked(draft *versioning.Draft, source, element, sql string) (*catalog.Table, []*catalog.Column, error) {
	if err := draft.Restore(source, element, sql); err != nil {
		return nil, nil, err
	}
	c := draft.Catalog()
	table, column, err := versioning.Resolve(c, source, element)
	if err != nil {
		return nil, nil, err
	}
	gives, inputs, err := bindRestoration(c, table, column)
	if i := slices.IndexFunc(inputs, func(c *catalog.Column) bool { return c.Status != catalog.Live && c.Status != catalog.Renamed }); i >= 0 {
		err = fmt.Errorf("the expression reads %s, which the source no longer has", catalog.QuoteName(inputs[i].Name))
	} else if wanted := column.Current().Type; err == nil && !scalar.Castable(gives, wanted) {
		err = fmt.Errorf("the expression gives %s, and the field is %s", gives, wanted)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot restore %s.%s: %w", source, element, err)
	}
	return table, append(inputs, column), nil
}

// bindRestoration gives the type of a restored column's expression, and the columns that it reads.
func bindRestoration(c *catalog.Catalog, table *catalog.Table, column *catalog.Column) (catalog.Type, []*catalog.Column, error) {
	e, reads, err := sqltext.BindExpression(column.Expression, table, sqltext.Env{Catalog: c, Baseline: column.ExpressionAt, Slots: &query.Slots{}})
	if err != nil {
		return catalog.Type{}, nil, err
	}
	inputs := make([]*catalog.Column, len(reads))
	for i, read := range reads {
		inputs[i] = table.ColumnByID(read.Column)
	}
	return e.Type(), inputs, nil
}

// Retire takes something deprecated out of the schema. Unless forced, it refuses while anything stored uses it.
func (g *Gateway) Retire(ctx context.Context, source, element string, force bool) (*catalog.Source, error) {
	g.catchUpWith(ctx, source)
	return g.curateSource(ctx, "retire", source, element, func(draft *versioning.Draft) error {
		if element == "" {
			return errors.New("name the table or column to retire")
		}
		before := draft.Catalog()
		if err := draft.Retire(source, element); err != nil || force {
			return err
		}
		// The delta says which element the name meant. There is none if it had been retired before.
		_, deltas := draft.Finish()
		if len(deltas) == 0 {
			return nil
		}
		if users := g.usersOfRetired(ctx, before, draft.Catalog(), deltas[0]); len(users) > 0 {
			return fmt.Errorf("cannot retire %s.%s, which is used by %s: change what uses it, or pass force: true", source, element, strings.Join(users, ", "))
		}
		return nil
	})
}
