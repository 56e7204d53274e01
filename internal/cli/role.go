package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"qis/internal/access"
	"qis/internal/gateway"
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
func (p *persona) actAs(ctx context.Context, g *gateway.Gateway) (context.Context, error) {
	if !g.HasRole(p.role) {
		var names []string
		for _, role := range g.Roles(ctx) {
			names = append(names, role.Name)
		}
		return nil, fmt.Errorf("there is no role %q: the roles are %s", p.role, strings.Join(names, ", "))
	}
	caller := &access.Caller{Name: access.Owner.Name, Role: p.role, Claims: map[string]any{}}
	for _, assignment := range p.claims {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--claim must be name=value, not %q", assignment)
		}
		switch earlier := caller.Claims[name].(type) {
		case nil:
			caller.Claims[name] = value
		case []any:
			caller.Claims[name] = append(earlier, value)
		default:
			caller.Claims[name] = []any{earlier, value}
		}
	}
	return access.With(ctx, caller), nil
}
