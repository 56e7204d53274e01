// Package cli is the command line. It reads flags and prints results, and leaves the work to package app.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"qis/internal/app"
)

// exitCode ends a command that has already said why.
type exitCode int

const (
	exitErrors  exitCode = 1
	exitNotices exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Main runs the command in os.Args, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	err := rootCommand().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	for line := range strings.Lines(app.WithoutPasswords(err.Error())) {
		if line = strings.TrimRight(line, "\n"); line != "" {
			fmt.Fprintln(os.Stderr, "qis:", line)
		}
	}
	return int(exitErrors)
}

const sourceHelp = `
Each SOURCE is NAME=URL, or a path whose base name is then the name. A URL is
postgres://, mysql://, trino://, graphql+https:// or qis+https://, or the path or
address of a SQLite file, a supergraph, a data file or a folder of data files.
They add to qis.yaml's.`

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "qis",
		Short:         "One GraphQL API over live databases and data files, which survives their changes",
		Example:       "  qis demo\n  qis serve shop.db genes.tsv music=postgres://localhost/music",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	var where app.Locations
	root.PersistentFlags().StringVar(&where.Config, "config", "", "configuration `file` (default "+app.DefaultConfig+", if it exists)")
	root.PersistentFlags().StringVar(&where.Catalog, "catalog", "", "SQLite `file` or postgres:// URL that keeps the schemas' history (default "+app.DefaultCatalog+")")
	root.AddCommand(demoCommand(&where), serveCommand(&where), queryCommand(&where), schemaCommand(&where), checkCommand(&where))
	root.AddCommand(sourceServerCommand(&where), initCommand(&where), configSchemaCommand(), catalogCommand(&where), versionCommand())
	completeChoices(root)
	return root
}
