package ontology

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/service/ontology/thesaurus"
	"qis/query"
)

const (
	// mostValues is the number of distinct values past which a column is taken to hold no terms.
	mostValues = 100_000
	// mostMeanings bounds the concepts that are proposed for one name.
	mostMeanings = 20
)

// scores are in hundredths, by the kind of name that matched.
var scores = map[thesaurus.Kind]int{thesaurus.ID: 100, thesaurus.Label: 100, thesaurus.ExactSynonym: 90, thesaurus.OtherSynonym: 70}

// Proposal is a mapping that waits for a curator.
type Proposal struct {
	*Mapping
	Matched   string
	Score     float64
	Ambiguous bool
}

// ProposalRun is the outcome of Propose.
type ProposalRun struct {
	Proposals []*Proposal
	Skipped   []string
}

func (v *View) mappedSubjects() map[subject]bool {
	mapped := map[subject]bool{}
	for _, m := range where(v.all, (*binding).inForce) {
		mapped[m.subject] = true
	}
	return mapped
}

// Proposals lists those that wait within a source, table or column, or for no name all.
// One stops waiting when its subject is mapped to anything, or when its concept is withdrawn.
func (v *View) Proposals(ctx context.Context, element string) (proposals []*Proposal, _ error) {
	scope, err := v.within(element)
	if err != nil {
		return nil, err
	}
	mapped, rivals := v.mappedSubjects(), map[subject]int{}
	waiting := where(v.stored, func(m *binding) bool {
		term, _ := v.thesaurus.Find(m.Concept)
		return m.record.Decision == proposed && m.inForce() && scope.holds(m.place) && !mapped[m.subject] && term != nil && !term.Obsolete
	})
	for _, m := range waiting {
		rivals[m.subject]++
	}
	for _, m := range v.mappings(ctx, waiting) {
		proposals = append(proposals, &Proposal{m, m.binding.record.Matched, m.binding.record.Score, rivals[m.binding.subject] > 1})
	}
	slices.SortStableFunc(proposals, func(a, b *Proposal) int {
		return cmp.Or(strings.Compare(a.Element, b.Element), strings.Compare(a.binding.key, b.binding.key), cmp.Compare(b.Score, a.Score))
	})
	return proposals, nil
}

// Propose looks for concepts that are named like the unmapped tables, columns and text values of a source, table or column.
func (s *Service) Propose(ctx context.Context, name, ontology string) (*ProposalRun, error) {
	v := s.View(ctx)
	scope, err := v.scope(name)
	if err = cmp.Or(err, v.checkOntology(ontology)); err != nil {
		return nil, err
	}
	p := &proposer{View: v, ontology: ontology, mapped: v.mappedSubjects()}
	for _, table := range scope.source.Tables {
		e := element{source: scope.source, table: table}
		if table.Status == catalog.Live && served(table.Element) && scope.place().ofTable().holds(e.place()) {
			p.table(ctx, e, scope.place())
		}
	}
	err = s.change(ctx, func(v *View) error {
		// Others may have decided on these while the sources were read.
		decided, records := map[claim]bool{}, map[string]*mappingRecord{}
		for _, m := range where(v.stored, (*binding).inForce) {
			decided[m.claim] = true
		}
		binder := v.newBinder(v.whole)
		for _, record := range p.found {
			if !decided[binder.bind(record.Statement, Curated).claim] {
				record.Baseline = v.whole.Version
				records[record.id()] = record
			}
		}
		return s.mappings.Set(ctx, records)
	})
	if err != nil {
		return nil, err
	}
	proposals, err := s.View(ctx).Proposals(ctx, name)
	return &ProposalRun{proposals, p.skipped}, err
}

type proposer struct {
	*View
	ontology string
	mapped   map[subject]bool
	found    []*mappingRecord
	skipped  []string
}

var camelCase = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

func (p *proposer) table(ctx context.Context, e element, scope place) {
	if scope.column == "" {
		p.match(subject{place: e.place()}, nil, camelCase.ReplaceAllString(e.table.Name.Name, "$1 $2"))
	}
	for _, e.column = range e.columns() {
		if !scope.holds(e.place()) {
			continue
		}
		p.match(subject{place: e.place()}, nil, camelCase.ReplaceAllString(e.column.Name, "$1 $2"))
		if e.column.Current().Type.Is(catalog.String) {
			p.values(ctx, e)
		}
	}
}

func (p *proposer) values(ctx context.Context, e element) {
	rows, err := p.ask(ctx,
		fmt.Sprintf("SELECT DISTINCT %s AS v FROM %s t WHERE %[1]s IS NOT NULL LIMIT %[3]d", e.columnSQL(), e.tableSQL(), mostValues+1), nil)
	switch {
	case err != nil:
		p.skipped = append(p.skipped, fmt.Sprintf("%s: %v", e.written(), err))
	case len(rows) > mostValues:
		p.skipped = append(p.skipped, fmt.Sprintf("%s: it has more than %d distinct values", e.written(), mostValues))
	default:
		for _, row := range rows {
			p.match(subject{e.place(), true, row[0]}, &row[0], row[0])
		}
	}
}

func (p *proposer) match(of subject, value *string, name string) {
	const otherWords = 15
	if p.mapped[of] {
		return
	}
	for _, hit := range p.thesaurus.Search(thesaurus.Query{Text: name, Ontology: p.ontology, Whole: true, Limit: mostMeanings}) {
		score := scores[hit.Kind]
		if hit.Closeness != thesaurus.Same {
			if inCapitals(name) && inCapitals(hit.Name) {
				continue // the symbol NRAS is no plural of NRA
			}
			score -= otherWords
		}
		// A value may be the id of an obsolete concept.
		if concept, err := p.usable(p.thesaurus.Current(hit.Term.ID)); err == nil {
			p.found = append(p.found, &mappingRecord{
				Statement: Statement{of.String(), value, concept}, Decision: proposed, Matched: hit.Name, Score: float64(score) / 100,
			})
		}
	}
}

func inCapitals(name string) bool {
	return name == strings.ToUpper(name) && !strings.Contains(name, " ")
}

// chosen finds proposals by their ids. One that was rejected may still be accepted.
func (v *View) chosen(ids []string) ([]*binding, error) {
	byID := map[string]*binding{}
	for _, m := range v.stored {
		byID[m.id()] = m
	}
	var chosen []*binding
	for _, id := range slices.Compact(sorted(ids)) {
		if byID[id] == nil || byID[id].record.Decision == accepted {
			return nil, query.BadInput("there is no proposal %q, so none was changed", id)
		}
		chosen = append(chosen, byID[id])
	}
	return chosen, nil
}

// Accept makes mappings of proposals: all of them or none.
func (s *Service) Accept(ctx context.Context, ids []string) ([]*Mapping, error) {
	return s.changeMappings(ctx, func(v *View) (chosen, _ []*binding, err error) {
		chosen, err = v.chosen(ids)
		for _, m := range chosen {
			if _, err := v.usable(m.Concept); err != nil {
				return nil, nil, err
			}
		}
		return chosen, nil, err
	})
}

// Reject keeps proposals from being made again, and counts them.
func (s *Service) Reject(ctx context.Context, ids []string) (int, error) {
	records := map[string]*mappingRecord{}
	err := s.change(ctx, func(v *View) error {
		chosen, err := v.chosen(ids)
		if err != nil {
			return err
		}
		for _, m := range chosen {
			records[m.id()] = &mappingRecord{Statement: m.Statement, Decision: rejected, Baseline: m.baseline(v.whole)}
		}
		return s.mappings.Set(ctx, records)
	})
	return len(records), err
}
