package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/store"
	"qis/query"
	"qis/query/scalar"
)

// maxDetail keeps a long list of keys from filling the catalog.
const maxDetail = 2000

// audited records some actions, and then their outcome. What cannot be recorded is not done.
func (g *Gateway) audited(ctx context.Context, actions []*store.Action, do func() error) error {
	if _, denied := g.Current().PolicyFor(ctx); denied != nil {
		return denied
	}
	caller := access.CallerOf(ctx)
	for _, action := range actions {
		action.At = time.Now().UTC()
		action.Actor = caller.Name
		action.Role = caller.Role
		action.Outcome = store.Unknown
		if len(action.Detail) > maxDetail {
			action.Detail = strings.ToValidUTF8(action.Detail[:maxDetail], "") + "…"
		}
	}
	if err := g.Current().Config.Store.PutActions(ctx, actions...); err != nil {
		return &query.Error{Code: query.CatalogUnavailable, Cause: err, Message: "the audit log cannot be written now, so nothing was changed"}
	}
	err := do()
	outcome, code := store.Done, ""
	if err != nil {
		outcome, code = store.Failed, string(lower.Coded(present(err, nil)).Code)
		if code == string(query.OutcomeUnknown) {
			outcome = store.Unknown
		}
	}
	for _, action := range actions {
		action.Outcome, action.Code = outcome, code
	}
	if lost := g.Current().Config.Store.PutActions(ctx, actions...); lost != nil {
		g.log.ErrorContext(ctx, "the audit log lacks the outcome of an action", "id", actions[0].ID, "outcome", outcome, "error", lost)
	}
	return err
}

// identifying lists the arguments that say what an action is about. Others may be long, or secret.
var identifying = []string{"name", "element", "id", "ids", "from", "to", "role", "concept", "before", "hosts"}

// auditing wraps the resolvers of the static API, so that each of its mutations is audited.
func (g *Gateway) auditing(inner graphql.FieldMiddleware) graphql.FieldMiddleware {
	return func(ctx context.Context, next graphql.Resolver) (result any, err error) {
		field := graphql.GetFieldContext(ctx)
		if field.Object != "Mutation" {
			return inner(ctx, next)
		}
		action := &store.Action{Name: field.Field.Name}
		given := field.Field.ArgumentMap(graphql.GetOperationContext(ctx).Variables)
		var details []string
		for _, name := range slices.Sorted(maps.Keys(given)) {
			switch text := fmt.Sprint(given[name]); {
			case given[name] == nil:
			case name == "source" && field.Field.Definition.Arguments.ForName(name).Type.Name() == "String":
				action.Source = text
			case slices.Contains(identifying, name):
				details = append(details, name+": "+text)
			}
		}
		action.Detail = strings.Join(details, ", ")
		err = g.audited(ctx, []*store.Action{action}, func() (err error) {
			result, err = inner(ctx, next)
			return err
		})
		return result, err
	}
}

// actionOf says which columns a write sets and how it chooses its rows. It leaves out the values that are set.
func actionOf(source string, write *query.Write) *store.Action {
	names := map[query.Slot]string{}
	for _, column := range write.Table.Columns {
		names[column.Slot] = column.Def.Name
	}
	var parts []string
	if len(write.Columns) > 0 {
		parts = append(parts, "set "+spellSet(write, names))
	}
	if write.Conflict != nil {
		parts = append(parts, "on conflict of "+spellAll(query.AsExprs(write.Conflict.Columns), names, ", "))
	}
	if write.Conflict != nil && len(write.Conflict.Update) > 0 {
		parts = append(parts, "update "+spellAll(query.AsExprs(write.Conflict.Update), names, ", "))
	}
	if write.Where != nil {
		parts = append(parts, "where "+spellAll(query.Conjuncts(write.Where), names, " AND "))
	}
	return &store.Action{Name: string(write.Kind), Source: source, Element: write.Table.Def.Name.String(), Detail: strings.Join(parts, " ")}
}

func spellSet(write *query.Write, names map[query.Slot]string) string {
	texts := query.Map(write.Columns, func(column query.Ref) string { return names[column.Slot] })
	for i, edit := range write.Edits {
		if edit != "" {
			texts[i] += " by " + string(edit)
		}
	}
	return strings.Join(texts, ", ")
}

func spellAll(exprs []query.Expr, names map[query.Slot]string, separator string) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = spell(e, names)
	}
	return strings.Join(texts, separator)
}

func spell(e query.Expr, names map[query.Slot]string) string {
	switch e := e.(type) {
	case query.Ref:
		return names[e.Slot]
	case *query.Const:
		if e.IsSet {
			return string(scalar.AppendList(nil, e.Set[:min(len(e.Set), maxDetail)]))
		}
		return scalar.Excerpt(string(e.Value))
	case *query.Call:
		if e.Op == query.OpAnd || e.Op == query.OpOr {
			return "(" + spellAll(e.Args, names, " "+string(e.Op)+" ") + ")"
		} else if len(e.Args) == 2 {
			return spellAll(e.Args, names, " "+string(e.Op)+" ")
		}
		return string(e.Op) + "(" + spellAll(e.Args, names, ", ") + ")"
	}
	return "EXISTS (…)"
}
