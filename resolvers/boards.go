package resolvers

import (
	"context"
	"strings"

	"qis/graph"
	"qis/internal/service/boards"
	"qis/internal/service/curator/model"
)

type (
	boardFields       root
	sharedBoardFields root
)

func (r root) QisBoard() graph.QisBoardResolver             { return boardFields(r) }
func (r root) QisSharedBoard() graph.QisSharedBoardResolver { return sharedBoardFields(r) }

func (r overview) Boards(ctx context.Context, _ *model.Qis) ([]*graph.QisBoard, error) {
	views, err := r.Services.Boards.List(ctx)
	return each(views, boardOf), err
}

func (r overview) Board(ctx context.Context, _ *model.Qis, id string) (*graph.QisBoard, error) {
	return boardOrError(r.Services.Boards.Get(ctx, id))
}

func (r overview) PreviewBoard(ctx context.Context, _ *model.Qis, inputs []*graph.QisPanelInput) ([]*graph.QisPanelContent, error) {
	panels := each(inputs, panelFrom)
	contents, err := r.Services.Boards.Preview(ctx, panels)
	if err != nil {
		return nil, err
	}
	return contentsOf(panels, contents), nil
}

func (r overview) SharedBoard(ctx context.Context, _ *model.Qis, token string) (*graph.QisSharedBoard, error) {
	view, err := r.Services.Boards.Shared(ctx, token)
	if err != nil {
		return nil, err
	}
	return sharedBoardOf(view), nil
}

func (r mutations) QisSaveBoard(ctx context.Context, id, title *string, panels []*graph.QisPanelInput, revision *int) (*graph.QisBoard, error) {
	edit := boards.Edit{ID: given(id), Title: title, Revision: given(revision)}
	if panels != nil {
		edit.Panels = new(each(panels, panelFrom))
	}
	return boardOrError(r.Boards.Save(ctx, edit))
}

func (r mutations) QisDeleteBoard(ctx context.Context, id string) (*string, error) {
	return &id, r.Boards.Delete(ctx, id)
}

func (r mutations) QisShareBoard(ctx context.Context, id string) (*graph.QisBoard, error) {
	return boardOrError(r.Boards.Share(ctx, id))
}

func (r mutations) QisRevokeBoard(ctx context.Context, id string) (*graph.QisBoard, error) {
	return boardOrError(r.Boards.Revoke(ctx, id))
}

func (r subscriptions) QisBoard(ctx context.Context, id string) (<-chan *graph.QisBoard, error) {
	views, err := r.Boards.Follow(ctx, id)
	return stream(ctx, views, err, boardOf)
}

func (r subscriptions) QisSharedBoard(ctx context.Context, token string) (<-chan *graph.QisSharedBoard, error) {
	views, err := r.Boards.FollowShared(ctx, token)
	return stream(ctx, views, err, sharedBoardOf)
}

func (boardFields) Contents(ctx context.Context, board *graph.QisBoard) ([]*graph.QisPanelContent, error) {
	contents, err := board.View.Contents(ctx)
	return contentsOf(board.View.Panels, contents), err
}

func (r sharedBoardFields) Contents(ctx context.Context, board *graph.QisSharedBoard) ([]*graph.QisPanelContent, error) {
	return boardFields(r).Contents(ctx, &graph.QisBoard{View: board.View})
}

func boardOrError(view *boards.View, err error) (*graph.QisBoard, error) {
	if view == nil || err != nil {
		return nil, err
	}
	return boardOf(view), nil
}

func boardOf(v *boards.View) *graph.QisBoard {
	return &graph.QisBoard{
		View: v, ID: v.ID, Title: v.Title, Owner: v.Owner.Name, Revision: v.Revision, SavedAt: v.Saved,
		Shared: v.Token != "", Token: optional(v.Link), Panels: each(v.Panels, panelOf),
	}
}

func sharedBoardOf(v *boards.View) *graph.QisSharedBoard {
	return &graph.QisSharedBoard{View: v, Title: v.Title}
}

// panelFrom leaves empty lists nil, as the store gives them back.
func panelFrom(in *graph.QisPanelInput) boards.Panel {
	p := boards.Panel{
		Name: in.Name, Title: strings.TrimSpace(given(in.Title)), Kind: boards.Kind(in.Kind), Wide: given(in.Wide),
		Query: given(in.Query), Field: given(in.Field), From: given(in.From), Formula: strings.TrimSpace(given(in.Formula)),
		Columns: append([]string(nil), in.Columns...), X: given(in.X), Y: given(in.Y), Split: given(in.Split), Summary: boards.Summary(given(in.Summary)),
	}
	for _, f := range in.Filters {
		p.Filters = append(p.Filters, boards.Filter{Column: f.Column, Test: string(f.Test), Value: given(f.Value)})
	}
	return p
}

func panelOf(p boards.Panel) *graph.QisPanel {
	return &graph.QisPanel{
		Name: p.Name, Title: optional(p.Title), Kind: graph.QisPanelKind(p.Kind), Wide: p.Wide,
		Query: optional(p.Query), Field: optional(p.Field), From: optional(p.From), Formula: optional(p.Formula),
		Columns: append([]string{}, p.Columns...), X: optional(p.X), Y: optional(p.Y), Split: optional(p.Split), Summary: optional(graph.QisPanelSummary(p.Summary)),
		Filters: each(p.Filters, func(f boards.Filter) *graph.QisPanelFilter {
			return &graph.QisPanelFilter{Column: f.Column, Test: graph.QisPanelTest(f.Test), Value: f.Value}
		}),
	}
}

func contentsOf(panels []boards.Panel, contents []boards.Content) []*graph.QisPanelContent {
	shown := make([]*graph.QisPanelContent, len(contents))
	for i, c := range contents {
		p := panels[i]
		shown[i] = &graph.QisPanelContent{
			Name: p.Name, Title: p.Label(), Kind: graph.QisPanelKind(p.Kind), Wide: p.Wide, Split: optional(p.Split),
			Summary: optional(graph.QisPanelSummary(p.Summary)), CheckedAt: optional(c.Checked), Warnings: append([]string{}, c.Warnings...),
		}
		if c.Sheet != nil {
			shown[i].Sheet = sheetOf(*c.Sheet)
		}
		if c.Err != nil {
			shown[i].Error = new(c.Err.Error())
		}
	}
	return shown
}
