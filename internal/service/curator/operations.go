package curator

import (
	"context"
	"slices"

	"qis/catalog"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/internal/impact"
	"qis/query"
	"qis/versioning"
)

// RegisterOperation persists a document of one operation. With no id, its hash is its id.
// An id never changes its meaning, since clients that were built with it go on sending it.
func (s *Service) RegisterOperation(ctx context.Context, id, text, author string) (impact.OperationStatus, error) {
	s.gateway.CatchUp(ctx)
	read, err := persisted.Read("graphql", id, text)
	if err == nil {
		err = impact.Validate(s.gateway.Current().Admin.Schema, text)
	}
	if err != nil {
		return impact.OperationStatus{}, query.BadInput("%v", err)
	}
	operation := &read.Operation
	operation.Author = author
	if err := s.refuseWidening(ctx, operation); err != nil {
		return impact.OperationStatus{}, err
	}
	gen, err := s.curate(ctx, "register operation", operation.Label(), func(draft *versioning.Draft) error {
		if old := operationWithID(draft.Catalog(), read.ID); old != nil && old.Text != text {
			return query.BadInput("another operation has the id %q: delete it first, or choose a new id", read.ID)
		} else if old != nil {
			operation = old
		}
		return draft.PutOperation(*operation)
	})
	if err != nil {
		return impact.OperationStatus{}, err
	}
	return impact.GradeOperation(gen.Admin.Schema, operation), nil
}

// refuseWidening keeps a curator from adding to what a role with persisted_only can call. The operations are all that such a role sees.
func (s *Service) refuseWidening(ctx context.Context, operation *catalog.Operation) error {
	gen := s.gateway.Current()
	if isAdmin(ctx) || operationWithID(gen.Catalog, operation.ID) != nil {
		return nil
	}
	for _, role := range gen.Policies.Roles() {
		policy := gen.Policies.Of(role.Name)
		if access.BuiltIn(role.Name) || !gen.PersistedOnly(policy) || !policy.HasOperation(operation) {
			continue
		}
		if impact.Validate(gen.ViewOf(policy, "").Schema, operation.Text) == nil {
			return query.Errorf(query.Forbidden, "only an admin may register this operation, since role %s, which has persisted_only, could then call it", role.Name)
		}
	}
	return nil
}

// DeleteOperation removes an operation that was registered through the API.
func (s *Service) DeleteOperation(ctx context.Context, id string) error {
	_, err := s.curate(ctx, "delete operation", id, func(draft *versioning.Draft) error {
		switch old := operationWithID(draft.Catalog(), id); {
		case old == nil:
			return query.BadInput("no persisted operation has the id %q", id)
		case old.Declared:
			return query.BadInput("operation %s comes from a file that qis.yaml names: remove it there", old.Label())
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
