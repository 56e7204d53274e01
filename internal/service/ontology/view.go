package ontology

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/query"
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
		return element{}, mistake("there is no source or view %q", name)
	}
	e, err := resolve(v.visible, name)
	if err != nil {
		return e, mistake("%v", err)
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
	rows, err := ask[struct{ V cell }](ctx, v, fmt.Sprintf("SELECT DISTINCT %s AS v FROM %s t WHERE %[1]s IN (:wanted)", e.columnSQL(), e.tableSQL()),
		map[string]any{"wanted": values})
	present := map[string]bool{}
	for _, row := range rows {
		present[e.key(string(row.V))] = true
	}
	return present, err
}

// cell is a JSON scalar as the text that a mapping gives for it.
type cell string

func (c *cell) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, (*string)(c))
	}
	*c = cell(text)
	return nil
}

// ask runs SQL as the caller, for a whole answer.
func ask[Row any](ctx context.Context, v *View, sql string, variables map[string]any) ([]Row, error) {
	return askWith[Row](ctx, v, sql, variables, gateway.Options{DenyPartial: true})
}

func askWith[Row any](ctx context.Context, v *View, sql string, variables map[string]any, options gateway.Options) ([]Row, error) {
	response := v.gateway.RunSQL(ctx, sql, variables, options)
	defer response.Release()
	var data struct{ Rows []Row }
	if response.Data != nil {
		if err := json.Unmarshal(response.Data, &data); err != nil {
			return nil, err
		}
	}
	for _, notice := range response.Notices {
		v.Gaps.Notice(ctx, notice)
	}
	if len(response.Errors) == 0 {
		return data.Rows, nil
	}
	first := response.Errors[0]
	code, _ := first.Extensions["code"].(query.Code)
	element, _ := first.Extensions["element"].(string)
	return data.Rows, &query.Error{Code: code, Element: element, Message: first.Message}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
