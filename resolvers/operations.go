package resolvers

import (
	"context"

	"qis/catalog"
	"qis/graph"
	"qis/internal/impact"
	"qis/internal/service/curator/model"
)

func (r overview) Operations(ctx context.Context, _ *model.Qis) ([]*graph.QisOperation, error) {
	past := r.curator.Past(ctx)
	return each(r.curator.Operations(ctx), func(status impact.OperationStatus) *graph.QisOperation {
		shown := operationOf(past.Operation(status))
		shown.Hash = catalog.Hash(status.Text) // clients call it by that of its own text
		return shown
	}), nil
}

func (r mutations) QisRegisterOperation(ctx context.Context, text string, id, author *string) (*graph.QisOperation, error) {
	status, err := r.curator.RegisterOperation(ctx, given(id), text, given(author))
	if err != nil {
		return nil, err
	}
	return operationOf(status), nil
}

func (r mutations) QisDeleteOperation(ctx context.Context, id string) (*bool, error) {
	if err := r.curator.DeleteOperation(ctx, id); err != nil {
		return nil, err
	}
	return new(true), nil
}

func operationOf(status impact.OperationStatus) *graph.QisOperation {
	return &graph.QisOperation{
		ID: status.ID, Name: optional(status.Name), Hash: catalog.Hash(status.Text), Graphql: status.Text,
		Status: status.Grade, Reasons: status.Reasons, Declared: status.Declared, Author: optional(status.Author),
	}
}
