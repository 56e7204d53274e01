package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"qis/internal/app"
	"qis/internal/store"
)

func catalogCommand(where *app.Locations) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "catalog",
		Short: "Back up the catalog, or move it between SQLite and PostgreSQL",
		Example: "  qis catalog export backup.db\n" +
			"  qis catalog import backup.db --catalog postgres://localhost/qis",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "export FILE",
		Short: "Write the whole catalog to a new file, while gateways go on using it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !where.HasCatalog() {
				return fmt.Errorf("there is no catalog %s", where.CatalogLocation())
			}
			return transfer(cmd, where, (*store.Store).Export, args[0], "Exported")
		},
	}, &cobra.Command{
		Use:   "import FILE",
		Short: "Fill a new catalog from an exported file",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !app.Exists(args[0]) {
				return fmt.Errorf("there is no file %s", args[0])
			}
			return transfer(cmd, where, (*store.Store).Import, args[0], "Imported")
		},
	})
	return cmd
}

func transfer(cmd *cobra.Command, where *app.Locations, move func(*store.Store, context.Context, string) error, file, done string) error {
	catalogs, err := store.Open(cmd.Context(), where.CatalogLocation())
	if err != nil {
		return err
	}
	defer catalogs.Close()
	if err := move(catalogs, cmd.Context(), file); err != nil {
		return err
	}
	version, err := catalogs.LatestVersion(cmd.Context())
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "%s the catalog, which is at version %d.\n", done, version)
	}
	return err
}
