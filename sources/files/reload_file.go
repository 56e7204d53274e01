package files

import (
	"context"
	"fmt"
	"strings"

	"qis/catalog"
	"qis/sources/files/fault"
	"qis/sources/files/format"
)

// load adds all the tables of a file to the draft, or none.
func (r *reload) load(ctx context.Context, file dataFile) (*loadedFile, error) {
	in := r.inputOf(file)
	defer in.Close()
	defer in.Progress.Report(file.Name(), r.settings.Progress)()
	tables, err := in.Tables(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.startDraft(ctx); err != nil {
		return nil, err
	}
	loaded := &loadedFile{Stamp: file.stamp, Answers: r.previous.Answers}
	return loaded, r.draft.transaction(ctx, func() error {
		for _, text := range tables {
			if err := r.loadTable(ctx, in, text, loaded); err != nil {
				return err
			}
		}
		if len(loaded.Tables) == 0 {
			return fault.At(0, "%s", strings.TrimPrefix(loaded.Unread[0].Message, file.Name()+": "))
		}
		if statFile(file.Path).stamp != file.stamp {
			return errChanging
		}
		return nil
	})
}

// loadTable passes over a sheet that is no table, such as one of notes, unless the version being served has it.
func (r *reload) loadTable(ctx context.Context, in *format.Input, text *format.Table, into *loadedFile) error {
	if holder := r.holder(text.Name, in.File.Name()); holder != "" {
		return fmt.Errorf("the table %q already comes from %s: rename one of the files", text.Name, holder)
	}
	load := func() error {
		table, err := r.draft.load(ctx, r.settings, in, text, r.previous)
		if err == nil {
			into.Tables = append(into.Tables, table)
		}
		return err
	}
	if text.Sheet == "" && text.Err == nil { // a damaged workbook may have a sheet with no name
		return load()
	}
	err := text.Err
	if err == nil {
		err = r.draft.transaction(ctx, load)
	}
	if fault.Find(err) == nil {
		return err
	}
	if fault.IsStorage(err) || r.kept.table(text.Name) != nil {
		return fmt.Errorf("sheet %q: %w", text.Sheet, err)
	}
	message := fmt.Sprintf("%s: sheet %q: %v", in.File.Name(), text.Sheet, err)
	into.Unread = append(into.Unread, catalog.Problem{Table: catalog.TableName{Name: text.Name}, Message: message})
	return nil
}

func (r *reload) inputOf(file dataFile) *format.Input {
	around := format.Surroundings{Previous: r.previous, HeldElsewhere: func(table string) bool { return r.holder(table, file.Name()) != "" }}
	if r.found.folder {
		for _, other := range r.found.files {
			around.Folder = append(around.Folder, other.File)
		}
	}
	return format.NewInput(file.File, &r.settings.reading, around, r.workspace.newPath())
}
