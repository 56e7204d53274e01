package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qis/internal/app"
	"qis/internal/engine/access"
	"qis/internal/engine/sqltext/syntax"
)

// persona holds the flags that say whom a command acts as.
type persona struct {
	role   string
	claims []string
}

func (p *persona) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.role, "role", access.Admin, "the `name` of the role to act as")
	cmd.Flags().StringArrayVar(&p.claims, "claim", nil, "a claim for the role's row rules, as `name=value`; repeat it for a list")
}

// actAs gives a context for the persona's requests.
func (p *persona) actAs(ctx context.Context, opened *app.App) (context.Context, error) {
	if !opened.HasRole(p.role) {
		var names []string
		for _, role := range opened.Curator.Roles(ctx) {
			names = append(names, role.Name)
		}
		return nil, fmt.Errorf("there is no role %q: the roles are %s", p.role, strings.Join(names, ", "))
	}
	caller := &access.Caller{Name: access.Owner.Name, Role: p.role, Claims: map[string]any{}}
	for _, assignment := range p.claims {
		if err := addClaim(caller.Claims, assignment); err != nil {
			return nil, err
		}
	}
	return access.With(ctx, caller), nil
}

// addClaim puts a value where a rule that uses the same name finds it. A second value makes a list.
func addClaim(claims map[string]any, assignment string) error {
	path, value := splitClaim(assignment)
	if path == nil {
		return fmt.Errorf("--claim must be name=value, not %q", assignment)
	}
	clash := fmt.Errorf("--claim %s: a claim cannot both have a value and hold other claims", assignment)
	last := len(path) - 1
	for _, key := range path[:last] {
		if claims[key] == nil {
			claims[key] = map[string]any{}
		}
		nested, isObject := claims[key].(map[string]any)
		if !isObject {
			return clash
		}
		claims = nested
	}
	switch earlier := claims[path[last]].(type) {
	case nil:
		claims[path[last]] = value
	case map[string]any:
		return clash
	case []any:
		claims[path[last]] = append(earlier, value)
	default:
		claims[path[last]] = []any{earlier, value}
	}
	return nil
}

// splitClaim reads name=value. A name that a rule would have to quote, such as custom:tenant, may come without its quotes.
func splitClaim(assignment string) (path []string, value string) {
	for i, r := range assignment {
		if r != '=' {
			continue
		}
		name := assignment[:i]
		path = syntax.ClaimPath(name)
		if path == nil && name != "" && !strings.Contains(name, `"`) {
			path = []string{name}
		}
		if path != nil {
			return path, assignment[i+1:]
		}
	}
	return nil, ""
}
