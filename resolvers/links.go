package resolvers

import (
	"context"

	"qis/graph"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
)

func (r overview) SuggestedLinks(ctx context.Context, _ *model.Qis, source *string, tries int) (*graph.QisLinkSuggestions, error) {
	found, err := r.curator.SuggestLinks(ctx, given(source), tries)
	if err != nil {
		return nil, err
	}
	return &graph.QisLinkSuggestions{Complete: found.Complete, Links: each(found.Links, func(link curator.SuggestedLink) *graph.QisSuggestedLink {
		return &graph.QisSuggestedLink{
			From: link.From.String(), To: link.To.String(), Cast: link.Cast, Named: link.Named, Sampled: link.Sampled, Found: link.Found,
		}
	})}, nil
}
