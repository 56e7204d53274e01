package curator

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/impact"
	"qis/internal/limits"
	"qis/internal/store"
	"qis/versioning"
	"qis/versioning/repair"
)

const expiryInterval = time.Minute

var errOvertaken = errors.New("another version has been published meanwhile")

// KeepRetiringUnused runs in every replica until ctx ends. Whichever publishes first leaves the others nothing to do.
func (s *Service) KeepRetiringUnused(ctx context.Context) {
	for now := range limits.Every(ctx, expiryInterval) {
		err := s.RetireUnused(ctx, now)
		if err != nil && ctx.Err() == nil {
			s.config.Log.Warn("what nothing uses cannot be retired for now", "error", err)
		}
	}
}

// RetireUnused retires the removed tables and columns whose grace period has ended by a time,
// on which nothing stored depends, and which no client has been seen to use.
func (s *Service) RetireUnused(ctx context.Context, now time.Time) error {
	gen := s.gateway.Current()
	if s.config.Ephemeral || gen.Superseded {
		return nil
	}
	unused, err := s.neverRequested(ctx, versioning.Overdue(gen.Catalog, s.gateway.Usage.Elements.Since, now))
	if err != nil || len(unused) == 0 {
		return err
	}
	saved, err := gen.ReadSaved(ctx)
	if err != nil {
		return err
	}
	unused = gen.Inventory(gen.Catalog, saved).Unneeded(unused, func(batch []repair.Use) impact.Inventory {
		draft := versioning.Next(gen.Catalog, now)
		draft.Expire(batch)
		return gen.Inventory(draft.Catalog(), saved)
	})
	if len(unused) == 0 {
		return nil
	}
	_, err = s.gateway.Publish(ctx, store.AuditEntry{Actor: "qis", Action: "retire unused"}, func(draft *versioning.Draft) error {
		if s.gateway.Current() != gen {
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

// neverRequested keeps the elements that no replica has seen in a request.
func (s *Service) neverRequested(ctx context.Context, elements []repair.Use) (unused []repair.Use, _ error) {
	for _, element := range elements {
		used, err := s.gateway.Usage.Elements.Has(ctx, s.config.Store, element.ID())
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
	counts, err := s.gateway.Usage.Deprecated(ctx)
	if err != nil {
		return nil, err
	}
	asked := map[string]bool{}
	for _, count := range counts {
		typeName, field, _ := strings.Cut(count.Field, ".")
		asked[count.Field] = true
		asked[typeName] = true
		asked["."+field] = true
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
