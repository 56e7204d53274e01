package app

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"qis/graph"
	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/service/curator/model"
	"qis/internal/store"
	"qis/query"
	"qis/sources"
)

// sourceAdmin is the resolvers.SourceAdmin.
type sourceAdmin struct{ *App }

var sourceName = regexp.MustCompile(`^\pL[\pL\pN_-]{0,62}$`)

func (a sourceAdmin) AddedSources(ctx context.Context) ([]*graph.QisAddedSource, error) {
	added, err := readAdded(ctx, a.store)
	var listed []*graph.QisAddedSource
	for name, source := range undeclared(a.settings.Load(), added) {
		shown := &graph.QisAddedSource{Name: name, URL: source.URL, Revision: source.revision()}
		if source.Options != nil {
			shown.Options = new(model.JSON(source.Options))
		}
		listed = append(listed, shown)
	}
	return listed, err
}

func (a sourceAdmin) SourceAllowance() (*graph.QisSourceAllowance, error) {
	allowance := a.settings.Load().Allowance
	shown := &graph.QisSourceAllowance{HasFolder: allowance.Folder != "", VariablePatterns: allowance.Variables}
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); allowance.Allows(name) {
			shown.Variables = append(shown.Variables, name)
		}
	}
	slices.Sort(shown.Variables)
	if !shown.HasFolder {
		return shown, nil
	}
	shown.Folder = &allowance.Folder
	entries, err := os.ReadDir(allowance.Folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			shown.Files = append(shown.Files, entry.Name())
		}
	}
	return shown, err
}

func stored(source graph.QisAddedSource) addedSource {
	added := addedSource{URL: strings.TrimSpace(source.URL)}
	if source.Options != nil {
		added.Options = json.RawMessage(*source.Options)
	}
	return added
}

// try connects to a source and captures it. The connection is open unless there is an error.
func (m connectorMaker) try(ctx context.Context, settings *config.Config, name string, source addedSource) (connection, *graph.QisSourceTrial, error) {
	declared, err := settings.Allowance.Source(name, source.URL, string(source.Options))
	var made connection
	if err == nil {
		made, err = m.open(settings, declared)
	}
	if err != nil {
		return made, nil, query.BadInput("%s", settings.Allowance.Conceal(err.Error()))
	}
	trial := &graph.QisSourceTrial{}
	schema, err := made.Connector.Capture(ctx, nil)
	if err != nil {
		trial.Error = new(settings.Allowance.Conceal(err.Error()))
		if diagnosis := sources.Diagnose(err); diagnosis != "" {
			trial.Diagnosis = &diagnosis
		}
		return made, trial, nil
	}
	for _, table := range schema.Tables {
		trial.Tables = append(trial.Tables, table.Name.String())
	}
	for _, problem := range schema.Problems {
		trial.Problems = append(trial.Problems, settings.Allowance.Conceal(problem.Message))
	}
	return made, trial, nil
}

func (a sourceAdmin) TestSource(ctx context.Context, source graph.QisAddedSource) (*graph.QisSourceTrial, error) {
	// With no cache, a trial leaves no copy of a file behind.
	made, trial, err := connectorMaker{Mode: a.mode}.try(ctx, a.settings.Load(), source.Name, stored(source))
	if err != nil {
		return nil, err
	}
	return trial, made.Connector.Close()
}

func (a sourceAdmin) PutSource(ctx context.Context, source graph.QisAddedSource, exists bool, revision *string) error {
	a.configuring.Lock()
	defer a.configuring.Unlock()
	name, next := source.Name, stored(source)
	added, err := a.addedWith(ctx, name, exists)
	if err != nil {
		return err
	}
	if err := query.CheckRevision("source "+name, revision, added[name].revision()); err != nil {
		return err
	}
	made, trial, err := a.maker.try(ctx, a.settings.Load(), name, next)
	switch {
	case err != nil:
		return err
	case trial.Error != nil:
		err = query.Errorf(query.SourceUnavailable, "source %s cannot be read: %s", name, *trial.Error)
	case len(trial.Tables) == 0 && len(trial.Problems) > 0:
		err = query.BadInput("source %s has no table that can be read: %s", name, strings.Join(trial.Problems, "; "))
	}
	if err != nil {
		_ = made.Connector.Close()
		return err
	}
	action := "add source"
	if exists {
		action = "change source"
	}
	return a.change(ctx, action, added, name, &next, made)
}

func (a sourceAdmin) RemoveSource(ctx context.Context, name string, force bool) error {
	a.configuring.Lock()
	defer a.configuring.Unlock()
	added, err := a.addedWith(ctx, name, true)
	if err != nil {
		return err
	}
	gen := a.Current()
	readers := gen.Inventory(gen.Catalog, gen.Saved(ctx)).ReadersOf(name)
	if len(readers) > 0 && !force {
		return query.BadInput("cannot remove source %s, which is read by %s: change what reads it, or pass force: true", name, strings.Join(readers, ", "))
	}
	return a.change(ctx, "remove source", added, name, nil)
}

// addedWith reads the added sources, of which one must have a name or none may.
func (a sourceAdmin) addedWith(ctx context.Context, name string, exists bool) (map[string]addedSource, error) {
	added, err := readAdded(ctx, a.store)
	_, found := added[name]
	switch {
	case err != nil:
		return nil, err
	case declares(a.settings.Load(), name):
		return nil, query.Errorf(query.Forbidden, "source %s is declared in qis.yaml or on the command line: change it there", name)
	case exists && !found:
		return nil, query.BadInput("no source %q has been added", name)
	case !exists && slices.ContainsFunc(slices.Collect(maps.Keys(added)), func(other string) bool { return strings.EqualFold(other, name) }):
		return nil, query.BadInput("there is a source %s already: use qisChangeSource, or another name", name)
	case !exists && !sourceName.MatchString(name):
		return nil, query.BadInput("a source's name is a letter, and then up to 62 letters, digits, _ and -")
	}
	return added, nil
}

// change serves a source, or none for nil, and only then stores it, so that the store holds nothing that a start would refuse.
func (a sourceAdmin) change(ctx context.Context, action string, added map[string]addedSource, name string, source *addedSource, ready ...connection) error {
	next := maps.Clone(added)
	delete(next, name)
	if source != nil {
		next[name] = *source
	}
	settings := a.settings.Load()
	why := store.AuditEntry{Actor: access.CallerOf(ctx).Name, Action: action, Detail: name}
	if err := a.configure(ctx, settings, next, why, ready...); store.IsOutage(err) {
		return err
	} else if err != nil {
		return query.BadInput("%s", settings.Allowance.Conceal(err.Error()))
	}
	ctx = context.WithoutCancel(ctx)
	if err := addedSources(a.store).Set(ctx, map[string]*addedSource{name: source}); err != nil {
		return errors.Join(err, a.configure(ctx, settings, added, store.AuditEntry{Actor: "qis", Action: "reload"}))
	}
	return nil
}
