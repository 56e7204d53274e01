package resolvers

import (
	"context"

	"qis/internal/service/ontology"
	"qis/internal/service/ontology/vocabulary"
)

func (r mutations) QisLoadOntology(ctx context.Context, name string, url *string, relations []string, language *string) (*ontology.Ontology, error) {
	return r.Ontology.Load(ctx, name, given(url), vocabulary.Options{Relations: relations, Language: given(language)})
}

func (r mutations) QisSaveOntology(ctx context.Context, name, text string, relations []string, language *string) (*ontology.Ontology, error) {
	return r.Ontology.Save(ctx, name, text, vocabulary.Options{Relations: relations, Language: given(language)})
}

func (r mutations) QisDeleteOntology(ctx context.Context, name string) (*bool, error) {
	return new(true), r.Ontology.Delete(ctx, name)
}

func (r mutations) QisSaveMapping(ctx context.Context, element string, value *string, concept string) (*ontology.Mapping, error) {
	r.gateway.CatchUp(ctx)
	return r.Ontology.SaveMapping(ctx, ontology.Statement{Element: element, Value: value, Concept: concept})
}

func (r mutations) QisDeleteMapping(ctx context.Context, id string) (*bool, error) {
	return new(true), r.Ontology.DeleteMapping(ctx, id)
}

func (r mutations) QisReplaceConcept(ctx context.Context, from, to string) ([]*ontology.Mapping, error) {
	return neverNull(r.Ontology.ReplaceConcept(ctx, from, to))
}

func (r mutations) QisProposeMappings(ctx context.Context, element string, name *string) (*ontology.ProposalRun, error) {
	r.gateway.CatchUp(ctx)
	return r.Ontology.Propose(ctx, element, given(name))
}

func (r mutations) QisAcceptMappings(ctx context.Context, ids []string) ([]*ontology.Mapping, error) {
	return neverNull(r.Ontology.Accept(ctx, ids))
}

func (r mutations) QisRejectMappings(ctx context.Context, ids []string) (*int, error) {
	count, err := r.Ontology.Reject(ctx, ids)
	return &count, err
}

func (r mutations) QisCreateConcept(
	ctx context.Context, parents []string, element, value, label, definition *string, synonyms []string,
) (*ontology.Concept, error) {
	return r.Ontology.CreateConcept(ctx, given(element), value,
		ontology.Description{Label: label, Definition: definition, Parents: parents, Synonyms: synonyms})
}

func (r mutations) QisUpdateConcept(ctx context.Context, id string, parents []string, label, definition *string, synonyms []string) (*ontology.Concept, error) {
	return r.Ontology.UpdateConcept(ctx, id, ontology.Description{Label: label, Definition: definition, Parents: parents, Synonyms: synonyms})
}

func (r mutations) QisRetireConcept(ctx context.Context, id string, replacedBy *string) (*ontology.Concept, error) {
	return r.Ontology.RetireConcept(ctx, id, given(replacedBy))
}
