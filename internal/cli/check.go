package cli

import (
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"qis/internal/app"
)

func checkCommand(where *app.Locations) *cobra.Command {
	var migration app.Migration
	var format string
	cmd := &cobra.Command{
		Use:   "check --against NAME=URL",
		Short: "Show what a migration would break, before it is made",
		Long: "Capture a migrated copy of a source, and print its deltas and what they do to stored queries, operations, views, links and roles.\n" +
			"Nothing is changed. The exit code is 1 if anything that works now would break, a column would change meaning, or a subgraph would not compose.",
		Example: "  qis check --against music=postgres://ci@localhost/music --rename album.title=album.name",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if format != "text" && format != "json" {
				return errors.New("--format must be text or json")
			}
			log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			source, forecast, err := app.Check(cmd.Context(), *where, migration, app.Mode{Log: log, Progress: terminal.progressOf})
			if err != nil {
				return err
			}
			report := newCheckReport(source, forecast)
			if err := report.write(cmd.OutOrStdout(), format); err != nil || report.Breaks+report.MeaningChanges == 0 && !report.Rejected {
				return err
			}
			return exitErrors
		},
	}
	cmd.Flags().StringArrayVar(&migration.Against, "against", nil, "the migrated copy of a source, as `NAME=URL`")
	cmd.Flags().StringArrayVar(&migration.From, "from", nil, "the source before the migration, as `NAME=URL` (default: as the catalog has it)")
	cmd.Flags().StringArrayVar(&migration.Renames, "rename", nil, "an intended rename, as `t.old=t.new` or old=new; may be repeated")
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	return cmd
}
