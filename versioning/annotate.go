package versioning

import (
	"fmt"
	"reflect"
	"slices"

	"qis/catalog"
)

// Annotate adds a note to an element and its aliases. The empty element is the source.
// A note with no time gets the draft's.
func (d *Draft) Annotate(source, element string, a catalog.Annotation) error {
	s, err := d.subject(source, element)
	switch {
	case err != nil:
		return err
	case a.Value != nil && s.column == nil:
		return fmt.Errorf("cannot annotate a value of %s: only a column has values", s.fullName())
	case a.Caption == "" && a.Text == "" && len(a.Links) == 0:
		return fmt.Errorf("cannot annotate %s: give a caption, a text or a link", s.fullName())
	}
	a.At = a.At.UTC()
	if a.At.IsZero() {
		a.At = d.stamp.At
	}
	a.Links = append([]string(nil), a.Links...)
	s.each(func(element *catalog.Element) { annotate(element, a) })
	s.commit()
	return nil
}

// RemoveAnnotation takes the note at an index of an element's Annotations off it and its aliases.
func (d *Draft) RemoveAnnotation(source, element string, index int) error {
	s, err := d.subject(source, element)
	if err != nil {
		return err
	}
	notes := s.element().Annotations
	if index < 0 || index >= len(notes) {
		return fmt.Errorf("%s has no annotation %d: it has %d, counted from 0", s.fullName(), index, len(notes))
	}
	s.each(func(element *catalog.Element) {
		if i := annotationIndex(element, notes[index]); i >= 0 {
			element.Annotations = slices.Concat(element.Annotations[:i], element.Annotations[i+1:])
		}
	})
	s.commit()
	return nil
}

func annotationIndex(element *catalog.Element, a catalog.Annotation) int {
	return slices.IndexFunc(element.Annotations, func(other catalog.Annotation) bool { return reflect.DeepEqual(a, other) })
}

func annotate(element *catalog.Element, annotations ...catalog.Annotation) {
	for _, a := range annotations {
		if annotationIndex(element, a) < 0 {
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
