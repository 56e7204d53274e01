package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/resolvers"
	"qis/versioning"
)

type checkFlags struct {
	against, from, renames []string
	format                 string
}

func checkCommand(where *locations) *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check --against NAME=URL",
		Short: "Show what a migration would break, before it is made",
		Long: "Capture a migrated copy of a source, and print its deltas and what they do to stored queries, operations, views, links and roles.\n" +
			"Nothing is changed. The exit code is 1 if anything that works now would break, or a column would change meaning.",
		Example: "  qis check --against music=postgres://ci@localhost/music --rename album.title=album.name",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if flags.format != "text" && flags.format != "json" {
				return errors.New("--format must be text or json")
			}
			report, err := flags.run(cmd.Context(), *where, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn})))
			if err != nil {
				return err
			}
			if err := report.write(cmd.OutOrStdout(), flags.format); err != nil || report.Breaks+report.MeaningChanges == 0 {
				return err
			}
			return exitErrors
		},
	}
	cmd.Flags().StringArrayVar(&flags.against, "against", nil, "the migrated copy of a source, as `NAME=URL`")
	cmd.Flags().StringArrayVar(&flags.from, "from", nil, "the source before the migration, as `NAME=URL` (default: as the catalog has it)")
	cmd.Flags().StringArrayVar(&flags.renames, "rename", nil, "an intended rename, as `t.old=t.new` or old=new; may be repeated")
	cmd.Flags().StringVar(&flags.format, "format", "text", "text or json")
	return cmd
}

func (f checkFlags) run(ctx context.Context, where locations, log *slog.Logger) (*checkReport, error) {
	settings, err := where.load(nil)
	if err != nil {
		return nil, err
	}
	trial := gateway.Trial{Declared: where.config != "" || exists(defaultConfig)}
	if trial.Renames, err = parseRenames(f.renames); err != nil {
		return nil, err
	}
	closeCatalog, err := where.readCatalog(ctx, &trial)
	if err != nil {
		return nil, err
	}
	defer closeCatalog()
	if trial.Standing, err = where.standingQueries(ctx, settings); err != nil {
		return nil, err
	}
	saved, err := where.readSaved(ctx, settings)
	if err != nil {
		return nil, err
	}
	wanted, err := f.sources(settings, trial.Baseline)
	if err != nil {
		return nil, err
	}
	// With no cache, data files are loaded into a folder that Close removes.
	connected, err := connectorMaker{links: settings.Links, log: log}.connectAll(wanted)
	if err != nil {
		return nil, err
	}
	defer closeAll(connected)
	trial.Migrated = connected[0]
	forecast, err := gateway.Check(ctx, gateway.Config{
		Sources: connected[1:], Links: settings.Links, Queries: settings.Queries, Static: new(resolvers.Services).Static, Log: log,
		Views: settings.Views, Functions: settings.Functions, Operations: settings.Operations, Roles: settings.Roles,
		Saved: func(context.Context, *store.Store) (gateway.Saved, error) { return saved, nil },
	}, trial)
	if err != nil {
		return nil, err
	}
	return newCheckReport(trial.Migrated.Name, forecast), nil
}

// sources lists the migrated copy, and then all that must be captured to complete the baseline.
func (f checkFlags) sources(settings *config.Config, known *catalog.Catalog) ([]config.Source, error) {
	against, err := standIn("--against", f.against, settings, known)
	if err != nil {
		return nil, err
	}
	wanted := []config.Source{against}
	if len(f.from) > 0 {
		from, err := standIn("--from", f.from, settings, known)
		if err != nil {
			return nil, err
		}
		if from.Name != against.Name {
			return nil, fmt.Errorf("--from names source %s and --against %s: they must name the same", from.Name, against.Name)
		}
		wanted = append(wanted, from)
	} else if known.Source(against.Name) == nil {
		return nil, fmt.Errorf("there is no catalog that knows source %s: give one with --catalog, or the source as it is now with --from %[1]s=URL", against.Name)
	}
	for _, source := range settings.Sources {
		if source.Name != against.Name && known.Source(source.Name) == nil {
			wanted = append(wanted, source)
		}
	}
	return wanted, checkPaths(wanted, nil)
}

// standIn is the source that a flag names, with its usual settings and the flag's URL.
func standIn(flag string, values []string, settings *config.Config, known *catalog.Catalog) (config.Source, error) {
	if len(values) != 1 {
		return config.Source{}, fmt.Errorf("give %s NAME=URL once", flag)
	}
	given := parseSource(values[0])
	if given.Name == "" || given.URL == "" {
		return config.Source{}, fmt.Errorf("%s must be NAME=URL", flag)
	}
	source := given
	if i := slices.IndexFunc(settings.Sources, func(s config.Source) bool { return s.Name == given.Name }); i >= 0 {
		source = settings.Sources[i]
	} else if old := known.Source(given.Name); old != nil {
		source.Options = versioning.OptionsOf(old)
	}
	source.URL, source.Place = given.URL, flag
	return source, nil
}

func parseRenames(values []string) ([]versioning.Rename, error) {
	renames := make([]versioning.Rename, len(values))
	for i, value := range values {
		from, to, _ := strings.Cut(value, "=")
		if from == "" || to == "" {
			return nil, fmt.Errorf("--rename %s must be t.old=t.new for a column, or old=new for a table", value)
		}
		renames[i] = versioning.Rename{From: from, To: to}
	}
	return renames, nil
}

// readCatalog gives a trial the latest version, the stored roles and the samples, which are empty where there is no catalog and none was named.
func (l locations) readCatalog(ctx context.Context, trial *gateway.Trial) (closeCatalog func(), _ error) {
	switch {
	case l.hasCatalog():
	case l.catalog != "":
		return nil, fmt.Errorf("there is no catalog %s", l.catalog)
	default:
		trial.Baseline = &catalog.Catalog{}
		return func() {}, nil
	}
	catalogs, err := store.Open(ctx, l.catalogLocation())
	if err != nil {
		return nil, err
	}
	trial.Samples = catalogs.Samples
	trial.Baseline, err = catalogs.Latest(ctx)
	if err == nil {
		trial.Roles, err = gateway.StoredRoles(ctx, catalogs)
	}
	if err != nil {
		return nil, errors.Join(err, catalogs.Close())
	}
	return func() { catalogs.Close() }, nil
}
