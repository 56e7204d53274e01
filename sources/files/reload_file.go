package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"qis/catalog"
)

// load adds all the tables of a file to the draft, or none.
func (r *reload) load(ctx context.Context, file dataFile) (*loadedFile, error) {
	read, err := formatOf(file.name())
	if err != nil {
		return nil, err
	}
	if err := r.settings.Limits.checkSize(file.size); err != nil {
		return nil, err
	}
	in := r.inputOf(file)
	defer in.spool.discard()
	defer in.progress.report(file.name(), r.settings.Progress)()
	tables, err := read(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := r.startDraft(ctx); err != nil {
		return nil, err
	}
	loaded := &loadedFile{Stamp: file.stamp}
	return loaded, r.draft.transaction(ctx, func() error {
		for _, text := range tables {
			if err := r.loadTable(ctx, in, text, loaded); err != nil {
				return err
			}
		}
		if len(loaded.Tables) == 0 {
			return faultf(0, "%s", strings.TrimPrefix(loaded.Unread[0].Message, file.name()+": "))
		}
		if statFile(file.path).stamp != file.stamp {
			return errChanging
		}
		return nil
	})
}

// loadTable passes over a sheet that is no table, such as one of notes, unless the version being served has it.
func (r *reload) loadTable(ctx context.Context, in *input, text *textTable, into *loadedFile) error {
	if holder := r.holder(text.name, in.file); holder != "" {
		return fmt.Errorf("the table %q already comes from %s: rename one of the files", text.name, holder)
	}
	load := func() error {
		table, err := r.draft.load(ctx, in, text, r.previous)
		if err == nil {
			into.Tables = append(into.Tables, table)
		}
		return err
	}
	if text.sheet == "" {
		return load()
	}
	err := text.err
	if err == nil {
		err = r.draft.transaction(ctx, load)
	}
	if _, isFault := errors.AsType[*fault](err); !isFault {
		return err
	}
	if _, cannotWrite := errors.AsType[*storageError](err); cannotWrite || r.kept.table(text.name) != nil {
		return fmt.Errorf("sheet %q: %w", text.sheet, err)
	}
	message := fmt.Sprintf("%s: sheet %q: %v", in.file.name(), text.sheet, err)
	into.Unread = append(into.Unread, catalog.Problem{Table: catalog.TableName{Name: text.name}, Message: message})
	return nil
}

func (r *reload) inputOf(file dataFile) *input {
	names := &tableNames{file: file, found: r.found, used: map[string]bool{}}
	names.heldElsewhere = func(name string) bool { return r.holder(name, file) != "" }
	if r.previous != nil {
		names.previous = r.previous.Tables
	}
	// The spool's own numbers can take several times the room of the shortest values.
	const overhead = 4
	scratch := &spool{path: r.workspace.newPath(), check: func(size int64) error { return r.settings.Limits.checkUnzipped(size/overhead, file.size) }}
	return &input{settings: r.settings, file: file, names: names, spool: scratch, progress: &progress{}}
}
