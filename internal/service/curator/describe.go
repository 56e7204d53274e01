package curator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/access"
	"qis/internal/engine/schema"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/internal/store"
	"qis/query"
)

// SDL prints the caller's schema of a catalog version, or the current one for 0.
func (s *Service) SDL(ctx context.Context, version int) (string, error) {
	view, denied := s.gateway.ViewFor(ctx)
	if denied != nil {
		return "", denied
	}
	if hidesSchema(view) {
		return "", query.Errorf(query.Forbidden, "the role may run only persisted operations, and is not told the schema")
	}
	if version == 0 {
		return view.Schema.SDL(), nil
	}
	old, err := s.config.Store.At(ctx, version)
	switch {
	case errors.Is(err, store.ErrNotFound) && version == view.Catalog.Version:
		return view.Schema.SDL(), nil // an ephemeral gateway's own version
	case errors.Is(err, store.ErrNotFound):
		return "", query.BadInput("there is no version %d of the schema", version)
	case err != nil:
		return "", err
	}
	part, exported := view.Policy.Earlier(old)
	queries := slices.DeleteFunc(impact.ExamineAll(exported), func(q *impact.StoredQuery) bool { return part.Query(q.Name) == nil })
	return impact.RoleSchema(view.Declared.Static, view.Policy, part, impact.GrantedQueries(view.Policy, queries), &schema.Reuse{}).SDL(), nil
}

// Example is a query that works on the current schema.
type Example struct{ Title, Query string }

// Examples are a few queries to start from: a table with its relations, stored queries, and the curator API.
func (s *Service) Examples(ctx context.Context) []Example {
	const maxStored = 3
	view, denied := s.gateway.ViewFor(ctx)
	if denied != nil || hidesSchema(view) {
		return nil
	}
	schema := view.Schema
	var examples, stored []Example
	best := -1
	for _, field := range schema.Query.Fields {
		root, generated := schema.Roots[field.Name]
		needsArguments := slices.ContainsFunc(field.Arguments, func(a *ast.ArgumentDefinition) bool { return a.Type.NonNull })
		switch {
		case !generated || needsArguments || root.Suffix != "" || isDeprecated(field):
		case root.Stored != nil && len(stored) < maxStored:
			stored = append(stored, example(schema, field, 0))
		case root.Table != nil && len(root.Table.Relations) > best:
			examples, best = []Example{example(schema, field, 1)}, len(root.Table.Relations)
		}
	}
	if !access.Curates(view.Policy.Role.Name) {
		return append(append(examples, stored...), Example{"Me", "query Me {\n  qis {\n    me { name role claims }\n  }\n}\n"})
	}
	return append(append(examples, stored...), Example{
		"Changes", "query Changes {\n  qis {\n    sources { name version }\n    deltas { source kind element }\n    queries { name status }\n  }\n}\n",
	})
}

func isDeprecated(field *ast.FieldDefinition) bool {
	return field.Directives.ForName("deprecated") != nil
}

func example(schema *schema.Schema, root *ast.FieldDefinition, depth int) Example {
	var text strings.Builder
	fmt.Fprintf(&text, "query %s {\n", root.Name)
	writeExample(&text, schema, root, "  ", depth)
	return Example{root.Name, text.String() + "}\n"}
}

func writeExample(text *strings.Builder, schema *schema.Schema, field *ast.FieldDefinition, indent string, depth int) {
	const maxColumns, maxRelations = 6, 2
	arguments := ""
	if field.Arguments.ForName("limit") != nil {
		arguments = "(limit: 5)"
	}
	fmt.Fprintf(text, "%s%s%s {\n", indent, field.Name, arguments)
	columns, relations := 0, 0
	for _, child := range schema.Types[field.Type.Name()].Fields {
		target := schema.Types[child.Type.Name()]
		switch {
		case target.Kind == ast.Scalar && columns < maxColumns && (columns == 0 || !isDeprecated(child)):
			columns++
			fmt.Fprintf(text, "%s  %s\n", indent, child.Name)
		case target.Kind == ast.Object && depth > 0 && relations < maxRelations && !isDeprecated(child) && schema.Roots[target.Name].Suffix == "":
			relations++
			writeExample(text, schema, child, indent+"  ", depth-1)
		}
	}
	fmt.Fprintf(text, "%s}\n", indent)
}

// hidesSchema reports whether a role is not told its schema. With persisted_only it cannot ask by introspection either.
func hidesSchema(view *generation.View) bool { return view.Persisted.Only && !view.Curates() }
