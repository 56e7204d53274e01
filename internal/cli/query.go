package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qis/internal/app"
	"qis/internal/gateway"
	"qis/query"
)

// question holds the flags of query.
type question struct {
	graphql, sql, name string
	variables          []string
	format             string
	explain            bool
	persona
}

func queryCommand(where *app.Locations) *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "query [SOURCE...]",
		Short: "Run one query, with no server",
		Long: "Run one query, with no server. The catalog, if there is one, is read and not changed, but a mutation goes to its audit log.\n" +
			"The exit code is 1 after an error, and 3 after a notice that the answer lacks something.\n" + sourceHelp,
		Example: "  qis query shop.db --graphql '{ shop_sale(limit: 3) { quantity } }'\n" +
			"  qis query shop.db --sql 'SELECT * FROM shop.sale WHERE quantity > :n' --var n=1 --format table",
		RunE: func(cmd *cobra.Command, args []string) error { return q.answer(cmd, *where, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&q.graphql, "graphql", "", "a GraphQL `document` to run")
	flags.StringVar(&q.sql, "sql", "", "a `SELECT` over source.table to run")
	flags.StringVar(&q.name, "name", "", "the `name` of a stored query or persisted operation to run")
	flags.StringArrayVar(&q.variables, "var", nil, "a variable, as `name=value`; repeat it for a list")
	flags.StringVar(&q.format, "format", "json", "json, csv or table")
	flags.BoolVar(&q.explain, "explain", false, "print the steps that were run to standard error")
	q.addFlags(cmd)
	return cmd
}

func (q *question) answer(cmd *cobra.Command, where app.Locations, args []string) error {
	if err := q.check(); err != nil {
		return err
	}
	variables, err := parseVariables(q.variables)
	if err != nil {
		return err
	}
	settings, err := where.Load(args)
	if err != nil {
		return err
	}
	if lacksSources(settings) {
		return errNoSources
	}
	stderr := cmd.ErrOrStderr()
	opened, err := openOnce(cmd.Context(), where, settings, stderr)
	if err != nil {
		return err
	}
	defer opened.Close()
	ctx, err := q.actAs(cmd.Context(), opened)
	if err != nil {
		return err
	}
	response := q.run(ctx, opened.Gateway, variables)
	defer response.Release()

	if q.explain {
		printSteps(stderr, response.Steps)
	}
	printProblems(stderr, response)
	if err := printAnswer(cmd.OutOrStdout(), q.format, response); err != nil {
		return err
	}
	switch {
	case len(response.Errors) > 0:
		return exitErrors
	case slices.ContainsFunc(response.Notices, query.Notice.Lacks):
		return exitNotices
	}
	return nil
}

func (q *question) check() error {
	if given := slices.DeleteFunc([]string{q.graphql, q.sql, q.name}, func(s string) bool { return s == "" }); len(given) != 1 {
		return errors.New("give exactly one of --graphql, --sql and --name")
	}
	if q.format = strings.ToLower(q.format); !slices.Contains([]string{"json", "csv", "table"}, q.format) {
		return fmt.Errorf("--format must be json, csv or table, not %q", q.format)
	}
	return nil
}

func (q *question) run(ctx context.Context, g *gateway.Gateway, variables map[string]any) *gateway.Response {
	options := gateway.Options{Explain: q.explain, Operator: true, Client: "qis query"}
	switch {
	case q.sql != "":
		return g.RunSQL(ctx, q.sql, variables, options)
	case q.name != "":
		return g.RunOperation(ctx, q.name, variables, options)
	}
	return g.Execute(ctx, gateway.Request{Query: q.graphql, Variables: variables, Options: options})
}

func parseVariables(assignments []string) (map[string]any, error) {
	variables := map[string]any{}
	for _, assignment := range assignments {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return nil, fmt.Errorf("--var must be name=value, not %q", assignment)
		}
		earlier, _ := variables[name].(gateway.Text)
		variables[name] = append(earlier, value)
	}
	return variables, nil
}
