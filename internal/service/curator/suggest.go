package curator

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"qis/internal/engine/sqltext"
	"qis/internal/gateway"
	"qis/query"
	"qis/versioning"
)

const (
	sampledRows = 1000
	// A name that points to a key needs half of the values there. With no such name it takes nearly all, and more than a few.
	minNamedOverlap, minOverlap, minValues = 0.5, 0.9, 5
)

// SuggestedLink is a candidate whose values bear it out: of the distinct values Sampled, Found are in the key.
type SuggestedLink struct {
	versioning.LinkCandidate
	Sampled, Found int
}

func (s SuggestedLink) overlap() float64 { return float64(s.Found) / float64(max(s.Sampled, 1)) }

func (s SuggestedLink) likely() bool {
	return s.Named && s.overlap() >= minNamedOverlap || s.overlap() >= minOverlap && s.Found >= minValues
}

// LinkSuggestions are the likely links, best first. Complete is false if some candidates were not tried, or could not be.
type LinkSuggestions struct {
	Links    []SuggestedLink
	Complete bool
}

// SuggestLinks tries up to some number of candidates on their sources' data. They start from one source, or for no name from any.
func (s *Service) SuggestLinks(ctx context.Context, source string, tries int) (*LinkSuggestions, error) {
	if _, err := s.gateway.Source(source); err != nil && source != "" {
		return nil, err
	}
	if tries < 1 {
		return nil, query.BadInput("tries must be at least 1")
	}
	suggestions := &LinkSuggestions{Complete: true}
	for candidate := range versioning.LinkCandidates(s.gateway.Catalog(ctx), source) {
		tries--
		if tries < 0 || ctx.Err() != nil {
			suggestions.Complete = false
			break
		}
		link, measured := s.measureOverlap(ctx, candidate)
		suggestions.Complete = suggestions.Complete && measured
		if link.likely() {
			suggestions.Links = append(suggestions.Links, link)
		}
	}
	slices.SortStableFunc(suggestions.Links, func(a, b SuggestedLink) int { return cmp.Compare(b.overlap(), a.overlap()) })
	return suggestions, nil
}

func (s *Service) measureOverlap(ctx context.Context, candidate versioning.LinkCandidate) (SuggestedLink, bool) {
	read := func(end versioning.LinkEnd) string {
		table := spellTable(end.Source.Name, end.Table.Name)
		value := sqltext.Spell(end.Column.Name)
		if candidate.Cast {
			value = "CAST(" + value + " AS text)"
		}
		return fmt.Sprintf("SELECT %s AS v FROM %s WHERE %[1]s IS NOT NULL", value, table)
	}
	rows, err := s.gateway.SelectSQL(ctx, fmt.Sprintf(`
		SELECT count(DISTINCT f.v) AS sampled, count(DISTINCT k.v) AS found
		FROM (%s LIMIT %d) f LEFT JOIN (%s) k ON k.v = f.v`, read(candidate.From), sampledRows, read(candidate.To)), nil, gateway.Options{DenyPartial: true})
	if err != nil {
		return SuggestedLink{}, false
	}
	counts := rows.Values[0]
	return SuggestedLink{candidate, int(counts[0].Int64()), int(counts[1].Int64())}, true
}
