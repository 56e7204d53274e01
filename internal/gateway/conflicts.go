package gateway

import (
	"context"
	"encoding/json"
	"strconv"

	"qis/internal/engine/lower"
	"qis/internal/engine/sqltext"
	"qis/internal/service/curator/conflict"
	"qis/query"
)

// Conflicts lists the columns on which the inputs of a merge disagree. It reads all of every input.
// A column that an input has lost cannot be compared, which the response that ctx is for declares in a notice.
func (g *Gateway) Conflicts(ctx context.Context, name string) ([]*conflict.Conflict, error) {
	var shared []sqltext.Shared
	var keys int
	var refused error
	response := g.serve(ctx, Options{}, func(ctx context.Context, gen *generation) attempt {
		view, slots := gen.catalog.View(name), &query.Slots{}
		if view == nil || view.Definition.Merge == nil {
			refused = query.Errorf(query.BadUserInput, "there is no merge view %q", name)
			return attempt{Response: newResponse()}
		}
		statement, columns, err := sqltext.BindOverlap(view.Definition, sqltext.Env{Catalog: gen.catalog, Slots: slots})
		if err != nil {
			refused = query.Errorf(query.QueryObsolete, "view %s no longer binds: %v", name, err)
			return attempt{Response: newResponse()}
		}
		shared, keys = columns, len(view.Definition.Key)
		return gen.prepare(&lower.Lowered{Root: selectAll(statement), Slots: slots}, 0).run(ctx, nil, false)
	})
	defer response.Release()
	if refused != nil {
		return nil, refused
	}
	if len(response.Errors) > 0 {
		code, _ := response.Errors[0].Extensions["code"].(query.Code)
		return nil, &query.Error{Code: code, Message: response.Errors[0].Message}
	}
	notify(ctx, response.Notices)
	var data struct{ Rows []map[string]*string }
	if err := json.Unmarshal(response.Data, &data); err != nil {
		return nil, err
	}
	return findConflicts(data.Rows, keys, shared), nil
}

// findConflicts reads the rows of sqltext.BindOverlap, whose columns are named by their positions.
func findConflicts(overlap []map[string]*string, keys int, shared []sqltext.Shared) []*conflict.Conflict {
	var conflicts []*conflict.Conflict
	next := keys
	for _, column := range shared {
		rows := make([]conflict.Row, len(overlap))
		for i, cells := range overlap {
			for position := range keys {
				rows[i].Key = append(rows[i].Key, *cells[strconv.Itoa(position)])
			}
			for input := range column.Inputs {
				rows[i].Values = append(rows[i].Values, cells[strconv.Itoa(next+input)])
			}
		}
		next += len(column.Inputs)
		if found := conflict.Find(column.Name, column.Numeric, column.Inputs, rows); found != nil {
			conflicts = append(conflicts, found)
		}
	}
	return conflicts
}
