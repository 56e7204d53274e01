package resolvers

import (
	"context"
	"encoding/base64"

	"qis/internal/service/ontology"
	"qis/query"
)

func (r mutations) QisLoadOntology(ctx context.Context, name string, url *string, relations []string, language, revision *string) (*ontology.Ontology, error) {
	return r.Ontology.Load(ctx, name, given(url), ontology.Edit{Relations: relations, Language: language, Revision: revision})
}

func (r mutations) QisSaveOntology(
	ctx context.Context, name string, text, encoded *string, relations []string, language, revision *string,
) (*ontology.Ontology, error) {
	file, err := fileFrom(text, encoded)
	if err != nil {
		return nil, err
	}
	return r.Ontology.Save(ctx, name, file, ontology.Edit{Relations: relations, Language: language, Revision: revision})
}

// fileFrom is nil where neither form is given.
func fileFrom(text, encoded *string) ([]byte, error) {
	switch {
	case text != nil && encoded != nil:
		return nil, query.BadInput("give text or base64, not both")
	case text != nil:
		return []byte(*text), nil
	case encoded == nil:
		return nil, nil
	}
	file, err := base64.StdEncoding.DecodeString(*encoded)
	if err != nil {
		return nil, query.BadInput("base64: %v", err)
	}
	return file, nil
}

func (r mutations) QisDeleteOntology(ctx context.Context, name string, revision *string) (*bool, error) {
	return new(true), r.Ontology.Delete(ctx, name, revision)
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

func (r mutations) QisUpdateConcept(
	ctx context.Context, id string, parents []string, label, definition *string, synonyms []string, revision *string,
) (*ontology.Concept, error) {
	return r.Ontology.UpdateConcept(ctx, id, revision, ontology.Description{Label: label, Definition: definition, Parents: parents, Synonyms: synonyms})
}

func (r mutations) QisRetireConcept(ctx context.Context, id string, replacedBy, revision *string) (*ontology.Concept, error) {
	return r.Ontology.RetireConcept(ctx, id, given(replacedBy), revision)
}
