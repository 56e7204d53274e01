package versioning

import (
	"cmp"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
)

// Annotate adds a note to an element and its aliases. The empty element is the source.
// A note with no time gets the draft's.
func (d *Draft) Annotate(source, element string, a catalog.Annotation) error {
	s, err := d.subject(source, element)
	if err != nil {
		return err
	}
	a, err = s.stamped(a)
	if err != nil {
		return err
	}
	s.each(func(element *catalog.Element) { annotate(element, a) })
	s.commit()
	return nil
}

// stamped is a note as it is to be stored, unless the subject cannot have it.
func (s subject) stamped(a catalog.Annotation) (catalog.Annotation, error) {
	switch {
	case a.Value != nil && s.column == nil:
		return a, fmt.Errorf("cannot annotate a value of %s: only a column has values", s.fullName())
	case a.Caption == "" && a.Text == "" && len(a.Links) == 0:
		return a, fmt.Errorf("cannot annotate %s: give a caption, a text or a link", s.fullName())
	}
	a.At = a.At.UTC()
	if a.At.IsZero() {
		a.At = s.draft.stamp.At
	}
	a.Links = append([]string(nil), a.Links...)
	return a, nil
}

// NoteRef names one of some notes: by its ID, or with none by its Index.
type NoteRef struct {
	ID    string
	Index int
	// Revision, unless it is nil, is the one that the note must still have.
	Revision *string
}

// Find gives the note's place among those of a holder, which it names in errors.
func (r NoteRef) Find(holder string, notes []catalog.Annotation) (int, error) {
	i := r.Index
	if r.ID != "" {
		i = annotationIndex(notes, r.ID)
	}
	switch {
	case i >= 0 && i < len(notes):
		return i, query.CheckRevision("the note", r.Revision, notes[i].Revision())
	case r.ID == "":
		return 0, fmt.Errorf("%s has no annotation %d: it has %d, counted from 0", holder, i, len(notes))
	}
	return 0, cmp.Or(query.CheckRevision("the note", r.Revision, ""), fmt.Errorf("%s has no note %q", holder, r.ID))
}

// EditAnnotation puts a note in the place of another, whose id it takes.
func (d *Draft) EditAnnotation(source, element string, ref NoteRef, a catalog.Annotation) error {
	s, err := d.subject(source, element)
	if err != nil {
		return err
	}
	a, err = s.stamped(a)
	if err != nil {
		return err
	}
	return s.replaceAnnotation(ref, a)
}

// RemoveAnnotation takes a note off an element and its aliases.
func (d *Draft) RemoveAnnotation(source, element string, ref NoteRef) error {
	s, err := d.subject(source, element)
	if err != nil {
		return err
	}
	return s.replaceAnnotation(ref)
}

// replaceAnnotation puts one note, or none, in the place of another.
func (s subject) replaceAnnotation(ref NoteRef, with ...catalog.Annotation) error {
	notes := s.element().Annotations
	found, err := ref.Find(s.fullName(), notes)
	if err != nil {
		return err
	}
	id := notes[found].ID()
	for i := range with {
		with[i].First = id
	}
	s.each(func(element *catalog.Element) {
		if i := annotationIndex(element.Annotations, id); i >= 0 {
			element.Annotations = slices.Concat(element.Annotations[:i], with, element.Annotations[i+1:])
		}
	})
	s.commit()
	return nil
}

func annotationIndex(notes []catalog.Annotation, id string) int {
	return slices.IndexFunc(notes, func(note catalog.Annotation) bool { return note.ID() == id })
}

func annotate(element *catalog.Element, annotations ...catalog.Annotation) {
	for _, a := range annotations {
		if annotationIndex(element.Annotations, a.ID()) < 0 {
			element.Annotations = appended(element.Annotations, a)
		}
	}
}

// carryAnnotations copies the notes on each element that has just become an alias to its successor.
func (c *capture) carryAnnotations() {
	for i, old := range c.before.Tables {
		if c.bindings[i] == nil || !c.owns(i) {
			continue
		}
		table := c.table(i)
		for j, was := range old.Columns {
			if column := table.Columns[j]; column.Status == catalog.Renamed && !column.Superseded() && was.Status != catalog.Renamed {
				annotate(&table.Holder(column.Def.Name).Element, column.Annotations...)
			}
		}
		if table.Status != catalog.Renamed || old.Status == catalog.Renamed {
			continue
		}
		heir := c.table(c.index[table.Def.Name])
		annotate(&heir.Element, table.Annotations...)
		for _, column := range table.Columns {
			if column.Status == catalog.Live {
				annotate(&heir.Holder(column.Def.Name).Element, column.Annotations...)
			}
		}
	}
}
