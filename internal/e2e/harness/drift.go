package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/gateway"
	"qis/versioning"
)

// DeltasOf lists the changes to tables and columns, less those that not every engine can have.
func DeltasOf(c Client) string {
	var lines []string
	for _, delta := range must(c.Deltas(AsOwner(c.T), "s", 0)) {
		if delta.Kind != versioning.Key && delta.Kind != versioning.ForeignKey {
			lines = append(lines, string(delta.Kind)+" "+delta.Element)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

// AlertContext turns a wait that would never end into a failure.
func AlertContext(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(AsOwner(t), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// The codes that drift gives.
const (
	DriftRemoved       = "ELEMENT_REMOVED"
	DriftObsolete      = "QUERY_OBSOLETE"
	DriftSkipped       = "SOURCE_SKIPPED"
	DriftUnconvertible = "VALUE_UNCONVERTIBLE"
	DriftUnavailable   = "SOURCE_UNAVAILABLE"
)

// Recapture has source s captured and sampled.
func (c Client) Recapture() { must(c.Capture(c.T.Context(), "s")) }

// ExpectPending checks the changes of source s that wait for a curator.
func (c Client) ExpectPending(want string) {
	c.T.Helper()
	var lines []string
	for _, p := range c.PendingChanges(AsOwner(c.T), "s") {
		line := fmt.Sprint(p.Kind, " ", p.Element)
		if p.ProposedSQL != nil {
			line += " = " + *p.ProposedSQL
		}
		lines = append(lines, line)
	}
	if got := strings.Join(lines, "; "); got != want {
		c.T.Errorf("pending changes: got %q, want %q", got, want)
	}
}

// Settle runs a curator's mutation on source s, which must succeed.
func (c Client) Settle(mutation, arguments string) {
	c.T.Helper()
	if response := c.Ask(fmt.Sprintf(`mutation { %s(source: "s", %s) { version } }`, mutation, arguments)); len(response.Errors) > 0 {
		c.T.Fatalf("%s(%s): %s", mutation, arguments, response.JSON())
	}
}

// Sampled opens a gateway that has sampled the rows of source s.
func Sampled(t *testing.T, config gateway.Config) Client {
	t.Helper()
	c := Open(t, config)
	c.Recapture()
	return c
}

// SourceStale is the code of a notice.
const SourceStale = "SOURCE_STALE"

// AlterAndCapture changes a database, and has its source captured.
func (c Client) AlterAndCapture(name string, db Database, statements string) {
	db.Exec(c.T, statements)
	must(c.Capture(c.T.Context(), name))
}
