package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"qis/graph"
	"qis/internal/gateway"
	"qis/internal/service/curator/model"
	"qis/internal/service/ontology"
	"qis/internal/service/ontology/thesaurus"
	"qis/query"
)

// concepts is the caller's view, in which a source that cannot be read takes away only its own part.
func (r overview) concepts(ctx context.Context) *ontology.View {
	view := r.Ontology.View(ctx)
	view.Gaps = responseGaps{}
	return view
}

// responseGaps puts in the response what it lacks.
type responseGaps struct{}

func (responseGaps) Notice(ctx context.Context, notice query.Notice) { gateway.Notify(ctx, notice) }
func (responseGaps) Error(ctx context.Context, err error)            { graphql.AddError(ctx, err) }

// neverNull keeps an empty answer apart from a failed one, in a field that is nullable.
func neverNull[T any](items []T, err error) ([]T, error) { return append([]T{}, items...), err }

func (r overview) Ontologies(ctx context.Context, _ *model.Qis) ([]*ontology.Ontology, error) {
	return r.concepts(ctx).Ontologies(), nil
}

func (r overview) Concepts(ctx context.Context, _ *model.Qis, search string, name *string, obsolete bool, limit int) ([]*ontology.Concept, error) {
	return r.concepts(ctx).Search(ctx, thesaurus.Query{Text: search, Ontology: given(name), Obsolete: obsolete, Limit: limit})
}

func (r overview) Concept(ctx context.Context, _ *model.Qis, id string) (*ontology.Concept, error) {
	return r.concepts(ctx).Concept(ctx, id), nil
}

func (r overview) RootConcepts(ctx context.Context, _ *model.Qis, name *string) ([]*ontology.Concept, error) {
	return r.concepts(ctx).Roots(ctx, given(name))
}

func (r overview) Mappings(ctx context.Context, _ *model.Qis, element *string) ([]*ontology.Mapping, error) {
	return r.concepts(ctx).Mappings(ctx, given(element))
}

func (r overview) MappingProposals(ctx context.Context, _ *model.Qis, element *string) ([]*ontology.Proposal, error) {
	return r.concepts(ctx).Proposals(ctx, given(element))
}

func (r overview) SourceMap(ctx context.Context, _ *model.Qis, concept string) ([]*ontology.Place, error) {
	return neverNull(r.concepts(ctx).SourceMap(ctx, concept))
}

func (r overview) ConceptRows(ctx context.Context, _ *model.Qis, concept string, limit *int) ([]*graph.QisConceptRow, error) {
	rows, err := r.concepts(ctx).Rows(ctx, concept, limit)
	return each(rows, func(row ontology.Row) *graph.QisConceptRow {
		return &graph.QisConceptRow{Source: row.Source, Table: row.Table, Row: model.JSON(row.JSON)}
	}), err
}

func (r overview) SharedConcepts(ctx context.Context, _ *model.Qis, source, other string, below bool) ([]*ontology.Shared, error) {
	return neverNull(r.concepts(ctx).Shared(ctx, source, other, below))
}

func (r overview) Translate(ctx context.Context, _ *model.Qis, value, from, to string) ([]*ontology.Translation, error) {
	return neverNull(r.concepts(ctx).Translate(ctx, value, from, to))
}

func (r overview) UnmappedValues(ctx context.Context, _ *model.Qis, element string, limit int) ([]*ontology.ValueCount, error) {
	return r.concepts(ctx).Unmapped(ctx, element, limit)
}

func (r overview) LocalConceptsObo(ctx context.Context, _ *model.Qis) (string, error) {
	return r.concepts(ctx).LocalOBO(), nil
}
