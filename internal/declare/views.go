package declare

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning"
)

// View is an integrated view from qis.yaml. Place, such as "qis.yaml:12", goes before error messages.
type View struct {
	catalog.View
	Place string
}

// Function is a SQL function from qis.yaml.
type Function struct {
	catalog.Function
	Name, Place string
}

// DeclareViews makes the draft's functions and views those of the configuration, with the columns that they have now.
// A view that was published before and no longer binds is no error here, since drift never stops qis.
func (d *Declaration) DeclareViews(draft *versioning.Draft) error {
	access.Withhold(draft)
	p := &viewPublisher{Declaration: d, draft: draft}
	for _, view := range d.Views {
		p.pending = append(p.pending, view.Name)
	}
	functions := map[string]catalog.Function{}
	for _, function := range d.Functions {
		functions[strings.ToLower(function.Name)] = function.Function
	}
	if err := draft.KeepViews(p.pending, functions); err != nil {
		return err
	}
	for _, function := range d.Functions {
		err := sqltext.CheckFunction(draft.Catalog(), strings.ToLower(function.Name))
		p.faults = append(p.faults, placed(function.Place, "function "+function.Name, err))
	}
	for len(p.pending) > 0 {
		p.publish(p.pending[0], nil)
	}
	return errors.Join(p.faults...)
}

// viewPublisher publishes each view after those that it reads.
type viewPublisher struct {
	*Declaration
	draft *versioning.Draft
	// pending lists the views that have not had their turn.
	pending []string
	faults  []error
}

// publish gives a view its turn. readers are the views that wait for it.
func (p *viewPublisher) publish(name string, readers []string) {
	declared := p.Views[slices.IndexFunc(p.Views, func(v View) bool { return v.Name == name })]
	view := declared.View
	if old := p.draft.Catalog().View(name); old != nil {
		view.Baseline = old.Definition.Baseline
		if !reflect.DeepEqual(view, *old.Definition) {
			view.Baseline = 0
		}
	}
	readers = append(readers, name)
	err := p.put(view)
	for {
		unbound, ok := errors.AsType[*sqltext.Error](err)
		if !ok || unbound.PendingView == "" {
			break
		}
		if i := slices.Index(readers, unbound.PendingView); i >= 0 {
			err = fmt.Errorf("views form a cycle: %s -> %s", strings.Join(readers[i:], " -> "), readers[i])
			break
		}
		p.publish(unbound.PendingView, readers)
		err = p.put(view)
	}
	p.pending = slices.DeleteFunc(p.pending, func(other string) bool { return other == name })
	if err != nil && (view.Baseline != 0 || p.waits(err)) {
		p.Log.Warn("a view does not fit the sources as they are", "view", name, "error", err)
		return
	}
	p.faults = append(p.faults, placed(declared.Place, "view "+name, err))
}

// waits reports whether a failure to bind may be due to a source or table that has never been readable.
func (p *viewPublisher) waits(err error) bool {
	unbound, ok := errors.AsType[*sqltext.Error](err)
	c := p.draft.Catalog()
	uncaptured := func(name string) bool {
		namesView := slices.ContainsFunc(p.Views, func(v View) bool { return strings.EqualFold(v.Name, unbound.UnknownTable) })
		return c.Source(name) == nil && (strings.EqualFold(name, unbound.UnknownSource) || namesView)
	}
	return ok && (slices.ContainsFunc(p.SourceNames(), uncaptured) || unbound.UnknownTable != "" &&
		slices.ContainsFunc(c.Sources, func(s *catalog.Source) bool { return !s.Detached && !s.HoldsViews() && len(s.Unreadable) > 0 }))
}

func (p *viewPublisher) put(view catalog.View) error {
	c, slots := p.draft.Catalog(), &query.Slots{}
	statement, err := sqltext.BindView(&view, sqltext.Env{Catalog: c, Slots: slots, PendingViews: p.pending}, nil)
	if err != nil {
		return err
	}
	table, err := describeView(c, &view, statement, slots)
	if err != nil {
		return err
	}
	if view.Baseline == 0 {
		view.Baseline = p.draft.Version()
	}
	return p.draft.PutView(view, table)
}
