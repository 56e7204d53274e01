// Package declare puts what a configuration declares into a draft of the catalog, and finds its mistakes. It does no I/O.
//
// Only what is new must fit the sources, so that drift never stops qis.
package declare

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/declare/persisted"
	"qis/internal/engine/access"
	"qis/versioning"
)

// Declaration is the part of a configuration that the catalog records. It is immutable.
type Declaration struct {
	Sources    []Source
	Links      []versioning.Link
	Queries    []Query
	Views      []View
	Functions  []Function
	Roles      []access.Role
	Operations []persisted.Operation
	// Static is the schema of the curator API, which operations may use.
	Static *ast.Schema
	// Log is told of what waits for a source.
	Log *slog.Logger
}

// Source is a source's name with its options.
type Source struct {
	Name    string
	Options versioning.SourceOptions
	// IsService marks a GraphQL service, which the catalog may not know yet.
	IsService bool
}

// SourceNames is in the order of the configuration.
func (d *Declaration) SourceNames() []string {
	names := make([]string, len(d.Sources))
	for i, source := range d.Sources {
		names[i] = source.Name
	}
	return names
}

// Withdraw takes out of a draft what is no longer declared, and so frees its names. It comes before new sources are captured.
func (d *Declaration) Withdraw(draft *versioning.Draft) {
	draft.KeepSources(d.SourceNames())
	d.DropUndeclaredOperations(draft)
}

// Apply makes a draft declare just what d does. What is at fault is left out.
func (d *Declaration) Apply(draft *versioning.Draft) error {
	d.declareExports(draft)
	return errors.Join(d.Federate(draft), d.declareQueries(draft), draft.SetLinks(d.Links, d.SourceNames()), d.declareOperations(draft), d.declareRules(draft))
}

// Refit follows a capture. It binds what has been waiting for the source, and brings views and links up to date.
func (d *Declaration) Refit(draft *versioning.Draft) error {
	d.declareExports(draft)
	return errors.Join(d.Federate(draft), d.DeclareViews(draft), draft.SetLinks(d.Links, d.SourceNames()), d.bindWaitingQueries(draft), d.declareRules(draft))
}

// HoldsIn reports whether a catalog declares just what d does.
func (d *Declaration) HoldsIn(c *catalog.Catalog) bool {
	quiet := *d
	quiet.Log = slog.New(slog.DiscardHandler)
	draft := versioning.Next(c, time.Now())
	quiet.Withdraw(draft)
	_ = quiet.Apply(draft) // what is at fault is left out, here as in c
	next, _ := draft.Finish()
	return next == c
}

// WithViewsOf is d with the views and functions of a catalog in place of its own.
func (d Declaration) WithViewsOf(c *catalog.Catalog) *Declaration {
	d.Views = nil
	d.Functions = nil
	for _, table := range c.Views() {
		d.Views = append(d.Views, View{View: *table.Definition})
	}
	if views := c.Source(catalog.ViewSource); views != nil {
		for name, function := range views.Functions {
			d.Functions = append(d.Functions, Function{Name: name, Function: function})
		}
	}
	return &d
}

// Settings is all that is checked against the sources, by which a configuration that has been served before is known.
func (d *Declaration) Settings() []any {
	settings := []any{d.Links, d.Queries, d.Views, d.Functions, d.Roles, d.Operations}
	for _, source := range d.Sources {
		settings = append(settings, source.Name, source.Options)
	}
	return settings
}

// placed says what an error is about, and where that was declared, if it has a place. It is nil for nil.
func placed(place, what string, err error) error {
	if err == nil {
		return nil
	}
	if place != "" {
		what = place + ": " + what
	}
	return fmt.Errorf("%s: %w", what, err)
}
