package resolvers

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"qis/graph"
	"qis/internal/gateway"
	"qis/internal/service/curator/model"
	"qis/query"
)

func (r overview) PreviewQuery(
	ctx context.Context, _ *model.Qis, sql string, params []*graph.QisParameterInput, variables *model.JSON, limit *int,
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
			return nil, query.BadInput("variables must be an object, with a value for each parameter")
		}
	}
	return previewOf(r.curator.PreviewQuery(ctx, sql, specs, values, limit))
}

func (r overview) PreviewTable(ctx context.Context, _ *model.Qis, source, table string, limit int) (*graph.QisPreview, error) {
	return previewOf(r.curator.PreviewTable(ctx, source, table, limit))
}

func (r overview) PreviewRestore(ctx context.Context, _ *model.Qis, source, element, sql string, limit int) (*graph.QisPreview, error) {
	return previewOf(r.curator.PreviewRestore(ctx, source, element, sql, limit))
}

func previewOf(preview *gateway.Rows, err error) (*graph.QisPreview, error) {
	if err != nil {
		return nil, err
	}
	return &graph.QisPreview{
		Columns: each(preview.Columns, resultColumnOf), Notices: noticesOf(preview.Notices),
		Rows: model.JSON("[" + string(bytes.Join(preview.Objects(), []byte(","))) + "]"),
	}, nil
}
