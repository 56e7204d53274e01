package declare

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/engine/sqltext"
	"qis/internal/impact"
	"qis/versioning"
)

// Query is a stored query from qis.yaml. Place, such as "qis.yaml:12", goes before error messages.
type Query struct {
	catalog.Query
	Place string
}

// declareQueries makes the catalog's declared queries those of the configuration.
func (d *Declaration) declareQueries(draft *versioning.Draft) error {
	before := draft.Catalog()
	for _, old := range before.Queries {
		if old.Declared && !slices.ContainsFunc(d.Queries, func(q Query) bool { return q.Name == old.Name }) {
			draft.DeleteQuery(old.Name)
		}
	}
	var errs []error
	for _, declared := range d.Queries {
		definition := declared.Query
		definition.Declared = true
		definition.Baseline = 0
		old := before.Query(declared.Name)
		if old != nil && old.SQL == definition.SQL && maps.Equal(old.Params, definition.Params) {
			definition.Baseline = old.Baseline
		}
		if err := draft.PutQuery(definition); err != nil {
			errs = append(errs, d.placed(declared.Name, err))
		}
	}
	return errors.Join(append(errs, d.DeclareViews(draft), d.bindWaitingQueries(draft))...)
}

// bindWaitingQueries gives a baseline to each query that binds for the first time. A query goes on
// waiting, with no error, for a source or table that has never been readable.
func (d *Declaration) bindWaitingQueries(draft *versioning.Draft) error {
	var errs []error
	c := draft.Catalog()
	unreadable := slices.ContainsFunc(c.Sources, func(s *catalog.Source) bool { return !s.Detached && len(s.Unreadable) > 0 })
	for _, waiting := range c.Queries {
		if waiting.Baseline != 0 {
			continue
		}
		definition := *waiting
		err := d.Vet(c, &definition)
		if err == nil {
			definition.Baseline = draft.Version()
			err = draft.PutQuery(definition)
		}
		if unbound, ok := errors.AsType[*sqltext.Error](err); ok && (unreadable || slices.Contains(d.SourceNames(), unbound.UnknownSource)) {
			d.Log.Warn("a stored query waits for a source", "query", definition.Name, "error", err)
		} else if err != nil {
			errs = append(errs, d.placed(definition.Name, err))
		}
	}
	return errors.Join(errs...)
}

// Vet finds what is wrong with a new definition: in its text, or in the defaults of its parameters.
func (d *Declaration) Vet(c *catalog.Catalog, definition *catalog.Query) error {
	stored := impact.Examine(c, definition)
	if stored.Err != nil {
		return stored.Err
	}
	scalars := schema.Build(d.Static, &catalog.Catalog{}, nil)
	for _, parameter := range lower.Parameters(stored.Signature) {
		var err *gqlerror.Error
		if parameter.DefaultValue != nil {
			err = lower.CheckDefault(scalars.Schema, parameter)
		}
		if err != nil {
			return fmt.Errorf("the default of :%s: %s", parameter.Variable, err.Message)
		}
	}
	return nil
}

func (d *Declaration) placed(name string, err error) error {
	place := ""
	if i := slices.IndexFunc(d.Queries, func(q Query) bool { return q.Name == name }); i >= 0 {
		place = d.Queries[i].Place
	}
	return placed(place, "query "+name, err)
}
