package gateway

import (
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/gateway/generation"
	"qis/internal/store"
	"qis/query"
)

// undisclosed is the whole of an error that present has worded, until disclose knows who reads it.
type undisclosed struct{ error }

// present words an error for any client. What only curators may read is left for disclose to add.
func present(err error, path ast.Path) *gqlerror.Error {
	coded, ok := errors.AsType[*query.Error](err)
	switch {
	case ok:
	case store.IsOutage(err):
		coded = &query.Error{Code: query.CatalogUnavailable, Message: "the catalog cannot be read or written now", Cause: err}
		err = coded
	default:
		coded = query.Errorf(query.Internal, "qis failed on this request; its log says why")
	}
	presented := &gqlerror.Error{Err: undisclosed{err}, Message: coded.Message, Path: path, Extensions: map[string]any{"code": coded.Code}}
	if coded.Element != "" {
		presented.Extensions["element"] = coded.Element
	}
	return presented
}

// disclose fits a response's errors and notices to the role. Curators get each cause. Others get no name
// of a table or column that is not in their schema, and no value that a computation failed on.
func disclose(view *generation.View, response *Response) {
	if len(response.Errors)+len(response.Notices) == 0 {
		return
	}
	curates := view.Curates()
	for _, presented := range response.Errors {
		whole, pending := presented.Err.(undisclosed) //nolint:errorlint // present sets it to just this
		if !pending {
			continue
		}
		presented.Err = nil
		switch coded, ok := errors.AsType[*query.Error](whole.error); {
		case !ok && curates:
			presented.Message = whole.Error()
		case !ok:
			view.Config.Log.Error("a request failed", "role", view.Policy.Role.Name, "error", whole.error)
		case !curates:
			conceal(view, presented, coded)
		case coded.Cause != nil:
			presented.Message += ": " + coded.Cause.Error()
		}
	}
	if curates {
		return
	}
	var notices []query.Notice
	for _, notice := range response.Notices {
		if !knows(view, notice.Element) {
			notice.Element, notice.Message = "", unnamed[notice.Code]
		}
		notices = query.AppendNew(notices, []query.Notice{notice}...)
	}
	response.Notices = notices
}

// unnamed holds the messages that stand in for those which name what is hidden, or quote a value.
var unnamed = map[query.Code]string{
	query.ElementRemoved:     "a column behind the answer was removed from its source, so what comes from it is null",
	query.ValueUnconvertible: "a value behind the answer does not fit its type, so it is null",
	query.MeaningChanged:     "a column behind the answer has changed meaning, so what comes from it is null",
	query.MeaningUnconfirmed: "a column behind the answer was retyped or replaced, and may mean something else",
	query.SourceSkipped:      "rows are missing from a union or merge",
	query.SourceStale:        "part of the answer comes from an earlier version of a file",
	query.DataAmbiguous:      "a file behind the answer can be read in two ways, and a curator has yet to say which is right",
	query.DataError:          "the query cannot work on the values that it met",
}

func conceal(view *generation.View, presented *gqlerror.Error, coded *query.Error) {
	message, mayName := unnamed[coded.Code]
	if !mayName && coded.Code != query.QueryObsolete && coded.Code != query.Forbidden || knows(view, coded.Element) {
		return
	}
	delete(presented.Extensions, "element")
	if mayName {
		presented.Message = message
	}
}

// knows reports whether an element is a source, or a table or column that the role sees, or a column of one of its stored queries.
func knows(view *generation.View, element string) bool {
	parts := catalog.SplitName(element)
	if view.Catalog.Source(element) != nil || view.Sources.Find(element) != nil || len(parts) > 1 && view.Query(parts[0]) != nil {
		return true
	}
	if len(parts) == 2 && view.Schema.Services.Binding(parts[0], parts[1]) != nil {
		return true
	}
	last := len(parts) - 1
	isNamed := func(table *catalog.Table, parts []string) bool {
		return slices.Equal(parts, []string{table.Name.Schema, table.Name.Name}) || table.Name.Schema == "" && slices.Equal(parts, []string{table.Name.Name})
	}
	for _, source := range view.Schema.Catalog.Sources {
		for _, table := range source.Tables {
			if isNamed(table, parts) || isNamed(table, parts[:last]) && table.Column(parts[last]) != nil {
				return true
			}
		}
	}
	return false
}
