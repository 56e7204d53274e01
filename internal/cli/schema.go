package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"
)

func schemaCommand(where *locations) *cobra.Command {
	var version int
	cmd := &cobra.Command{
		Use:   "schema [SOURCE...]",
		Short: "Print the GraphQL schema",
		Long:  "Print the GraphQL schema. The catalog, if there is one, is read and not changed.\n" + sourceHelp,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("version") && version < 1 {
				return errors.New("--version counts from 1")
			}
			settings, err := where.load(args)
			if err != nil {
				return err
			}
			if lacksSources(settings) && version == 0 {
				return errNoSources
			}
			opened, err := where.openOnce(cmd.Context(), settings, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer opened.close()
			sdl, err := opened.SDL(cmd.Context(), version)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), sdl)
			}
			return err
		},
	}
	cmd.Flags().IntVar(&version, "version", 0, "print the schema of an earlier catalog version `N`")
	addRoleFlag(cmd)
	return cmd
}
