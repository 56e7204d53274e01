package curator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/internal/impact"
	"qis/query"
	"qis/query/scalar"
	"qis/versioning"
)

// Deprecate gives a reason not to use a table or column. An empty one takes that back.
func (s *Service) Deprecate(ctx context.Context, source, element, reason string) (*catalog.Source, error) {
	s.catchUpWith(ctx, source)
	return s.curateSource(ctx, "deprecate", source, element, func(draft *versioning.Draft) error {
		return draft.Deprecate(source, element, strings.TrimSpace(reason))
	})
}

// Restore revives a removed column from an expression. An empty one takes that back.
func (s *Service) Restore(ctx context.Context, source, element, sql string) (*catalog.Source, error) {
	s.catchUpWith(ctx, source)
	return s.curateSource(ctx, "restore", source, element, func(draft *versioning.Draft) error {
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
func (s *Service) Retire(ctx context.Context, source, element string, force bool) (*catalog.Source, error) {
	s.catchUpWith(ctx, source)
	return s.curateSource(ctx, "retire", source, element, func(draft *versioning.Draft) error {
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
		was, now := s.inventories(ctx, before, draft.Catalog())
		if users := impact.UsersOfRetired(was, now, deltas[0], isAdmin(ctx)); len(users) > 0 {
			return fmt.Errorf("cannot retire %s.%s, which is used by %s: change what uses it, or pass force: true", source, element, strings.Join(users, ", "))
		}
		return nil
	})
}
