package resolvers

import (
	"context"
	"strings"

	"qis/catalog"
	"qis/graph"
)

// changed shows the source that a mutation left.
func (r mutations) changed(source *catalog.Source, err error) (*graph.QisSource, error) {
	if err != nil {
		return nil, err
	}
	return root(r).source(source.Name, source)
}

func (r mutations) QisCapture(ctx context.Context, source string) (*graph.QisSource, error) {
	return r.changed(r.gateway.Capture(ctx, source))
}

func (r mutations) QisConfirmRename(ctx context.Context, source, from, to string, force bool) (*graph.QisSource, error) {
	return r.changed(r.curator.ConfirmRename(ctx, source, from, to, force))
}

func (r mutations) QisAcceptChange(ctx context.Context, source, element string) (*graph.QisSource, error) {
	return r.changed(r.curator.AcceptChange(ctx, source, element))
}

func (r mutations) QisUndoDecision(ctx context.Context, source, element string) (*graph.QisSource, error) {
	return r.changed(r.curator.UndoDecision(ctx, source, element))
}

func (r mutations) QisRestoreField(ctx context.Context, source, element, sql string) (*graph.QisSource, error) {
	return r.changed(r.curator.Restore(ctx, source, element, sql))
}

func (r mutations) QisRetireField(ctx context.Context, source, element string, force bool) (*graph.QisSource, error) {
	return r.changed(r.curator.Retire(ctx, source, element, force))
}

func (r mutations) QisDeprecateField(ctx context.Context, source, element, reason string) (*graph.QisSource, error) {
	return r.changed(r.curator.Deprecate(ctx, source, element, reason))
}

func (r mutations) QisAnnotate(ctx context.Context, source string, element, value *string, note graph.QisNoteInput) (*graph.QisSource, error) {
	return r.changed(r.curator.Annotate(ctx, source, given(element), noteOf(note, value)))
}

func (r mutations) QisRemoveAnnotation(ctx context.Context, source string, element *string, index int) (*graph.QisSource, error) {
	return r.changed(r.curator.RemoveAnnotation(ctx, source, given(element), index))
}

func (r mutations) QisAnnotateDelta(ctx context.Context, id int, note graph.QisNoteInput) (*graph.QisDelta, error) {
	delta, err := r.curator.AnnotateDelta(ctx, int64(id), noteOf(note, nil))
	return deltaOf(r.curator.Past(ctx).Delta(delta)), err
}

func (r mutations) QisRemoveDeltaAnnotation(ctx context.Context, id, index int) (*graph.QisDelta, error) {
	delta, err := r.curator.RemoveDeltaAnnotation(ctx, int64(id), index)
	return deltaOf(r.curator.Past(ctx).Delta(delta)), err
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
			Index: i, Value: note.Value, Caption: optional(note.Caption), Text: optional(note.Text),
			Links: note.Links, Author: optional(note.Author), At: note.At,
		}
	}
	return shown
}
