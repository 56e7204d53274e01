package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/internal/gateway/publisher"
	"qis/internal/gateway/upstream"
	"qis/internal/impact"
	"qis/internal/store"
	"qis/versioning"
)

// Migration is what the flags of qis check say of one.
type Migration struct {
	// Against and From are the source after and before, as NAME=URL.
	Against, From []string
	Renames       []string
}

// Check forecasts a migration of one source, and gives that source's name.
func Check(ctx context.Context, where Locations, m Migration, mode Mode) (string, *Forecast, error) {
	settings, err := where.Load(nil)
	if err != nil {
		return "", nil, err
	}
	trial := Trial{Baseline: &catalog.Catalog{}, Declared: where.Config != "" || Exists(DefaultConfig)}
	trial.Renames, err = parseRenames(m.Renames)
	if err != nil {
		return "", nil, err
	}
	var catalogs *store.Store
	switch {
	case where.HasCatalog():
		catalogs, err = store.Open(ctx, where.CatalogLocation())
		if err != nil {
			return "", nil, err
		}
		defer catalogs.Close()
	case where.Catalog != "":
		return "", nil, fmt.Errorf("there is no catalog %s", where.Catalog)
	}
	if err := trial.read(ctx, catalogs, settings); err != nil {
		return "", nil, err
	}
	wanted, err := m.sources(settings, trial.Baseline)
	if err != nil {
		return "", nil, err
	}
	// With no cache, data files are loaded into a folder that Close removes.
	settings.Sources = wanted
	connections, err := connectorMaker{Mode: mode, forecasting: true}.connectAll(settings, nil, nil)
	if err != nil {
		return "", nil, err
	}
	connected := sourcesOf(connections)
	defer upstream.CloseAll(connected)
	trial.Migrated = connected[0]
	forecast, err := trial.Forecast(ctx, mode.gatewayConfig(settings, connected[1:]))
	return trial.Migrated.Name, forecast, err
}

// read fills in what a catalog, which may be nil, has stored. The continual queries of qis.yaml take the place of their namesakes.
func (t *Trial) read(ctx context.Context, catalogs *store.Store, settings *config.Config) (err error) {
	t.Saved, err = savedReader(settings)(ctx, catalogs)
	declared := settings.Continual.Dependents()
	others := slices.DeleteFunc(t.Saved.Continual, func(stored impact.Continual) bool {
		return slices.ContainsFunc(declared, func(d impact.Continual) bool { return d.Name == stored.Name })
	})
	t.Saved.Continual = slices.Concat(declared, others)
	if err != nil || catalogs == nil {
		return err
	}
	t.Samples = catalogs.Samples
	t.Baseline, err = catalogs.Latest(ctx)
	if err == nil {
		t.Roles, err = publisher.StoredRoles(ctx, catalogs)
	}
	return err
}

// sources lists the migrated copy, and then all that must be captured to complete the baseline.
func (m Migration) sources(settings *config.Config, known *catalog.Catalog) ([]config.Source, error) {
	against, err := standIn("--against", m.Against, settings, known)
	if err != nil {
		return nil, err
	}
	wanted := []config.Source{against}
	if len(m.From) > 0 {
		from, err := standIn("--from", m.From, settings, known)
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
