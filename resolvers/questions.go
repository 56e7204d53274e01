package resolvers

import (
	"context"

	"qis/graph"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
)

func (r overview) Questions(ctx context.Context, _ *model.Qis) ([]*graph.QisQuestion, error) {
	return each(r.curator.Questions(ctx), func(q curator.Question) *graph.QisQuestion {
		return &graph.QisQuestion{Source: q.Source, Element: q.Element, Message: q.Message, Choices: append([]string{}, q.Choices...)}
	}), nil
}

func (r mutations) QisAnswerQuestion(ctx context.Context, source, element, choice string) (*graph.QisSource, error) {
	captured, err := r.curator.AnswerQuestion(ctx, source, element, choice)
	if err != nil {
		return nil, err
	}
	return root(r).source(source, captured)
}
