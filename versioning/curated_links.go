package versioning

import (
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
)

// AddLink adds a curator's link, which SetLinks then keeps. After an error, discard the draft.
func (d *Draft) AddLink(link Link, configured []string) error {
	link.curated = true
	link.curatedIn = d.Version()
	l := d.linker(configured)
	if err := l.declare(&link); err != nil {
		return err
	}
	for _, source := range l.catalog.Sources {
		e := d.edit(source)
		for i, table := range source.Tables {
			fields := l.fields[table.ID]
			if fields == nil {
				continue
			}
			if fields[0].from.key() == fields[0].to.key() {
				return errors.New("a column cannot be linked to itself")
			}
			for _, relation := range table.Relations {
				repeats := func(f linkField) bool { return f.key() == l.keyOf(source.Name, table, relation) }
				if relation.Lost.Version == 0 && slices.ContainsFunc(fields, repeats) {
					return fmt.Errorf("%s.%s already joins these columns", table.Published, relation.Name)
				}
			}
			l.add(e.table(i), fields)
		}
		e.commit()
	}
	return errors.Join(l.faults...)
}

// RemoveLink removes the fields that AddLink made, given one of them.
func (d *Draft) RemoveLink(source string, table *catalog.Table, name string) error {
	i := slices.IndexFunc(table.Relations, func(r *catalog.Relation) bool { return r.Name == name })
	switch {
	case i < 0:
		return fmt.Errorf("%s has no relation %s", table.Published, name)
	case !table.Relations[i].Curated:
		return fmt.Errorf("%s comes from a foreign key or from qis.yaml, and is read-only here", name)
	}
	l := d.linker(nil)
	named := l.edgeOf(source, table, table.Relations[i])
	curatedIn := table.Relations[i].CuratedIn
	// The way back is always a list, and the way there may be one too.
	both := []edgeKey{named.key(), named.reversed().key()}
	if named.many {
		both = append(both, edge{from: named.to, to: named.from}.key())
	}
	for _, source := range l.catalog.Sources {
		e := d.edit(source)
		for i, table := range source.Tables {
			goes := func(r *catalog.Relation) bool {
				return r.Curated && r.CuratedIn == curatedIn && slices.Contains(both, l.keyOf(source.Name, table, r))
			}
			if slices.ContainsFunc(table.Relations, goes) {
				edited := e.table(i)
				edited.Relations = slices.DeleteFunc(edited.Relations, goes)
				if len(edited.Relations) == 0 {
					edited.Relations = nil
				}
			}
		}
		e.commit()
	}
	return nil
}

// askForCurated asks again for the curators' links. One that leads to a detached source is kept for its return.
// Those that lead from a detached source need no asking, since SetLinks leaves its tables alone.
func (l *linker) askForCurated() {
	for _, source := range l.catalog.Sources {
		if source.Detached {
			continue
		}
		for _, table := range source.Tables {
			for _, relation := range table.Relations {
				if relation.Curated {
					link := &Link{Cast: relation.Cast, curated: true, curatedIn: relation.CuratedIn}
					l.ask(linkField{edge: l.edgeOf(source.Name, table, relation), link: link, name: relation.Name})
				}
			}
		}
	}
}
