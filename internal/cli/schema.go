package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"qis/internal/app"
)

func schemaCommand(where *app.Locations) *cobra.Command {
	var version int
	var who persona
	cmd := &cobra.Command{
		Use:   "schema [SOURCE...]",
		Short: "Print the GraphQL schema",
		Long:  "Print the GraphQL schema. The catalog, if there is one, is read and not changed.\n" + sourceHelp,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("version") && version < 1 {
				return errors.New("--version counts from 1")
			}
			settings, err := where.Load(args)
			if err != nil {
				return err
			}
			if lacksSources(settings) && version == 0 {
				return errNoSources
			}
			opened, err := openOnce(cmd.Context(), *where, settings, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer opened.Close()
			ctx, err := who.actAs(cmd.Context(), opened)
			if err != nil {
				return err
			}
			sdl, err := opened.Curator.SDL(ctx, version)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), sdl)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&version, "version", 0, "print the schema of an earlier catalog version `N`")
	who.addFlags(cmd)
	return cmd
}
