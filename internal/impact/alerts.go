package impact

import (
	"fmt"
	"slices"
	"strings"

	"qis/internal/store"
	"qis/versioning"
)

// StatusAlerts tells of each dependent whose grade differs between two versions.
//
// Roles and mappings are always those of today's configuration. So at a start, one that names what the stored
// catalog lacks is new, or has been waiting for a source, and was never broken by a change.
func StatusAlerts(before, after Inventory, starting bool) []store.Alert {
	known := slices.DeleteFunc(before.Dependents(), func(d *Dependent) bool {
		return d.unknownName && (starting || d.Kind == MappingDependent)
	})
	return statusAlerts(known, after.Dependents())
}

func statusAlerts(before, after []*Dependent) (raised []store.Alert) {
	for _, c := range Compare(before, after) {
		if c.Was.Grade == c.Now.Grade {
			continue
		}
		alert, noun := alertAbout(c.Now)
		alert.Status, alert.Recipient = c.Now.Grade, c.Now.author
		message := fmt.Sprintf("%s %s was %s and is now %s", noun, c.Now.Name, c.Was.Grade, c.Now.Grade)
		if len(c.Now.Reasons) > 0 {
			message += ": " + strings.Join(c.Now.Reasons, "; ")
		}
		alert.Message = strings.TrimSuffix(message, ".") + "."
		raised = append(raised, alert)
	}
	return raised
}

// alertAbout starts the alert about a dependent's status, and gives the words that go before its name.
func alertAbout(d *Dependent) (alert store.Alert, noun string) {
	switch d.Kind {
	case ViewDependent:
		return store.Alert{Kind: store.ViewStatusAlert, View: d.Name}, "View"
	case OperationDependent:
		return store.Alert{Kind: store.OperationStatusAlert, Operation: d.operation.ID}, "Operation"
	case RoleDependent:
		return store.Alert{Kind: store.RoleStatusAlert, Role: d.Name}, "Role"
	case ExportDependent:
		return store.Alert{Kind: store.ExportStatusAlert, Source: d.Name}, "The export of source"
	case ContinualDependent:
		return store.Alert{Kind: store.ContinualStatusAlert, Query: d.Name}, "Continual query"
	case LinkDependent:
		return store.Alert{Kind: store.LinkStatusAlert, Dependent: d.Name}, "Link"
	case RestoredDependent:
		return store.Alert{Kind: store.RestoredStatusAlert, Dependent: d.Name}, "Restored column"
	case BoardDependent:
		return store.Alert{Kind: store.BoardStatusAlert, Dependent: d.Name}, "Board"
	case MappingDependent:
		return store.Alert{Kind: store.MappingStatusAlert, Dependent: d.Name}, "The mapping of"
	default:
		return store.Alert{Kind: store.QueryStatusAlert, Query: d.Name}, "Query"
	}
}

// DeltaAlerts tells the curators of each delta, and the authors of the stored queries that it concerns.
func DeltaAlerts(deltas []versioning.Delta, queries []*StoredQuery) []store.Alert {
	var raised []store.Alert
	index := IndexUses(queryDependents(queries))
	for _, delta := range deltas {
		alert := store.Alert{Kind: store.DeltaAlert, Source: delta.Source, Element: delta.Element, Message: delta.Message}
		raised = append(raised, alert)
		concerned := index.AffectedBy(delta)
		if delta.Kind == versioning.Added && delta.Column != 0 {
			alert.Kind, concerned = store.NewColumnAlert, index.usersBefore(delta.Table, delta)
		}
		for _, stored := range concerned {
			if stored.author != "" {
				alert.Query, alert.Recipient, alert.Status = stored.Name, stored.author, stored.Grade
				raised = append(raised, alert)
			}
		}
	}
	return raised
}
