package declare

import (
	"errors"
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/internal/impact"
	"qis/versioning"
)

// DropUndeclaredOperations removes those that the configuration once had, and so frees their names.
func (d *Declaration) DropUndeclaredOperations(draft *versioning.Draft) {
	declared := map[string]bool{}
	for _, operation := range d.Operations {
		declared[operation.ID] = true
	}
	draft.DeleteOperations(func(old *catalog.Operation) bool { return old.Declared && !declared[old.ID] })
}

// declareOperations adds those of the configuration. Only a new one must be valid, so that drift never stops a start.
func (d *Declaration) declareOperations(draft *versioning.Draft) error {
	c := draft.Catalog()
	known := map[string]bool{}
	for _, old := range c.Operations {
		known[old.Text] = true
	}
	incomplete := slices.ContainsFunc(d.SourceNames(), func(name string) bool {
		return c.Source(name) == nil || isPartlyRead(c.Source(name))
	})
	var api *schema.Schema
	var errs []error
	for _, declared := range d.Operations {
		declared.Declared = true
		err := draft.PutOperation(declared.Operation)
		if err == nil && !known[declared.Text] {
			if api == nil {
				api = impact.AdminSchema(d.Static, c, impact.ExamineAll(c))
			}
			err = impact.Validate(api, declared.Text)
			if err != nil && incomplete {
				d.Log.Warn("a persisted operation waits for a source", "operation", declared.Label(), "error", err)
				continue
			}
		}
		errs = append(errs, placed(declared.Place, "operation "+declared.Label(), err))
	}
	return errors.Join(errs...)
}
