package ontology

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/query"
	"qis/query/scalar"
)

// View is the vocabularies and mappings as one caller may see them, for the length of one request.
type View struct {
	*state
	*bound
	Gaps Gaps

	gateway *gateway.Gateway
	visible *catalog.Catalog
	policy  *access.Policy

	mu      sync.Mutex
	located map[place]element
	present map[place]func() map[string]bool
}

// View is that of the caller in ctx.
func (s *Service) View(ctx context.Context) *View {
	st, policy := s.state.Load(), s.gateway.Policy(ctx)
	return &View{
		state: st, bound: st.boundTo(policy.Catalog().Whole()), Gaps: &gapErrors{},
		gateway: s.gateway, visible: policy.Catalog(), policy: policy,
		located: map[place]element{}, present: map[place]func() map[string]bool{},
	}
}

func (v *View) curates() bool { return access.Curates(v.policy.Role.Name) }

// locate gives the element by which the caller reads a place. It has no table if there is none.
func (v *View) locate(p place) element {
	v.mu.Lock()
	defer v.mu.Unlock()
	e, known := v.located[p]
	if !known {
		e, _ = locate(v.visible, p)
		v.located[p] = e
	}
	return e
}

// scope finds a source, table or column that the caller may read.
func (v *View) scope(name string) (element, error) {
	if parts := catalog.SplitName(name); len(parts) == 1 && v.visible.View(parts[0]) == nil {
		if source := v.visible.Source(parts[0]); source != nil {
			return element{source: source}, nil
		}
		return element{}, query.BadInput("there is no source or view %q", name)
	}
	e, err := resolve(v.visible, name)
	if err != nil {
		return e, query.BadInput("%v", err)
	}
	return e, nil
}

// within is the place of a scope, or for no name the place that holds all.
func (v *View) within(name string) (place, error) {
	if name == "" {
		return place{}, nil
	}
	e, err := v.scope(name)
	if err != nil {
		return place{}, err
	}
	return e.place(), nil
}

// seesAllRows takes a view to be under the row rules of every export, since it may be made of any source.
func (v *View) seesAllRows(e element) bool {
	ruled := func(source *catalog.Source) bool {
		return slices.ContainsFunc(source.Export, func(share catalog.Share) bool { return share.Rows != "" })
	}
	return v.policy.ReadsAllRows(e.table.ID) && (!e.source.HoldsViews() || !slices.ContainsFunc(v.whole.Sources, ruled))
}

// sees reports whether the caller may know of a mapping: it may read the element, and some row that has the value.
func (v *View) sees(ctx context.Context, m *binding) bool {
	switch {
	case m.named.table == nil:
		return v.policy.Role.Name == access.Admin
	case !m.inForce():
		// Curators go on seeing one whose field is retired, since it is theirs to delete.
		_, table := v.visible.Table(m.named.table.ID)
		known := table != nil && (m.named.column == nil || table.ColumnByID(m.named.column.ID) != nil)
		return known && (v.curates() || v.stillServes(m.place)) && (!m.ofValue || v.seesAllRows(m.named))
	}
	return v.locate(m.place).table != nil && (!m.ofValue || v.seesAllRows(m.named) || v.presentIn(ctx, m.place)[m.key])
}

// presentIn asks, once for each column, which of its mapped or proposed values the caller's rows have.
func (v *View) presentIn(ctx context.Context, p place) map[string]bool {
	e := v.locate(p)
	v.mu.Lock()
	if v.present[p] == nil {
		v.present[p] = sync.OnceValue(func() map[string]bool {
			present, err := v.askPresent(ctx, e)
			if err != nil {
				v.leaveOut(ctx, "the mapped values of "+e.written().String(), err)
			}
			return present
		})
	}
	ask := v.present[p]
	v.mu.Unlock()
	return ask()
}

func (v *View) askPresent(ctx context.Context, e element) (map[string]bool, error) {
	var values gateway.Text
	p := e.place()
	for _, m := range slices.Concat(v.values[p], v.stored) {
		if m.place == p && m.ofValue && e.admits(m.Value, false) == nil && !e.lacksLabel(*m.valueNow) {
			values = append(values, *m.valueNow)
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	rows, err := v.ask(ctx, fmt.Sprintf("SELECT DISTINCT %s AS v FROM %s t WHERE %[1]s IN (:wanted)", e.columnSQL(), e.tableSQL()),
		map[string]any{"wanted": values})
	present := map[string]bool{}
	for _, row := range rows {
		present[e.key(row[0])] = true
	}
	return present, err
}

// ask runs SQL as the caller, for a whole answer. Each cell is the text that a mapping gives for its value.
func (v *View) ask(ctx context.Context, sql string, variables map[string]any) (texts [][]string, _ error) {
	rows, err := v.selectRows(ctx, sql, variables, gateway.Options{DenyPartial: true})
	for _, row := range rows.Values {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = textOf(rows.Columns[i].Type, value)
		}
		texts = append(texts, cells)
	}
	return texts, err
}

// textOf spells a value as clients see it. Null is empty.
func textOf(t catalog.Type, value scalar.Value) string {
	if value == nil || t.Is(catalog.String) {
		return string(value)
	}
	shown, _ := scalar.EncoderFor(t)(nil, value)
	return strings.Trim(string(shown), `"`)
}

func (v *View) selectRows(ctx context.Context, sql string, variables map[string]any, options gateway.Options) (*gateway.Rows, error) {
	rows, err := v.gateway.SelectSQL(ctx, sql, variables, options)
	for _, notice := range rows.Notices {
		v.Gaps.Notice(ctx, notice)
	}
	return rows, err
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
