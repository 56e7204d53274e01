package app

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/app/config"
	"qis/internal/store"
	"qis/query"
	"qis/sources"
)

// addedSource is a source that an admin has added, as it is stored.
type addedSource struct {
	URL     string          `json:"url"`
	Options json.RawMessage `json:"options,omitempty"`
}

func (s addedSource) revision() string { return catalog.RevisionOf(s) }

func addedSources(catalogs *store.Store) store.Records[addedSource] {
	return store.RecordsOf[addedSource](catalogs, "source")
}

func readAdded(ctx context.Context, catalogs *store.Store) (map[string]addedSource, error) {
	records, err := addedSources(catalogs).List(ctx)
	added := map[string]addedSource{}
	for _, record := range records {
		added[record.Name] = record.Value
	}
	return added, err
}

func declares(settings *config.Config, name string) bool {
	return slices.ContainsFunc(settings.Sources, func(s config.Source) bool { return strings.EqualFold(s.Name, name) })
}

// undeclared lists added sources in order of name, but for those whose place qis.yaml has taken.
func undeclared(settings *config.Config, added map[string]addedSource) iter.Seq2[string, addedSource] {
	return func(yield func(string, addedSource) bool) {
		for _, name := range slices.Sorted(maps.Keys(added)) {
			if !declares(settings, name) && !yield(name, added[name]) {
				return
			}
		}
	}
}

// followAdded serves the added sources as the store has them.
func (a *App) followAdded(ctx context.Context) error {
	a.configuring.Lock()
	defer a.configuring.Unlock()
	added, err := readAdded(ctx, a.store)
	if err != nil || reflect.DeepEqual(added, a.added) {
		return err
	}
	if err := a.configure(ctx, a.settings.Load(), added, store.AuditEntry{Actor: "qis", Action: "reload"}); err != nil {
		// Trying again at once would fail the same way. The next change or reload does.
		a.mode.Log.Error("the sources that another replica has added or changed cannot be served", "error", WithoutPasswords(err.Error()))
		a.added = added
	}
	return nil
}

// unconnected is a source that is down because no connector can be made for it.
type unconnected struct{ cause error }

func (u *unconnected) Fingerprint(context.Context) (string, error) { return "", u.outage() }

func (u *unconnected) Capture(context.Context, *catalog.Schema) (*catalog.Schema, error) {
	return nil, u.outage()
}

func (u *unconnected) Compile(query.Node, []query.Ref, string) (sources.Statement, error) {
	return nil, u.outage()
}

func (u *unconnected) Close() error { return nil }

func (u *unconnected) outage() error {
	return &sources.Error{Failure: sources.Unavailable, Err: errors.New(WithoutPasswords(u.cause.Error()))}
}
