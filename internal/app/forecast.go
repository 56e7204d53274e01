package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/impact"
	"qis/resolvers"
	"qis/versioning"
	"qis/versioning/evidence"
)

// Trial is a migration to try out on a catalog.
type Trial struct {
	// Baseline is the catalog to start from. The sources of the Config are captured on top of it.
	Baseline *catalog.Catalog
	// Declared replaces the baseline's links, views, exports and declared queries and operations by those of the Config.
	Declared bool
	// Roles are those that were made through the API, and Saved is what services keep.
	Roles []access.Role
	Saved impact.Saved
	// Migrated is a copy of one source after the migration, and Renames are what its owners say they renamed.
	Migrated gateway.Source
	Renames  []versioning.Rename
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
	Impacts   []impact.Regrading
	// Rejected says that the copy is a service whose schema would not compose.
	Rejected bool
}

// Forecast publishes nothing. It needs no Store, and leaves the connectors open.
// Ids in the copy prove a rename only if its epoch is that of the baseline, as in any capture.
func (t Trial) Forecast(ctx context.Context, config gateway.Config) (*Forecast, error) {
	declared := config.Declaration(new(resolvers.Services).Static(nil).Schema())
	name := t.Migrated.Name
	baseline := sampling.Baseline{Stored: t.Samples, Schema: &catalog.Schema{}}
	draft := versioning.Next(t.Baseline, time.Now())
	for _, source := range config.Sources {
		schema, err := captureInto(ctx, draft, source)
		if err != nil {
			return nil, fmt.Errorf("the baseline: %w", err)
		}
		if source.Name == name {
			baseline.Connector = source.Connector
			baseline.Schema = schema
		}
	}
	if err := declared.Federate(draft); err != nil {
		return nil, err
	}
	if t.Declared {
		declared.DropUndeclaredOperations(draft)
		access.SetExport(draft, name, t.Migrated.Options.Export)
		if err := declared.Apply(draft); err != nil {
			return nil, err
		}
	}
	before := draft.Catalog()

	draft = versioning.Next(before, time.Now())
	schema, witness, err := captureCopy(ctx, draft, before, baseline, t)
	if err != nil {
		return nil, fmt.Errorf("the migrated copy: %w", err)
	}
	if schema.Service != nil {
		if err := t.recompose(declared, draft); err != nil {
			return nil, err
		}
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
	for _, source := range after.Services() {
		for _, problem := range source.Service.Problems {
			if was := before.Source(source.Name); was == nil || !slices.Contains(was.Service.Problems, problem) || source.Name == name {
				forecast.Problems = append(forecast.Problems, problem)
			}
		}
		forecast.Rejected = forecast.Rejected || source.Name == name && source.Service.Rejected
	}
	roles := declare.AllRoles(config.Roles, t.Roles)
	forecast.Impacts = impact.Compare(
		impact.NewInventory(declared.Static, before, roles, t.Saved).DependentsGiven(name, baseline.Schema),
		impact.NewInventory(declared.Static, after, roles, t.Saved).DependentsGiven(name, schema),
	)
	return forecast, nil
}

// recompose follows the capture of a service's new schema.
func (t Trial) recompose(declared *declare.Declaration, draft *versioning.Draft) error {
	if err := declared.Federate(draft); err != nil {
		return err
	}
	for _, rename := range t.Renames {
		if err := draft.ConfirmRename(t.Migrated.Name, rename.From, rename.To); err != nil {
			return err
		}
	}
	return nil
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
	if schema.Service != nil {
		return schema, nil, capture(draft)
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
	if before == nil || before.Service != nil {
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

func captureInto(ctx context.Context, draft *versioning.Draft, source gateway.Source) (*catalog.Schema, error) {
	schema, err := source.Connector.Capture(ctx, versioning.Captured(draft.Catalog().Source(source.Name)))
	if err != nil {
		return nil, fmt.Errorf("source %s cannot be read: %w", source.Name, err)
	}
	return schema, draft.Capture(source.Name, source.Options, schema)
}
