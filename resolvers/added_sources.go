package resolvers

import (
	"context"

	"qis/graph"
	"qis/internal/service/curator/model"
	"qis/query"
)

// SourceAdmin keeps the sources that admins add through the API.
type SourceAdmin interface {
	AddedSources(ctx context.Context) ([]*graph.QisAddedSource, error)
	SourceAllowance() (*graph.QisSourceAllowance, error)
	TestSource(ctx context.Context, source graph.QisAddedSource) (*graph.QisSourceTrial, error)
	// PutSource adds a source, or changes one that exists. Unless revision is nil, that must still have it.
	PutSource(ctx context.Context, source graph.QisAddedSource, exists bool, revision *string) error
	RemoveSource(ctx context.Context, name string, force bool) error
}

func (s *Services) sourceAdmin() (SourceAdmin, error) {
	if s.Sources == nil {
		return nil, query.Errorf(query.Forbidden, "this qis does not manage its sources: send the request to qis serve")
	}
	return s.Sources, nil
}

func (r overview) AddedSources(ctx context.Context, _ *model.Qis) ([]*graph.QisAddedSource, error) {
	admin, err := r.sourceAdmin()
	if err != nil {
		return nil, err
	}
	return admin.AddedSources(ctx)
}

func (r overview) SourceAllowance(context.Context, *model.Qis) (*graph.QisSourceAllowance, error) {
	admin, err := r.sourceAdmin()
	if err != nil {
		return nil, err
	}
	return admin.SourceAllowance()
}

func (r mutations) QisTestSource(ctx context.Context, url string, options *model.JSON) (*graph.QisSourceTrial, error) {
	admin, err := r.sourceAdmin()
	if err != nil {
		return nil, err
	}
	return admin.TestSource(ctx, graph.QisAddedSource{Name: "on trial", URL: url, Options: options})
}

func (r mutations) QisAddSource(ctx context.Context, name, url string, options *model.JSON) (*graph.QisSource, error) {
	return r.putSource(ctx, graph.QisAddedSource{Name: name, URL: url, Options: options}, false, nil)
}

func (r mutations) QisChangeSource(ctx context.Context, name, url string, options *model.JSON, revision *string) (*graph.QisSource, error) {
	return r.putSource(ctx, graph.QisAddedSource{Name: name, URL: url, Options: options}, true, revision)
}

func (r mutations) putSource(ctx context.Context, source graph.QisAddedSource, exists bool, revision *string) (*graph.QisSource, error) {
	admin, err := r.sourceAdmin()
	if err != nil {
		return nil, err
	}
	if err := admin.PutSource(ctx, source, exists, revision); err != nil {
		return nil, err
	}
	return root(r).source(source.Name, r.gateway.Catalog(ctx).Source(source.Name))
}

func (r mutations) QisRemoveSource(ctx context.Context, name string, force bool) (*string, error) {
	admin, err := r.sourceAdmin()
	if err == nil {
		err = admin.RemoveSource(ctx, name, force)
	}
	if err != nil {
		return nil, err
	}
	return &name, nil
}
