package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"qis/internal/app/config"
	"qis/internal/store"
)

// catalogLocation is the path or URL of the catalog.
func (l locations) catalogLocation() string { return cmp.Or(l.catalog, defaultCatalog) }

// hasCatalog is false only for a file that is not there.
func (l locations) hasCatalog() bool {
	return config.IsURL(l.catalogLocation()) || exists(l.catalogLocation())
}

// fileCache is the folder where data files are kept loaded: beside the catalog, or where it would be by default.
func (l locations) fileCache() string {
	if config.IsURL(l.catalog) {
		return locations{}.fileCache()
	}
	return filepath.Join(filepath.Dir(l.catalogLocation()), "files")
}

func catalogCommand(where *locations) *cobra.Command {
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
			if !where.hasCatalog() {
				return fmt.Errorf("there is no catalog %s", where.catalogLocation())
			}
			return where.transfer(cmd, (*store.Store).Export, args[0], "Exported")
		},
	}, &cobra.Command{
		Use:   "import FILE",
		Short: "Fill a new catalog from an exported file",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !exists(args[0]) {
				return fmt.Errorf("there is no file %s", args[0])
			}
			return where.transfer(cmd, (*store.Store).Import, args[0], "Imported")
		},
	})
	return cmd
}

func (l locations) transfer(cmd *cobra.Command, move func(*store.Store, context.Context, string) error, file, done string) error {
	catalogs, err := store.Open(cmd.Context(), l.catalogLocation())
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
