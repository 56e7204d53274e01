package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/declare/persisted"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

// OperationStatus is a persisted operation with its grade.
type OperationStatus struct {
	*catalog.Operation
	Grade   repair.Grade
	Reasons []string
	// uses is what it reads, as far as that does not depend on its variables.
	uses []repair.Use
	// valid says that the schema has all that it names.
	valid bool
}

// Operations grades each persisted operation against the sources as they are.
func (g *Gateway) Operations(ctx context.Context) []OperationStatus {
	return g.generationOf(ctx).operations()
}

func gradeOperations(schema *schema.Schema) []OperationStatus {
	statuses := make([]OperationStatus, len(schema.Catalog.Operations))
	for i, operation := range schema.Catalog.Operations {
		statuses[i] = gradeOperation(schema, operation)
	}
	return statuses
}

func gradeOperation(schema *schema.Schema, operation *catalog.Operation) OperationStatus {
	status := OperationStatus{Operation: operation, Grade: repair.Broken}
	document, errs := lower.Parse(schema.Schema, operation.Text)
	for _, err := range errs {
		status.Reasons = append(status.Reasons, err.Message)
	}
	if errs == nil {
		sketch := lower.Sketch(schema, document.Operations[0])
		_, report := assess(schema.Catalog, sketch.Root, sketch.Slots)
		if len(sketch.Writes) > 0 {
			report = gradeWrites(schema.Catalog, sketch)
		}
		status.Grade, status.Reasons = report.Grade()
		status.uses, status.valid = report.Uses, true
	}
	return status
}

// dropUndeclaredOperations removes those that the configuration once had, and so frees their names.
func (d *declaration) dropUndeclaredOperations(draft *versioning.Draft) {
	declared := map[string]bool{}
	for _, operation := range d.Operations {
		declared[operation.ID] = true
	}
	draft.DeleteOperations(func(old *catalog.Operation) bool { return old.Declared && !declared[old.ID] })
}

// declareOperations adds those of the configuration. Only a new one must be valid, so that drift never stops a start.
func (d *declaration) declareOperations(draft *versioning.Draft) error {
	c := draft.Catalog()
	known := map[string]bool{}
	for _, old := range c.Operations {
		known[old.Text] = true
	}
	incomplete := slices.ContainsFunc(d.sourceNames(), func(name string) bool {
		return c.Source(name) == nil || len(c.Source(name).Unreadable) > 0
	})
	var api *schema.Schema
	var errs []error
	for _, declared := range d.Operations {
		declared.Declared = true
		err := draft.PutOperation(declared.Operation)
		if err == nil && !known[declared.Text] {
			if api == nil {
				api = d.gateway.project(c, examineQueries(c))
			}
			if err = validate(api, declared.Text); err != nil && incomplete {
				d.Log.Warn("a persisted operation waits for a source", "operation", declared.Label(), "error", err)
				continue
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: operation %s: %w", declared.Place, declared.Label(), err))
		}
	}
	return errors.Join(errs...)
}

func validate(schema *schema.Schema, text string) error {
	if _, errs := lower.Parse(schema.Schema, text); errs != nil {
		return errors.New(errs[0].Message)
	}
	return nil
}

// RegisterOperation persists a document of one operation. With no id, its hash is its id.
// An id never changes its meaning, since clients that were built with it go on sending it.
func (g *Gateway) RegisterOperation(ctx context.Context, id, text, author string) (OperationStatus, error) {
	g.CatchUp(ctx)
	read, err := persisted.Read("graphql", id, text)
	if err == nil {
		err = validate(g.current.Load().schema, text)
	}
	if err != nil {
		return OperationStatus{}, query.Errorf(query.BadUserInput, "%v", err)
	}
	operation := &read.Operation
	operation.Author = author
	if err := g.refuseWidening(ctx, operation); err != nil {
		return OperationStatus{}, err
	}
	gen, err := g.curate(ctx, "register operation", operation.Label(), func(draft *versioning.Draft) error {
		if old := operationWithID(draft.Catalog(), read.ID); old != nil && old.Text != text {
			return query.Errorf(query.BadUserInput, "another operation has the id %q: delete it first, or choose a new id", read.ID)
		} else if old != nil {
			operation = old
		}
		return draft.PutOperation(*operation)
	})
	if err != nil {
		return OperationStatus{}, err
	}
	return gradeOperation(gen.schema, operation), nil
}

// DeleteOperation removes an operation that was registered through the API.
func (g *Gateway) DeleteOperation(ctx context.Context, id string) error {
	_, err := g.curate(ctx, "delete operation", id, func(draft *versioning.Draft) error {
		switch old := operationWithID(draft.Catalog(), id); {
		case old == nil:
			return query.Errorf(query.BadUserInput, "no persisted operation has the id %q", id)
		case old.Declared:
			return query.Errorf(query.BadUserInput, "operation %s comes from a file that qis.yaml names: remove it there", old.Label())
		}
		draft.DeleteOperations(func(operation *catalog.Operation) bool { return operation.ID == id })
		return nil
	})
	return err
}

func operationWithID(c *catalog.Catalog, id string) *catalog.Operation {
	if i := slices.IndexFunc(c.Operations, func(operation *catalog.Operation) bool { return operation.ID == id }); i >= 0 {
		return c.Operations[i]
	}
	return nil
}
