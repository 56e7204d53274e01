package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"qis/catalog"
	"qis/sources/files/fault"
	"qis/sources/files/format"
)

// refusal is the fault of one version of a file.
type refusal struct {
	stamp string
	err   error
	// answers are those that it was read with.
	answers []catalog.Answer
	// changing marks a file that was being written when it was last looked at.
	changing bool
}

var errChanging = errors.New("the file is still being written")

// reload makes the next copy from the files that have changed, and from base for the rest.
type reload struct {
	settings      *settings
	workspace     *workspace
	previous      *catalog.Schema
	base          *loadedCopy
	refusedBefore map[string]refusal

	found listing
	// draft is made when it is first needed.
	draft        *draft
	loaded, kept manifest
	refused      map[string]refusal
	problems     []catalog.Problem
}

// run returns base itself if nothing is new.
func (r *reload) run(ctx context.Context, found listing) (*loadedCopy, error) {
	r.found = found
	r.loaded, r.kept, r.refused = manifest{}, manifest{}, map[string]refusal{}
	defer func() { r.draft.abandon() }()
	var old manifest
	if r.base != nil {
		old = r.base.manifest
	}
	for _, file := range found.files {
		if last := old[file.Name()]; last != nil {
			r.kept[file.Name()] = last
		}
	}
	for _, file := range found.files {
		last := old[file.Name()]
		if last != nil && last.Stamp == file.stamp && last.readAsFor(r.previous) {
			continue
		}
		if err := r.attempt(ctx, file); err != nil {
			if fault.IsStorage(err) || !found.folder || ctx.Err() != nil {
				return nil, fmt.Errorf("%s: %w", file.Path, err)
			}
			r.report(file, err)
		}
	}
	if r.base != nil && len(r.loaded) == 0 && len(r.kept) == len(old) {
		return r.base, nil
	}
	return r.finish(ctx)
}

func (r *reload) report(file dataFile, err error) {
	problem := catalog.Problem{Message: fmt.Sprintf("%s: %v", file.Name(), err)}
	if last := r.kept[file.Name()]; last != nil {
		for _, table := range last.Tables {
			problem.Table.Name, problem.Stale = table.Name, true
			r.problems = append(r.problems, problem)
		}
		return
	}
	if name := format.TableNameOf(file.Name()); r.holder(name, file.Name()) == "" {
		problem.Table.Name = name
	}
	r.problems = append(r.problems, problem)
}

// holder is the other file that has a table of this name, if any.
func (r *reload) holder(table, fileName string) string {
	for _, files := range []manifest{r.kept, r.loaded} {
		for name, other := range files {
			if name != fileName && slices.ContainsFunc(other.Tables, func(t *loadedTable) bool { return t.Name == table }) {
				return name
			}
		}
	}
	return ""
}

func (r *reload) attempt(ctx context.Context, file dataFile) error {
	if file.err != nil {
		return file.err
	}
	before := r.refusedBefore[file.Name()]
	if before.err != nil && before.stamp == file.stamp && slices.Equal(before.answers, r.previous.Answers) {
		r.refused[file.Name()] = before
		return before.err
	}
	if err := file.awaitQuiet(ctx, r.quietFor(file, before)); err != nil {
		r.refused[file.Name()] = refusal{changing: true}
		return err
	}
	started := time.Now()
	loaded, err := r.load(ctx, file)
	if fault.Find(err) != nil {
		if statFile(file.Path).stamp != file.stamp {
			return errChanging
		}
		r.refused[file.Name()] = refusal{stamp: file.stamp, err: err, answers: r.previous.Answers}
	}
	if err != nil {
		return err
	}
	r.loaded[file.Name()] = loaded
	delete(r.kept, file.Name())
	r.settings.Log.Info("loaded a file", "file", file.Name(), "took", time.Since(started).Round(time.Millisecond))
	return nil
}

// quietFor waits longer for a writer that has shown itself slow, and less where there is nothing to serve meanwhile.
func (r *reload) quietFor(file dataFile, before refusal) time.Duration {
	switch {
	case before.changing:
		return 2 * r.settings.Quiet
	case r.kept[file.Name()] == nil:
		return r.settings.Quiet / 2
	}
	return r.settings.Quiet
}

func (r *reload) startDraft(ctx context.Context) (err error) {
	if r.draft == nil {
		r.draft, err = newDraft(ctx, r.workspace.newPath())
	}
	return err
}

func (r *reload) finish(ctx context.Context) (*loadedCopy, error) {
	if err := r.startDraft(ctx); err != nil {
		return nil, err
	}
	whole := manifest{}
	if len(r.kept) > 0 {
		var err error
		if whole, err = r.draft.carryOver(ctx, r.base.path, r.kept); err != nil {
			return nil, err
		}
	}
	maps.Copy(whole, r.loaded)
	if err := r.draft.seal(ctx, whole); err != nil {
		return nil, err
	}
	path := r.draft.path
	r.draft = nil
	if err := r.workspace.publish(path); err != nil {
		r.settings.Log.Warn("cannot keep the loaded copy for the next start", "error", err)
	}
	return openCopy(path, whole), nil
}
