package ontology

import (
	"context"
	"errors"
	"slices"

	"qis/internal/gateway/upstream"
	"qis/query"
)

// Gaps is told what an answer lacks, while the rest of it is still given.
type Gaps interface {
	Notice(context.Context, query.Notice)
	Error(context.Context, error)
}

// gapErrors is the Gaps of an answer that is of no use unless it is whole.
type gapErrors struct{ errs []error }

func (g *gapErrors) Notice(ctx context.Context, notice query.Notice) {
	g.Error(ctx, &query.Error{Code: notice.Code, Element: notice.Element, Message: notice.Message})
}

func (g *gapErrors) Error(_ context.Context, err error) { g.errs = append(g.errs, err) }

// leaveOut declares that something is missing. As in a union, an outage or drift is a notice, and any other failure an error.
func (v *View) leaveOut(ctx context.Context, what string, cause error) {
	coded, ok := errors.AsType[*query.Error](cause)
	if !ok {
		v.Gaps.Error(ctx, cause)
		return
	}
	message := what + " are left out: " + coded.Message
	if coded.Code == query.SourceUnavailable || coded.Code == query.QueryObsolete {
		v.Gaps.Notice(ctx, query.Notice{Code: query.SourceSkipped, Element: coded.Element, Message: message})
		return
	}
	v.Gaps.Error(ctx, &query.Error{Code: coded.Code, Element: coded.Element, Message: message})
}

// declareLost names the mapped elements that may have held a concept, and that are not there to be read.
// To name only those mapped under the concept would tell of hidden rows, so a caller who has such is told of them all.
func (v *View) declareLost(ctx context.Context, concept string, places map[place]*Place) {
	health := v.gateway.Health()
	for _, m := range v.lost {
		under := v.lineage(m.concept)[concept]
		if m.named.table == nil {
			unread := slices.ContainsFunc(health, func(source upstream.Health) bool { return source.Name == m.source && !source.Captured })
			if unread && (under || !v.curates()) {
				v.leaveOut(ctx, "the tables of "+m.source, &query.Error{Code: query.SourceUnavailable, Element: m.source, Message: "it has never been read"})
			}
			continue
		}
		if p := places[m.ofTable()]; p != nil && p.all || !under && (!m.ofValue || v.seesAllRows(m.named)) || !v.stillServes(m.place) {
			continue
		}
		name := m.table.String()
		if m.column != "" {
			name = query.ElementName(m.table, m.column)
		}
		v.leaveOut(ctx, "the mappings of "+m.String(), &query.Error{Code: query.QueryObsolete, Element: name, Message: "it was removed from its source"})
	}
}

// stillServes reports whether the caller's schema has a place, if only as a deprecated field.
func (v *View) stillServes(p place) bool {
	e, err := resolve(v.visible, p.String())
	return err == nil && e.table.Retired == 0 && (e.column == nil || e.column.Retired == 0)
}
