package curator

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/versioning"
)

var citation = regexp.MustCompile(`(?i)^(doi: ?10\.[\d.]+/\S+|PMID: ?\d+)$`)

// checkNote refuses an empty note, and any link that a client could not safely show as one.
func checkNote(note catalog.Annotation) error {
	if strings.TrimSpace(note.Caption+note.Text) == "" && len(note.Links) == 0 {
		return errors.New("a note needs a caption, a text or a link")
	}
	for i, link := range note.Links {
		address, err := url.Parse(link)
		web := err == nil && (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
		switch {
		case web && address.User != nil:
			return fmt.Errorf("link %d holds a user name or password, which every client would see", i+1)
		case !web && !citation.MatchString(link):
			return fmt.Errorf("link %d must be an http(s) address, or written like doi:10.1000/182 or PMID:12345", i+1)
		}
	}
	return nil
}

// Annotate adds a note to a table, column or value, or for no element to the source.
func (s *Service) Annotate(ctx context.Context, source, element string, note catalog.Annotation) (*catalog.Source, error) {
	if err := checkNote(note); err != nil {
		return nil, gateway.Mistake(err)
	}
	s.catchUpWith(ctx, source)
	return s.curateSource(ctx, "annotate", source, element, func(draft *versioning.Draft) error {
		return draft.Annotate(source, element, note)
	})
}

// EditAnnotation replaces one of an element's notes, which keeps its id and its place.
func (s *Service) EditAnnotation(ctx context.Context, source, element string, ref versioning.NoteRef, note catalog.Annotation) (*catalog.Source, error) {
	if err := checkNote(note); err != nil {
		return nil, gateway.Mistake(err)
	}
	return s.curateSource(ctx, "edit annotation", source, element, func(draft *versioning.Draft) error {
		return draft.EditAnnotation(source, element, ref, note)
	})
}

// RemoveAnnotation removes one of an element's notes.
func (s *Service) RemoveAnnotation(ctx context.Context, source, element string, ref versioning.NoteRef) (*catalog.Source, error) {
	return s.curateSource(ctx, "remove annotation", source, element, func(draft *versioning.Draft) error {
		return draft.RemoveAnnotation(source, element, ref)
	})
}

// AnnotateDelta adds a note to a delta.
func (s *Service) AnnotateDelta(ctx context.Context, id int64, note catalog.Annotation) (Delta, error) {
	note.At = time.Now().UTC().Truncate(time.Microsecond)
	return s.editDeltaNotes(ctx, id, func(notes []catalog.Annotation) ([]catalog.Annotation, error) {
		return append(notes, note), gateway.Mistake(checkNote(note))
	})
}

// EditDeltaAnnotation replaces one of a delta's notes, which keeps its id and its place.
func (s *Service) EditDeltaAnnotation(ctx context.Context, id int64, ref versioning.NoteRef, note catalog.Annotation) (Delta, error) {
	note.At = time.Now().UTC().Truncate(time.Microsecond)
	return s.editDeltaNotes(ctx, id, func(notes []catalog.Annotation) ([]catalog.Annotation, error) {
		i, err := ref.Find(fmt.Sprint("delta ", id), notes)
		if err != nil {
			return nil, gateway.Mistake(err)
		}
		note.First = notes[i].ID()
		notes[i] = note
		return notes, gateway.Mistake(checkNote(note))
	})
}

// RemoveDeltaAnnotation removes one of a delta's notes.
func (s *Service) RemoveDeltaAnnotation(ctx context.Context, id int64, ref versioning.NoteRef) (Delta, error) {
	return s.editDeltaNotes(ctx, id, func(notes []catalog.Annotation) ([]catalog.Annotation, error) {
		i, err := ref.Find(fmt.Sprint("delta ", id), notes)
		if err != nil {
			return nil, gateway.Mistake(err)
		}
		return slices.Delete(notes, i, i+1), nil
	})
}

func (s *Service) editDeltaNotes(ctx context.Context, id int64, edit func([]catalog.Annotation) ([]catalog.Annotation, error)) (Delta, error) {
	if s.config.Ephemeral {
		return Delta{}, errEphemeral
	}
	delta, err := s.config.Store.AnnotateDelta(ctx, id, edit)
	gen := s.gateway.Current()
	if errors.Is(err, store.ErrNotFound) || err == nil && !versioning.Exported(gen.Catalog, delta.Delta) {
		err = gateway.Mistake(fmt.Errorf("there is no delta %d", id))
	}
	if err != nil {
		return Delta{}, err
	}
	return s.impactOn(ctx, gen)(delta), nil
}
