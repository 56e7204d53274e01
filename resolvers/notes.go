package resolvers

import (
	"context"
	"strings"

	"qis/catalog"
	"qis/graph"
	"qis/query"
	"qis/versioning"
)

func (r mutations) QisAnnotate(ctx context.Context, source string, element, value *string, note graph.QisNoteInput) (*graph.QisSource, error) {
	return r.changed(r.curator.Annotate(ctx, source, given(element), noteOf(note, value)))
}

func (r mutations) QisEditAnnotation(
	ctx context.Context, source string, element *string, noteID string, revision, value *string, note graph.QisNoteInput,
) (*graph.QisSource, error) {
	ref, err := noteRef(&noteID, nil, revision)
	if err != nil {
		return nil, err
	}
	return r.changed(r.curator.EditAnnotation(ctx, source, given(element), ref, noteOf(note, value)))
}

func (r mutations) QisRemoveAnnotation(ctx context.Context, source string, element, noteID *string, index *int, revision *string) (*graph.QisSource, error) {
	ref, err := noteRef(noteID, index, revision)
	if err != nil {
		return nil, err
	}
	return r.changed(r.curator.RemoveAnnotation(ctx, source, given(element), ref))
}

func (r mutations) QisAnnotateDelta(ctx context.Context, id int, note graph.QisNoteInput) (*graph.QisDelta, error) {
	delta, err := r.curator.AnnotateDelta(ctx, int64(id), noteOf(note, nil))
	return deltaOf(r.curator.Past(ctx).Delta(delta)), err
}

func (r mutations) QisEditDeltaAnnotation(ctx context.Context, id int, noteID string, revision *string, note graph.QisNoteInput) (*graph.QisDelta, error) {
	ref, err := noteRef(&noteID, nil, revision)
	if err != nil {
		return nil, err
	}
	delta, err := r.curator.EditDeltaAnnotation(ctx, int64(id), ref, noteOf(note, nil))
	return deltaOf(r.curator.Past(ctx).Delta(delta)), err
}

func (r mutations) QisRemoveDeltaAnnotation(ctx context.Context, id int, noteID *string, index *int, revision *string) (*graph.QisDelta, error) {
	ref, err := noteRef(noteID, index, revision)
	if err != nil {
		return nil, err
	}
	delta, err := r.curator.RemoveDeltaAnnotation(ctx, int64(id), ref)
	return deltaOf(r.curator.Past(ctx).Delta(delta)), err
}

func noteRef(id *string, index *int, revision *string) (versioning.NoteRef, error) {
	if (given(id) == "") == (index == nil) {
		return versioning.NoteRef{}, query.BadInput("name the note by its noteId, or else by its index")
	}
	return versioning.NoteRef{ID: given(id), Index: given(index), Revision: revision}, nil
}

func noteOf(note graph.QisNoteInput, value *string) catalog.Annotation {
	return catalog.Annotation{
		Value: value, Caption: given(note.Caption), Text: given(note.Text), Links: each(note.Links, strings.TrimSpace), Author: given(note.Author),
	}
}

func annotationsOf(notes []catalog.Annotation) []*graph.QisAnnotation {
	shown := make([]*graph.QisAnnotation, len(notes))
	for i, note := range notes {
		shown[i] = &graph.QisAnnotation{
			ID: note.ID(), Revision: note.Revision(), Index: i, Value: note.Value, Caption: optional(note.Caption), Text: optional(note.Text),
			Links: note.Links, Author: optional(note.Author), At: note.At,
		}
	}
	return shown
}
