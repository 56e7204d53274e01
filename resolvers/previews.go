package resolvers

import (
	"context"
	"encoding/json"
	"strings"

	"qis/graph"
	"qis/internal/gateway"
	"qis/internal/service/curator/model"
	"qis/query"
)

func (r overview) PreviewQuery(
	ctx context.Context, _ *model.Qis, sql string, params []*graph.QisParameterInput, variables *model.JSON, limit int,
) (*graph.QisPreview, error) {
	specs, err := specsOf(params)
	if err != nil {
		return nil, err
	}
	var values map[string]any
	if variables != nil {
		decoder := json.NewDecoder(strings.NewReader(string(*variables)))
		decoder.UseNumber()
		if decoder.Decode(&values) != nil {
			return nil, query.Errorf(query.BadUserInput, "variables must be an object, with a value for each parameter")
		}
	}
	return previewOf(r.gateway.PreviewQuery(ctx, sql, specs, values, limit))
}

func (r overview) PreviewTable(ctx context.Context, _ *model.Qis, source, table string, limit int) (*graph.QisPreview, error) {
	return previewOf(r.gateway.PreviewTable(ctx, source, table, limit))
}

func (r overview) PreviewRestore(ctx context.Context, _ *model.Qis, source, element, sql string, limit int) (*graph.QisPreview, error) {
	return previewOf(r.gateway.PreviewRestore(ctx, source, element, sql, limit))
}

func previewOf(preview *gateway.Preview, err error) (*graph.QisPreview, error) {
	if err != nil {
		return nil, err
	}
	return &graph.QisPreview{
		Columns: each(preview.Columns, resultColumnOf), Rows: model.JSON(preview.Rows),
		Notices: each(preview.Notices, func(notice query.Notice) *graph.QisNotice {
			return &graph.QisNotice{Code: string(notice.Code), Element: notice.Element, Message: notice.Message}
		}),
	}, nil
}
