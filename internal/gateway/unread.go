package gateway

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/query"
)

// blameUnread names the real cause where a document asks for what a source that has never been read would publish.
// That source is tried again, and the request with it. A role that is granted nothing of it learns nothing.
func (g *Gateway) blameUnread(view *generation.View, refused *Response) attempt {
	a := attempt{Response: refused}
	for _, source := range view.Sources {
		if !view.Policy.MayKnowOf(source.Name) {
			continue
		}
		prefix := source.Name + "_"
		if source.Options.Prefix != nil {
			prefix = *source.Options.Prefix
		} else if source.Service() != nil {
			prefix = "" // it may be a subgraph
		}
		if captured := view.Catalog.Source(source.Name); captured != nil {
			if view.Curates() && captured.Export == nil && blameFiles(source, prefix, refused) {
				a.suspects = append(a.suspects, source.Name)
			}
			continue
		}
		i := slices.IndexFunc(refused.Errors, func(err *gqlerror.Error) bool { return mayBeOf(err, prefix) })
		if i < 0 {
			continue
		}
		name, _ := lower.UnknownRoot(refused.Errors[i])
		a.suspects = append(a.suspects, source.Name)
		cause := present(&query.Error{
			Code: query.SourceUnavailable, Element: source.Name, Cause: source.Health().Err,
			Message: "the schema lacks " + name + ", and source " + source.Name + " has never been read",
		}, nil)
		cause.Locations = refused.Errors[i].Locations
		if prefix == "" {
			refused.Errors = append(refused.Errors, cause) // any name may be its, and any may be a typo
		} else {
			refused.Errors[i], refused.Outcome = cause, SourceFailed
		}
	}
	return a
}

// blameFiles gives the cause where a document asks for a table that is refused, or whose file is passed over. It is false if none does.
func blameFiles(source *upstream.Source, prefix string, refused *Response) (blamed bool) {
	health := source.Health()
	causes := map[string]string{}
	for _, file := range health.PassedOver {
		causes[catalog.Spell(prefix+file.Table)] = file.Name + " is passed over: " + file.Reason
	}
	for table, message := range health.Refusals {
		causes[catalog.Spell(prefix+table.Name)] = message
	}
	for i, err := range refused.Errors {
		name, _ := lower.UnknownRoot(err)
		cause := causes[name]
		for _, suffix := range catalog.Suffixes() {
			cause = cmp.Or(cause, causes[strings.TrimSuffix(name, suffix)])
		}
		if name == "" || cause == "" {
			continue
		}
		refused.Errors[i] = present(&query.Error{Code: query.SourceUnavailable, Element: source.Name, Message: "the schema lacks " + name + ": " + cause}, nil)
		refused.Errors[i].Locations = err.Locations
		refused.Outcome = SourceFailed
		blamed = true
	}
	return blamed
}

// mayBeOf reports whether an error is about a missing name that a source with this prefix could publish.
func mayBeOf(err *gqlerror.Error, prefix string) bool {
	name, _ := lower.UnknownRoot(err)
	return name != "" && slices.ContainsFunc([]string{"", "insert_", "update_", "delete_"}, func(verb string) bool {
		return strings.HasPrefix(name, verb+catalog.Spell(prefix))
	})
}
