package curator

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/gateway/publisher"
	"qis/internal/impact"
	"qis/internal/store"
	"qis/query"
	"qis/versioning/repair"
)

// withheldText stands in for a text of the past.
const withheldText = "Withheld, since it tells of what a source no longer exports."

// Past fits what was recorded before the exports last changed to what they let out now. The store keeps all of it,
// so that it is shown again if an export is lifted.
type Past struct {
	policies *access.Policies
	until    publisher.ExportChange
	names    func() access.WithheldNames
	// elements holds each withheld table and column under its source's name, as alerts spell them.
	elements func() map[[2]string]bool
}

// Past is for the catalog that a request runs on.
func (s *Service) Past(ctx context.Context) *Past {
	gen := s.gateway.Generation(ctx)
	c := gen.Catalog
	p := &Past{policies: gen.Policies}
	p.names = sync.OnceValue(func() access.WithheldNames { return access.WithheldNamesOf(c) })
	p.elements = sync.OnceValue(func() map[[2]string]bool { return withheldElements(c) })
	p.until = s.gateway.LastExportChange(ctx, c)
	return p
}

func withheldElements(c *catalog.Catalog) map[[2]string]bool {
	elements := map[[2]string]bool{}
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if table.Withheld {
				elements[[2]string{source.Name, table.Name.String()}] = true
			}
			for _, column := range table.Columns {
				if table.Withheld || column.Withheld {
					elements[[2]string{source.Name, query.ElementName(table.Name, column.Name)}] = true
				}
			}
		}
	}
	return elements
}

// hides reports whether texts of a catalog version name what is now withheld.
func (p *Past) hides(version int, texts ...string) bool {
	return p.until.Version != 0 && version <= p.until.Version && p.names().In(texts...)
}

// ShownAlerts fits each of some alerts to the exports that hold when its turn comes.
func (s *Service) ShownAlerts(ctx context.Context, alerts iter.Seq[store.Alert]) iter.Seq[store.Alert] {
	return func(yield func(store.Alert) bool) {
		var past *Past
		for alert := range alerts {
			if past == nil || past.policies != s.gateway.Generation(ctx).Policies {
				past = s.Past(ctx)
			}
			shown, exported := past.alert(alert)
			if exported && !yield(shown) {
				return
			}
		}
	}
}

// alert is an alert as it may be shown. It is false for one about a withheld element, whose delta is hidden too.
func (p *Past) alert(alert store.Alert) (store.Alert, bool) {
	if alert.Version <= p.until.Version && p.elements()[[2]string{alert.Source, alert.Element}] {
		return alert, false
	}
	if p.hides(alert.Version, alert.Message) {
		alert.Message = withheldText
	}
	return alert, true
}

// Delta is a change to what is still exported, as it may be shown. Its text may name other elements, as a restoring expression does.
func (p *Past) Delta(delta Delta) Delta {
	if p.hides(delta.Version, delta.Message, delta.From, delta.To) {
		delta.Message = withheldText
		delta.From = ""
		delta.To = ""
	}
	delta.Dependents = mapped(delta.Dependents, p.Dependent)
	delta.Affected = mapped(delta.Affected, p.Query)
	delta.AffectedViews = mapped(delta.AffectedViews, p.View)
	return delta
}

// Dependent is something that reads the sources, as it may be shown.
func (p *Past) Dependent(d *impact.Dependent) *impact.Dependent {
	shown := *d
	shown.Reasons = p.reasons(d.Baseline, d.Reasons)
	// These have no name but that of their elements.
	named := d.Kind == impact.LinkDependent || d.Kind == impact.RestoredDependent || d.Kind == impact.MappingDependent
	if named && p.hides(0, d.Name) {
		shown.Name = withheldText
	}
	return &shown
}

// reasons are those for the grade of something that was written in a version.
func (p *Past) reasons(version int, reasons []string) []string {
	return mapped(reasons, func(reason string) string {
		if p.hides(version, reason) {
			return withheldText
		}
		return reason
	})
}

func mapped[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// Action is an entry of the audit log as it may be shown. Who did it, when and with what outcome always is.
func (p *Past) Action(action store.Action) store.Action {
	if !action.At.Before(p.until.At) {
		return action
	}
	if p.elements()[[2]string{action.Source, action.Element}] {
		action.Element = ""
		action.Detail = withheldText
	} else if p.names().In(action.Element, action.Detail) || p.hidesRows(action.Source, action.Element) {
		action.Detail = withheldText
	}
	return action
}

// hidesRows reports whether a table's export has a rule. The condition of an earlier write may hold the values of a row that it hides.
func (p *Past) hidesRows(sourceName, tableName string) bool {
	source := p.policies.Catalog().Source(sourceName)
	if source == nil || source.Export == nil {
		return false
	}
	return slices.ContainsFunc(source.Tables, func(table *catalog.Table) bool {
		return table.Name.String() == tableName && !p.policies.Of(access.Admin).ReadsAllRows(table.ID)
	})
}

// Entry is the record of a version as it may be shown.
func (p *Past) Entry(entry store.AuditEntry) store.AuditEntry {
	if p.hides(entry.Version, entry.Detail) {
		entry.Detail = withheldText
	}
	return entry
}

// HidesUsage reports whether a count of uses is of a field that is no longer exported.
func (p *Past) HidesUsage(usage store.Usage) bool {
	return usage.LastSeen.Before(p.until.At) && p.names().In(usage.Field)
}

// Revision is an earlier text of a stored query as it may be shown.
func (p *Past) Revision(revision store.QueryRevision) store.QueryRevision {
	current := p.policies.Catalog().Query(revision.Name)
	if !p.hides(revision.Version, revision.SQL) {
		return revision
	}
	// A text that still binds only seems to name what is withheld.
	if current == nil || current.SQL != revision.SQL || impact.Examine(p.policies.Catalog(), current).Err != nil {
		revision.SQL = "-- " + withheldText
		revision.Params = nil
	}
	return revision
}

// Query is a stored query as it may be shown. One that names what is withheld cannot be bound, and so has no signature.
func (p *Past) Query(q *impact.StoredQuery) *impact.StoredQuery {
	status := *q
	status.Reasons = p.reasons(status.Baseline, status.Reasons)
	if status.Signature == nil && p.hides(status.Baseline, status.SQL) {
		stored := *status.Query
		stored.SQL = "-- " + withheldText
		status.Query = &stored
	}
	return &status
}

// CheckQuery refuses a stored query whose text may not be shown.
func (p *Past) CheckQuery(stored *catalog.Query) error {
	if p.hides(stored.Baseline, stored.SQL) && impact.Examine(p.policies.Catalog(), stored).Err != nil {
		return gateway.Mistake(errors.New("the query names what a source no longer exports"))
	}
	return nil
}

// View is a view as it may be shown.
func (p *Past) View(status impact.ViewStatus) impact.ViewStatus {
	if status.Grade == repair.Broken && p.hides(0, status.Reasons...) {
		view := *status.View
		view.SQL = "-- " + withheldText
		view.Merge = nil
		status.View = &view
	}
	status.Reasons = p.reasons(0, status.Reasons)
	return status
}

// Operation is a persisted operation as it may be shown.
func (p *Past) Operation(status impact.OperationStatus) impact.OperationStatus {
	if !status.Valid && p.hides(0, status.Reasons...) {
		operation := *status.Operation
		operation.Text = "# " + withheldText
		status.Operation = &operation
	}
	status.Reasons = p.reasons(0, status.Reasons)
	return status
}
