package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"qis/internal/app"
	"qis/internal/impact"
	"qis/versioning"
	"qis/versioning/repair"
)

// checkReport is what `qis check` prints. Its lists are never null.
type checkReport struct {
	Source string `json:"source"`
	// Breaks counts the dependents that work now and would not after the migration.
	Breaks int `json:"breaks"`
	// Rejected says that the source is a GraphQL service whose new schema would not compose.
	Rejected bool `json:"rejected,omitempty"`
	// MeaningChanges counts the columns whose rows show another meaning. Unchecked names the changed tables with no rows to show it.
	MeaningChanges int                 `json:"meaningChanges"`
	Unchecked      []string            `json:"unchecked"`
	Deltas         []reportedDelta     `json:"deltas"`
	Renames        []reportedRename    `json:"possibleRenames"`
	Problems       []string            `json:"problems"`
	Dependents     []reportedDependent `json:"dependents"`
}

type reportedDelta struct {
	Kind    versioning.DeltaKind `json:"kind"`
	Element string               `json:"element"`
	From    string               `json:"from,omitempty"`
	To      string               `json:"to,omitempty"`
	Message string               `json:"message"`
}

type reportedRename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type reportedDependent struct {
	Kind    impact.DependentKind `json:"kind"`
	Name    string               `json:"name"`
	Before  repair.Grade         `json:"before"`
	After   repair.Grade         `json:"after"`
	Breaks  bool                 `json:"breaks"`
	Reasons []string             `json:"reasons"`
}

func newCheckReport(source string, forecast *app.Forecast) *checkReport {
	r := &checkReport{
		Source: source, Rejected: forecast.Rejected, Problems: append([]string{}, forecast.Problems...),
		Unchecked: []string{}, Deltas: []reportedDelta{}, Renames: []reportedRename{}, Dependents: []reportedDependent{},
	}
	for _, delta := range forecast.Deltas {
		r.Deltas = append(r.Deltas, reportedDelta{delta.Kind, delta.Element, delta.From, delta.To, delta.Message})
		if delta.Kind == versioning.MeaningChanged {
			r.MeaningChanges++
		}
	}
	for _, table := range forecast.Unchecked {
		r.Unchecked = append(r.Unchecked, table.String())
	}
	for _, proposal := range forecast.Proposals {
		r.Renames = append(r.Renames, reportedRename{proposal.From, proposal.To})
	}
	for _, c := range forecast.Impacts {
		r.Dependents = append(r.Dependents,
			reportedDependent{c.Now.Kind, c.Now.Name, c.Was.Grade, c.Now.Grade, c.Breaks(), append([]string{}, c.Now.Reasons...)})
		if c.Breaks() {
			r.Breaks++
		}
	}
	return r
}

func (r *checkReport) write(out io.Writer, format string) error {
	if format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(r)
	}
	_, err := io.WriteString(out, r.text())
	return err
}

func (r *checkReport) text() string {
	var deltas, renames, dependents []string
	for _, delta := range r.Deltas {
		deltas = append(deltas, fmt.Sprintf("%-12s %s", delta.Kind, delta.Message))
	}
	for _, rename := range r.Renames {
		renames = append(renames, "--rename "+rename.From+"="+rename.To)
	}
	for _, d := range r.Dependents {
		if d.After == repair.OK && d.Before == repair.OK {
			continue
		}
		dependents = append(dependents, fmt.Sprintf("%-12s %s %s (now %s)", d.After, d.Kind, d.Name, d.Before))
		for _, reason := range d.Reasons {
			dependents = append(dependents, fmt.Sprintf("%-12s %s", "", reason))
		}
	}
	var text strings.Builder
	if r.Rejected {
		fmt.Fprintf(&text, "The new schema of source %s does not compose.\n\n", r.Source)
	} else if len(deltas) == 0 {
		fmt.Fprintf(&text, "Source %s has no changes.\n\n", r.Source)
	}
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&text, "%s:\n  %s\n\n", title, strings.Join(lines, "\n  "))
		}
	}
	section("Changes to source "+r.Source, deltas)
	section("If these are renames, say so", renames)
	section("Problems in the copy", r.Problems)
	section("Unchecked for changes of meaning, since there were no rows to compare", r.Unchecked)
	section("After the migration", dependents)
	fmt.Fprintf(&text, "Stored queries, views, operations, links, roles and continual queries: %d checked, %d would break.\n", len(r.Dependents), r.Breaks)
	if r.MeaningChanges > 0 {
		fmt.Fprintf(&text, "Columns that would change meaning, and be null for their clients: %d.\n", r.MeaningChanges)
	}
	return text.String()
}
