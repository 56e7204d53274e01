package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning"
)

const (
	sampledRows = 1000
	// A name that points to a key needs half of the values there. With no such name it takes nearly all, and more than a few.
	leastNamedOverlap, leastOverlap, leastValues = 0.5, 0.9, 5
)

// SuggestedLink is a candidate whose values bear it out: of the distinct values Sampled, Found are in the key.
type SuggestedLink struct {
	versioning.LinkCandidate
	Sampled, Found int
}

func (s SuggestedLink) overlap() float64 { return float64(s.Found) / float64(max(s.Sampled, 1)) }

func (s SuggestedLink) likely() bool {
	return s.Named && s.overlap() >= leastNamedOverlap || s.overlap() >= leastOverlap && s.Found >= leastValues
}

// LinkSuggestions are the likely links, best first. Complete is false if some candidates were not tried, or could not be.
type LinkSuggestions struct {
	Links    []SuggestedLink
	Complete bool
}

// SuggestLinks tries up to some number of candidates on their sources' data. They start from one source, or for no name from any.
func (g *Gateway) SuggestLinks(ctx context.Context, source string, tries int) (*LinkSuggestions, error) {
	if _, err := g.source(source); err != nil && source != "" {
		return nil, err
	}
	if tries < 1 {
		return nil, query.Errorf(query.BadUserInput, "tries must be at least 1")
	}
	suggestions := &LinkSuggestions{Complete: true}
	for candidate := range versioning.LinkCandidates(g.Catalog(ctx), source) {
		if tries--; tries < 0 || ctx.Err() != nil {
			suggestions.Complete = false
			break
		}
		link, measured := g.measureOverlap(ctx, candidate)
		if suggestions.Complete = suggestions.Complete && measured; link.likely() {
			suggestions.Links = append(suggestions.Links, link)
		}
	}
	slices.SortStableFunc(suggestions.Links, func(a, b SuggestedLink) int { return cmp.Compare(b.overlap(), a.overlap()) })
	return suggestions, nil
}

func (g *Gateway) measureOverlap(ctx context.Context, candidate versioning.LinkCandidate) (SuggestedLink, bool) {
	read := func(end versioning.LinkEnd) string {
		table, value := sqltext.Spell(end.Source.Name, end.Table.Name.Name), sqltext.Spell(end.Column.Name)
		if schema := end.Table.Name.Schema; schema != "" {
			table = sqltext.Spell(end.Source.Name, schema, end.Table.Name.Name)
		}
		if candidate.Cast {
			value = "CAST(" + value + " AS text)"
		}
		return fmt.Sprintf("SELECT %s AS v FROM %s WHERE %[1]s IS NOT NULL", value, table)
	}
	response := g.RunSQL(ctx, fmt.Sprintf(`
		SELECT CAST(count(DISTINCT f.v) AS integer) AS sampled, CAST(count(DISTINCT k.v) AS integer) AS found
		FROM (%s LIMIT %d) f LEFT JOIN (%s) k ON k.v = f.v`, read(candidate.From), sampledRows, read(candidate.To)), nil, Options{DenyPartial: true})
	defer response.Release()
	var data struct {
		Rows []struct{ Sampled, Found int }
	}
	if len(response.Errors) > 0 || json.Unmarshal(response.Data, &data) != nil || len(data.Rows) != 1 {
		return SuggestedLink{}, false
	}
	return SuggestedLink{candidate, data.Rows[0].Sampled, data.Rows[0].Found}, true
}
