package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/store"
	"qis/versioning"
	"qis/versioning/repair"
)

const expiryInterval = time.Minute

// keepRetiringUnused runs in every replica. Whichever publishes first leaves the others nothing to do.
func (g *Gateway) keepRetiringUnused() {
	ticker := time.NewTicker(expiryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-g.life.Done():
			return
		case now := <-ticker.C:
			err := g.RetireUnused(g.life, now)
			if err != nil && g.life.Err() == nil {
				g.config.Log.Warn("what nothing uses cannot be retired for now", "error", err)
			}
		}
	}
}

// RetireUnused retires the removed tables and columns whose grace period has ended by a time,
// on which nothing stored depends, and which no client has been seen to use.
func (g *Gateway) RetireUnused(ctx context.Context, now time.Time) error {
	gen := g.current.Load()
	if g.config.Ephemeral || gen.superseded {
		return nil
	}
	unused, err := g.neverRequested(ctx, versioning.Overdue(gen.catalog, g.used.since, now))
	if err != nil || len(unused) == 0 {
		return err
	}
	saved, err := g.readSaved(ctx, gen.declared)
	if err != nil {
		return err
	}
	dependents := inventoryOf(gen, saved).dependents()
	unused = harmless(notNeededBy(dependents, unused), func(batch []repair.Use) bool {
		draft := versioning.Next(gen.catalog, now)
		draft.Expire(batch)
		after := g.inventoryAt(draft.Catalog(), saved).dependents()
		return !slices.ContainsFunc(compareDependents(dependents, after), regrading.breaks)
	})
	if len(unused) == 0 {
		return nil
	}
	_, err = g.publish(ctx, store.AuditEntry{Actor: "qis", Action: "retire unused"}, nil, func(draft *versioning.Draft) error {
		if g.current.Load() != gen {
			return errOvertaken
		}
		draft.Expire(unused)
		return nil
	})
	if errors.Is(err, errOvertaken) {
		return nil // the next turn looks again
	}
	return err
}

func idOf(use repair.Use) catalog.ID {
	if use.Column != nil {
		return use.Column.ID
	}
	return use.Table.ID
}

// neverRequested keeps the elements that no replica has seen in a request.
func (g *Gateway) neverRequested(ctx context.Context, elements []repair.Use) (unused []repair.Use, _ error) {
	for _, element := range elements {
		used, err := g.used.has(ctx, g.config.Store, idOf(element))
		if err != nil {
			return nil, err
		}
		if !used {
			unused = append(unused, element)
		}
	}
	if len(unused) == 0 {
		return nil, nil
	}
	// The counts of deprecated fields go back to before elements were recorded.
	counts, err := g.DeprecatedUsage(ctx)
	if err != nil {
		return nil, err
	}
	asked := map[string]bool{}
	for _, count := range counts {
		typeName, field, _ := strings.Cut(count.Field, ".")
		asked[count.Field], asked[typeName], asked["."+field] = true, true, true
	}
	return slices.DeleteFunc(unused, func(element repair.Use) bool { return wasAsked(element, asked) }), nil
}

// wasAsked looks an element up in a set of "type.field", "type" and ".field".
func wasAsked(element repair.Use, asked map[string]bool) bool {
	table := element.Table
	if element.Column != nil {
		return slices.ContainsFunc(element.Column.Fields, func(f catalog.Field) bool { return asked[table.Published+"."+f.Name] })
	}
	return asked[table.Published] || asked["."+table.Published] ||
		slices.ContainsFunc(catalog.Suffixes(), func(suffix string) bool { return asked["."+table.NameWith(suffix)] })
}

// notNeededBy keeps the elements that no dependent uses. One that does not bind may need any that its text mentions.
func notNeededBy(dependents []*Dependent, elements []repair.Use) []repair.Use {
	index := indexUses(dependents)
	var unbound strings.Builder
	for _, d := range dependents {
		if len(d.uses) == 0 {
			unbound.WriteString(strings.ToLower(d.text) + "\n")
		}
	}
	mentions := func(name string) bool { return strings.Contains(unbound.String(), strings.ToLower(name)) }
	return slices.DeleteFunc(elements, func(element repair.Use) bool {
		if len(index[idOf(element)]) > 0 {
			return true
		}
		if column := element.Column; column != nil {
			return mentions(column.Name) || mentions(column.Fields[0].Name)
		}
		return mentions(element.Table.Name.Name) || mentions(element.Table.Published)
	})
}

// harmless keeps the elements that can go, by halving each batch that cannot. Uses do not show all that a
// GraphQL document needs to stay valid, such as the type of a variable.
func harmless(elements []repair.Use, canGo func([]repair.Use) bool) []repair.Use {
	if len(elements) == 0 || canGo(elements) {
		return elements
	}
	if len(elements) == 1 {
		return nil
	}
	half := len(elements) / 2
	return slices.Concat(harmless(elements[:half], canGo), harmless(elements[half:], canGo))
}
