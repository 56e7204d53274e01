package resolvers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"qis/catalog"
	"qis/graph"
	"qis/internal/engine/access"
	"qis/internal/impact"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
	"qis/query"
)

func (r overview) Roles(ctx context.Context, _ *model.Qis) ([]*graph.QisRole, error) {
	return each(r.curator.Roles(ctx), roleOf), nil
}

func (r mutations) QisSaveRole(
	ctx context.Context, name string, revision, description *string, inherits []string, tables []*graph.QisGrantInput, queries, operations []string, persistedOnly *bool,
	features []graph.QisFeature, fields, routines []string,
) (*graph.QisRole, error) {
	role := access.Role{
		Name: name, Description: strings.TrimSpace(given(description)), Inherits: inherits, Fields: fields, Routines: routines,
		Queries: queries, Operations: operations, PersistedOnly: persistedOnly, Features: each(features, featureFrom),
	}
	errs := []error{refuseEmpty("operations", operations)}
	for _, input := range tables {
		grant, err := grantFrom(input)
		role.Tables, errs = append(role.Tables, grant), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, query.BadInput("%v", err)
	}
	status, err := r.curator.SaveRole(ctx, role, revision)
	if err != nil {
		return nil, err
	}
	return roleOf(status), nil
}

func (r mutations) QisDeleteRole(ctx context.Context, name string, revision *string) (*string, error) {
	if err := r.curator.DeleteRole(ctx, name, revision); err != nil {
		return nil, err
	}
	return &name, nil
}

// refuseEmpty refuses a list that could be meant as none, where no list at all means all.
func refuseEmpty(what string, list []string) error {
	if list != nil && len(list) == 0 {
		return fmt.Errorf("%s is empty: name some, or leave it out for all", what)
	}
	return nil
}

func refuseBlank(what string, condition *string) error {
	if condition != nil && strings.TrimSpace(*condition) == "" {
		return fmt.Errorf("%s is blank: write a condition, or leave it out for all rows", what)
	}
	return nil
}

func grantFrom(input *graph.QisGrantInput) (access.Grant, error) {
	grant := access.Grant{
		Share:     catalog.Share{Table: strings.TrimSpace(input.Table), Columns: input.Columns, Rows: strings.TrimSpace(given(input.Rows))},
		WriteRows: strings.TrimSpace(given(input.WriteRows)), Write: map[query.WriteKind][]string{},
	}
	errs := []error{refuseEmpty("columns", input.Columns), refuseBlank("rows", input.Rows), refuseBlank("writeRows", input.WriteRows)}
	for _, write := range input.Write {
		operation := query.WriteKind(strings.ToLower(string(write.Operation)))
		if _, twice := grant.Write[operation]; twice {
			errs = append(errs, fmt.Errorf("write has %s twice", write.Operation))
		}
		grant.Write[operation], errs = write.Columns, append(errs, refuseEmpty("the columns of "+string(write.Operation), write.Columns))
	}
	if len(input.Set) > 0 {
		grant.Set = map[string]string{}
	}
	for _, preset := range input.Set {
		if _, twice := grant.Set[preset.Column]; twice {
			errs = append(errs, fmt.Errorf("set has %s twice", preset.Column))
		}
		grant.Set[preset.Column] = strings.TrimSpace(preset.Value)
	}
	if err := errors.Join(errs...); err != nil {
		return grant, fmt.Errorf("table %s: %w", input.Table, err)
	}
	return grant, nil
}

func roleOf(role impact.RoleStatus) *graph.QisRole {
	return &graph.QisRole{
		Revision: curator.RoleRevision(&role.Role),
		Name:     role.Name, Description: optional(role.Description), BuiltIn: access.BuiltIn(role.Name), Declared: role.Declared,
		Inherits: role.Inherits, Tables: each(role.Tables, grantOf), Queries: role.Queries, Operations: role.Operations,
		PersistedOnly: role.PersistedOnly, Claims: role.Claims, Status: role.Grade, Reasons: role.Reasons,
		Features: each(role.OwnFeatures(), featureOf), Fields: role.Fields, Routines: role.Routines,
	}
}

func featureFrom(feature graph.QisFeature) access.Feature {
	return access.Feature(strings.ToLower(string(feature)))
}

func featureOf(feature access.Feature) graph.QisFeature {
	return graph.QisFeature(strings.ToUpper(string(feature)))
}

func grantOf(grant access.Grant) *graph.QisGrant {
	shown := &graph.QisGrant{Table: grant.Table, Columns: grant.Columns, Rows: optional(grant.Rows), WriteRows: optional(grant.WriteRows)}
	for _, operation := range graph.AllQisWriteOperation {
		if columns, allowed := grant.Write[query.WriteKind(strings.ToLower(string(operation)))]; allowed {
			shown.Write = append(shown.Write, &graph.QisWriteGrant{Operation: operation, Columns: columns})
		}
	}
	for _, column := range slices.Sorted(maps.Keys(grant.Set)) {
		shown.Set = append(shown.Set, &graph.QisPreset{Column: column, Value: grant.Set[column]})
	}
	return shown
}
