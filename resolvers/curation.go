package resolvers

import (
	"context"

	"qis/catalog"
	"qis/graph"
)

// changed shows the source that a mutation left.
func (r mutations) changed(source *catalog.Source, err error) (*graph.QisSource, error) {
	if err != nil {
		return nil, err
	}
	return root(r).source(source.Name, source)
}

func (r mutations) QisCapture(ctx context.Context, source string) (*graph.QisSource, error) {
	return r.changed(r.gateway.Capture(ctx, source))
}

func (r mutations) QisConfirmRename(ctx context.Context, source, from, to string, force bool, revision *string) (*graph.QisSource, error) {
	return r.changed(r.curator.From(revision).ConfirmRename(ctx, source, from, to, force))
}

func (r mutations) QisAcceptChange(ctx context.Context, source, element string, revision *string) (*graph.QisSource, error) {
	return r.changed(r.curator.From(revision).AcceptChange(ctx, source, element))
}

func (r mutations) QisUndoDecision(ctx context.Context, source, element string, revision *string) (*graph.QisSource, error) {
	return r.changed(r.curator.From(revision).UndoDecision(ctx, source, element))
}

func (r mutations) QisRestoreField(ctx context.Context, source, element, sql string, revision *string) (*graph.QisSource, error) {
	return r.changed(r.curator.From(revision).Restore(ctx, source, element, sql))
}

func (r mutations) QisRetireField(ctx context.Context, source, element string, force bool, revision *string) (*graph.QisSource, error) {
	return r.changed(r.curator.From(revision).Retire(ctx, source, element, force))
}

func (r mutations) QisDeprecateField(ctx context.Context, source, element, reason string, revision *string) (*graph.QisSource, error) {
	return r.changed(r.curator.From(revision).Deprecate(ctx, source, element, reason))
}
