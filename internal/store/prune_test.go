package store

import (
	"testing"
	"time"

	"qis/catalog"
)

func TestPruningKeepsWhatIsNeeded(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		ctx := t.Context()
		s := open(t, location)
		versions := []*catalog.Catalog{must(s.Latest(ctx))}
		for extra := range 8 {
			previous := versions[extra]
			next, deltas := capture(previous, "e", 2, 1, extra).Finish()
			entry := AuditEntry{Actor: "qis", Action: "capture"}
			if next.Version == 3 {
				entry.Actor = "ann"
			}
			check(s.Publish(ctx, previous, next, deltas, entry, Alert{At: noon}))
			versions = append(versions, next)
		}
		noted := []catalog.Annotation{{Text: "Planned."}}
		must(s.AnnotateDelta(ctx, 1, func([]catalog.Annotation) ([]catalog.Annotation, error) { return noted, nil }))
		check(s.MarkDelivered(ctx, "slow", 2))
		alerts := func() int { return len(must(s.Alerts(ctx, 0, 100))) }

		check(s.Prune(ctx, Retention{Before: noon.Add(-time.Hour), Versions: 2, Alerts: 2}))
		equal(t, []int{len(must(s.Versions(ctx))), alerts()}, []int{8, 8})

		keep := Retention{Before: noon.Add(time.Hour), Versions: 2, Alerts: 2, Webhooks: []string{"slow"}}
		check(s.Prune(ctx, keep))
		equal(t, []int{must(s.OldestVersion(ctx)), alerts()}, []int{6, 6})
		check(s.MarkDelivered(ctx, "slow", 8))
		check(s.Prune(ctx, keep))
		equal(t, alerts(), 2)

		s = open(t, location)
		for version := 6; version <= 8; version++ {
			equal(t, must(s.At(ctx, version)).Sources, versions[version].Sources)
		}
		if _, err := s.At(ctx, 3); err == nil {
			t.Error("a version that has lost its tables was loaded")
		}
		deltas := must(s.Deltas(ctx, "s", 0))
		equal(t, []any{len(deltas), deltas[0].Annotations}, []any{3, noted})
		people := 0
		for _, entry := range must(s.Audit(ctx)) {
			if entry.Actor == "ann" {
				people++
			}
		}
		equal(t, people, 1)
	})
}
