package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway/publisher/sampling"
	"qis/versioning"
	"qis/versioning/evidence"
	"qis/versioning/repair"
)

// Trial is a migration to try out on a catalog.
type Trial struct {
	// Baseline is the catalog to start from. The sources of the Config are captured on top of it.
	Baseline *catalog.Catalog
	// Declared replaces the baseline's links, views, exports and declared queries and operations by those of the Config.
	Declared bool
	// Roles are those that were made through the API.
	Roles []access.Role
	// Migrated is a copy of one source after the migration, and Renames are what its owners say they renamed.
	Migrated Source
	Renames  []versioning.Rename
	// Standing are the continual queries to grade.
	Standing []Standing
	// Samples reads those of the baseline's tables. It may be nil.
	Samples func(context.Context, catalog.ID) (evidence.History, error)
}

// Forecast is what a migration would do.
type Forecast struct {
	Deltas []versioning.Delta
	// Proposals are the drops among the deltas that look like renames.
	Proposals []versioning.Proposal
	// Problems are the parts of the copy that cannot be read.
	Problems []string
	// Unchecked are the changed tables whose rows could not be compared, as in an empty copy.
	Unchecked []catalog.TableName
	Impacts   []Impact
}

// Impact is the grade of a dependent before a migration and after it, with the reasons for the latter.
type Impact struct {
	Kind          DependentKind
	Name          string
	Before, After repair.Grade
	Reasons       []string
}

// Breaks reports whether the dependent works before the migration, and not after.
func (i Impact) Breaks() bool { return i.After == repair.Broken && i.Before != repair.Broken }

// Check forecasts a migration, and publishes nothing. It needs no Store, and leaves the connectors open.
// Ids in the copy prove a rename only if its epoch is that of the baseline, as in any capture.
func Check(ctx context.Context, config Config, trial Trial) (*Forecast, error) {
	g := &Gateway{config: config.fixed(), tried: trial.Standing}
	g.current.Store(&generation{catalog: trial.Baseline, declared: g.declare(config, nil), policies: access.New(trial.Baseline, allRoles(config.Roles, trial.Roles))})
	g.static = config.Static(g, nil).Schema()
	before, captureBefore, err := g.baseline(ctx, trial)
	if err != nil {
		return nil, err
	}
	name := trial.Migrated.Name
	baseline := sampling.Baseline{Stored: trial.Samples}
	if source := g.declared().source(name); source != nil {
		baseline.Connector = source.Connector
		baseline.Schema = captureBefore
	}
	draft := versioning.Next(before, time.Now())
	schema, witness, err := captureCopy(ctx, draft, before, baseline, trial)
	if err != nil {
		return nil, fmt.Errorf("the migrated copy: %w", err)
	}
	after, deltas := draft.Finish()
	forecast := &Forecast{Deltas: deltas, Unchecked: uncheckedTables(before.Source(name), after.Source(name), witness)}
	for _, proposal := range versioning.Proposals(after.Source(name)) {
		if slices.ContainsFunc(deltas, func(d versioning.Delta) bool { return d.Kind == versioning.Removed && d.Element == proposal.From }) {
			forecast.Proposals = append(forecast.Proposals, proposal)
		}
	}
	for _, problem := range schema.Problems {
		forecast.Problems = append(forecast.Problems, problem.Message)
	}
	for _, c := range compareDependents(g.gradeDependents(before, name, captureBefore), g.gradeDependents(after, name, schema)) {
		forecast.Impacts = append(forecast.Impacts, c.impact())
	}
	return forecast, nil
}

// baseline is the catalog before the migration, with the capture of the source under trial if it took one.
func (g *Gateway) baseline(ctx context.Context, trial Trial) (*catalog.Catalog, *catalog.Schema, error) {
	config := g.declared()
	draft, tried := versioning.Next(trial.Baseline, time.Now()), &catalog.Schema{}
	for _, source := range config.Sources {
		schema, err := captureInto(ctx, draft, source)
		if err != nil {
			return nil, nil, fmt.Errorf("the baseline: %w", err)
		}
		if source.Name == trial.Migrated.Name {
			tried = schema
		}
	}
	if trial.Declared {
		config.dropUndeclaredOperations(draft)
		config.declareExports(draft)
		access.SetExport(draft, trial.Migrated.Name, trial.Migrated.Options.Export)
		if err := errors.Join(config.declareQueries(draft), draft.SetLinks(config.Links, nil), config.declareOperations(draft), config.declareRules(draft)); err != nil {
			return nil, nil, err
		}
	}
	return draft.Catalog(), tried, nil
}

// captureCopy puts the migrated copy into a draft that follows before, with the evidence that a server would weigh.
func captureCopy(
	ctx context.Context, draft *versioning.Draft, before *catalog.Catalog, baseline sampling.Baseline, trial Trial,
) (*catalog.Schema, *sampling.Witness, error) {
	source := trial.Migrated
	schema, err := source.Connector.Capture(ctx, versioning.Captured(before.Source(source.Name)))
	if err != nil {
		return nil, nil, fmt.Errorf("source %s cannot be read: %w", source.Name, err)
	}
	capture := func(draft *versioning.Draft) error {
		return draft.Capture(source.Name, source.Options, schema, trial.Renames...)
	}
	witness, err := sampling.Forecast(ctx, baseline, before, source.Connector, schema, capture)
	if err != nil {
		return nil, nil, err
	}
	draft.Consult(witness)
	return schema, witness, capture(draft)
}

// uncheckedTables lists the exported tables whose columns have changed, and that had no rows to compare.
func uncheckedTables(before, after *catalog.Source, witness *sampling.Witness) (names []catalog.TableName) {
	if before == nil {
		return nil
	}
	sameColumn := func(a, b *catalog.Column) bool {
		return a.Status == b.Status && a.Position == b.Position && a.Def.Type == b.Def.Type && a.Def.Native == b.Def.Native
	}
	for i, was := range before.Tables {
		now := after.Tables[i]
		stays := was.Status == catalog.Live && now.Status != catalog.Removed && !now.Withheld
		if stays && !slices.EqualFunc(was.Columns, now.Columns, sameColumn) && !witness.Compared(now) {
			names = append(names, was.Name)
		}
	}
	return names
}

func captureInto(ctx context.Context, draft *versioning.Draft, source Source) (*catalog.Schema, error) {
	schema, err := source.Connector.Capture(ctx, versioning.Captured(draft.Catalog().Source(source.Name)))
	if err != nil {
		return nil, fmt.Errorf("source %s cannot be read: %w", source.Name, err)
	}
	return schema, draft.Capture(source.Name, source.Options, schema)
}
