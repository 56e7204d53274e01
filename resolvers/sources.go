package resolvers

import (
	"context"
	"strings"

	"qis/catalog"
	"qis/graph"
	"qis/internal/engine/schema"
	"qis/internal/gateway/upstream"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
	"qis/query"
	"qis/sources"
	"qis/versioning"
)

func (r overview) Sources(ctx context.Context, _ *model.Qis) ([]*graph.QisSource, error) {
	c := r.gateway.Catalog(ctx)
	return each(r.gateway.Health(), func(health upstream.Health) *graph.QisSource {
		return sourceOf(health, c.Source(health.Name))
	}), nil
}

func (r overview) Source(ctx context.Context, _ *model.Qis, name string) (*graph.QisSource, error) {
	return root(r).source(name, r.gateway.Catalog(ctx).Source(name))
}

func (r root) source(name string, captured *catalog.Source) (*graph.QisSource, error) {
	for _, health := range r.gateway.Health() {
		if health.Name == name {
			return sourceOf(health, captured), nil
		}
	}
	return nil, query.BadInput("there is no source %q", name)
}

// sourceOf takes nil for a source that has never been captured.
func sourceOf(health upstream.Health, captured *catalog.Source) *graph.QisSource {
	source := &graph.QisSource{
		Name: health.Name, Kind: optional(health.Kind), Health: graph.QisHealthUp, Problems: health.Problems, Diagnosis: optional(sources.Diagnose(health.Err)),
	}
	if health.Err != nil {
		source.Health, source.Error = graph.QisHealthDown, new(health.Err.Error())
	} else if len(health.Problems) > 0 {
		source.Health = graph.QisHealthDegraded
	}
	if captured == nil || captured.Export == nil {
		source.PassedOver = each(health.PassedOver, func(file catalog.PassedFile) string { return file.Name + ": " + file.Reason })
	}
	if captured != nil {
		source.Version, source.Annotations = captured.Version, annotationsOf(captured.Annotations)
		source.FirstVersion = captured.Added
		source.Service = serviceOf(captured.Service)
		if captured.Export != nil && len(health.Problems) > 0 {
			source.Problems = []string{"a part of the source cannot be served; only the log says which, since it may not be exported"}
		}
	}
	return source
}

func serviceOf(service *catalog.Service) *graph.QisService {
	if service == nil {
		return nil
	}
	return &graph.QisService{Dialect: graph.QisDialect(strings.ToUpper(string(service.Latest.Dialect))), Composes: !service.Rejected, Sdl: service.Latest.SDL}
}

func (r sourceFields) Tables(ctx context.Context, parent *graph.QisSource) ([]*graph.QisTable, error) {
	c := r.gateway.Catalog(ctx)
	source := c.Source(parent.Name)
	if source == nil {
		return nil, nil
	}
	return each(source.Tables, func(table *catalog.Table) *graph.QisTable { return tableOf(c, source, table) }), nil
}

func (r sourceFields) Table(ctx context.Context, parent *graph.QisSource, name string) (*graph.QisTable, error) {
	c := r.gateway.Catalog(ctx)
	table, err := curator.FindTable(c, parent.Name, name)
	if err != nil {
		return nil, err
	}
	return tableOf(c, c.Source(parent.Name), table), nil
}

func (r sourceFields) RenameProposals(ctx context.Context, parent *graph.QisSource) ([]*versioning.Proposal, error) {
	source := r.gateway.Catalog(ctx).Source(parent.Name)
	if source == nil {
		return nil, nil
	}
	return pointers(versioning.Proposals(source)), nil
}

func (r sourceFields) PendingChanges(ctx context.Context, parent *graph.QisSource) ([]*versioning.Pending, error) {
	return pointers(r.curator.PendingChanges(ctx, parent.Name)), nil
}

var elementStatuses = map[catalog.Status]graph.QisElementStatus{
	catalog.Live: graph.QisElementStatusLive, catalog.Renamed: graph.QisElementStatusRenamed,
	catalog.Removed: graph.QisElementStatusRemoved, catalog.Restored: graph.QisElementStatusRestored,
}

func statusOf(element catalog.Element) graph.QisElementStatus {
	if element.Retired != 0 {
		return graph.QisElementStatusRetired
	}
	return elementStatuses[element.Status]
}

func tableOf(c *catalog.Catalog, source *catalog.Source, table *catalog.Table) *graph.QisTable {
	shown := &graph.QisTable{
		Name: table.Name.String(), Field: table.Published, Status: statusOf(table.Element), Version: table.Version,
		Deprecation: optional(schema.TableDeprecation(source, table)), Comment: optional(table.Def.Comment),
		Key: table.Def.Key, Annotations: annotationsOf(table.Annotations),
		Columns:   each(table.Columns, func(column *catalog.Column) *graph.QisColumn { return columnOf(source, table, column) }),
		Relations: each(table.Relations, func(relation *catalog.Relation) *graph.QisRelation { return relationOf(c, table, relation) }),
	}
	shown.TypeKind = optional(table.Def.Kind)
	shown.Routine = optional(string(table.Def.Routine.Kind))
	shown.Arguments = argumentsOf(c, table)
	shown.Decision = optional(versioning.DecisionOn(source, table, nil))
	shown.Revision = versioning.RevisionOf(source, table, nil)
	if table.Status == catalog.Renamed {
		shown.RenamedTo = new(table.Def.Name.String())
	}
	return shown
}

func columnOf(source *catalog.Source, table *catalog.Table, column *catalog.Column) *graph.QisColumn {
	field := column.Current()
	shown := &graph.QisColumn{
		Name: column.Name, Field: field.Name, Type: field.Type.String(), NativeType: optional(column.Def.Native),
		Nullable: source.AllNullable || table.Status == catalog.Removed || !column.NonNull(field.Type),
		Status:   statusOf(column.Element), Version: column.Version, Expression: optional(column.Expression),
		Deprecation: optional(schema.ColumnDeprecation(source, table, column, field.Type)),
		Comment:     optional(column.Def.Comment), Annotations: annotationsOf(column.Annotations),
		SupersededFields: supersededFields(column),
	}
	shown.Unique = table.Def.Unique([]string{column.Def.Name})
	shown.Decision = optional(versioning.DecisionOn(source, table, column))
	shown.Revision = versioning.RevisionOf(source, table, column)
	if column.Status == catalog.Renamed {
		shown.RenamedTo = &column.Def.Name
		if heir := table.Holder(column.Def.Name); heir != nil {
			shown.RenamedTo = &heir.Name
		}
	}
	return shown
}

func relationOf(c *catalog.Catalog, table *catalog.Table, relation *catalog.Relation) *graph.QisRelation {
	source, target := c.Table(relation.Target)
	shown := &graph.QisRelation{
		Name: relation.Name, Status: graph.QisElementStatusLive, Many: relation.Many, Link: relation.Link,
		Cast: relation.Cast, Curated: relation.Curated,
		TargetSource: source.Name, TargetTable: target.Name.String(),
		Columns:       each(relation.Columns, func(id catalog.ID) string { return table.ColumnByID(id).Name }),
		TargetColumns: each(relation.TargetColumns, func(id catalog.ID) string { return target.ColumnByID(id).Name }),
	}
	if relation.Retired {
		shown.Status = graph.QisElementStatusRetired
	} else if relation.Lost.Version > 0 || source.Detached {
		shown.Status = graph.QisElementStatusRemoved
	}
	return shown
}
