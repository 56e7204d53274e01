package versioning

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

// trackLabels adds to each column's history what has become of its labels. It follows binding.
func (c *capture) trackLabels(epoch string) {
	var changed []int
	for i, before := range c.before.Tables {
		if !c.owns(i) {
			continue
		}
		table := c.source.Tables[i]
		for j, old := range before.Columns {
			c.trackColumn(old, table.Columns[j], epoch)
		}
		changed = append(changed, i)
	}
	for _, i := range changed {
		c.passOnLabels(i)
	}
}

func (c *capture) trackColumn(old, column *catalog.Column, epoch string) {
	moved := catalog.Relabeling{Version: c.draft.stamp.Version, Change: catalog.LabelMoved}
	if (column.Def.Enum == "") != (old.Def.Enum == "") && column.Def.Native != old.Def.Native {
		column.Relabelings = append(slices.Clip(column.Relabelings), moved)
	}
	if column.Def.Enum == "" || column.Def.Enum == old.Def.Enum {
		return
	}
	was, now := old.Def.Enum.Unpack(), column.Def.Enum.Unpack()
	// The origins of a column that was removed or unreadable may be from an earlier epoch.
	proved := c.sameEpoch && old.Bound() && old.Def.Origin != ""
	// With no epoch, an origin under another spelling is no proof of a rename, but is a reason to trust neither spelling.
	suspected := epoch == "" && c.source.Epoch == ""

	spellings := map[string]string{}
	for _, label := range now.Labels {
		spellings[label.Origin] = label.Name
	}
	history := slices.Clone(column.Relabelings)
	// continued lists the labels that go on, by their new spellings and in their old order.
	var continued []string
	for _, label := range was.Labels {
		to, found := spellings[label.Origin]
		respelled := found && label.Origin != "" && to != label.Name
		step := catalog.Relabeling{Version: c.draft.stamp.Version, Change: catalog.LabelDropped, From: label.Name}
		switch {
		case respelled && proved:
			step.Change = catalog.LabelRenamed
			step.To = to
			history = append(history, step)
			continued = append(continued, to)
		case respelled && suspected, !now.Has(label.Name):
			history = append(history, step)
		default:
			continued = append(continued, label.Name)
		}
	}
	var kept []string
	for _, name := range now.Names() {
		switch {
		case slices.Contains(continued, name):
			kept = append(kept, name)
		case wasLost(history, name):
			history = append(history, catalog.Relabeling{Version: c.draft.stamp.Version, Change: catalog.LabelReused, To: name})
		}
	}
	if !slices.Equal(kept, continued) {
		history = append(history, moved)
	}
	column.Relabelings = history
}

func wasLost(history []catalog.Relabeling, spelling string) bool {
	return slices.ContainsFunc(history, func(step catalog.Relabeling) bool {
		return (step.Change == catalog.LabelRenamed || step.Change == catalog.LabelDropped) && step.From == spelling
	})
}

// passOnLabels gives the history of a table's columns to the elements that this capture made for their new names.
func (c *capture) passOnLabels(i int) {
	if c.bindings[i] == nil {
		return
	}
	table := c.source.Tables[i]
	present := c.source.Tables[c.index[c.bindings[i].Name]]
	for _, column := range table.Columns {
		if len(column.Relabelings) == 0 || !column.Bound() {
			continue
		}
		for _, named := range []*catalog.Table{table, present} {
			heir := named.Holder(column.Def.Name)
			if heir != nil && len(heir.Fields) == 0 && len(heir.Relabelings) == 0 {
				heir.Relabelings = column.Relabelings
			}
		}
	}
}

// labels reports the labels that were renamed, and those that came and went where the type's name does not show it.
func (d *differ) labels(s succession, old, column *catalog.Column) {
	if old.Def.Enum == column.Def.Enum || old.Def.Enum == "" || column.Def.Enum == "" {
		return
	}
	renamed := map[string]string{}
	for _, step := range column.Relabelings {
		if step.Change != catalog.LabelRenamed || slices.Contains(old.Relabelings, step) {
			continue
		}
		renamed[step.From] = step.To
		d.columnDelta(Renamed, s, column, step.From, step.To, fmt.Sprintf("had its label %q renamed to %q", step.From, step.To))
		d.deltas[len(d.deltas)-1].Patch = nil // it would stand for a rename of the column
	}
	from := describeLabels(old.Def.Enum, renamed)
	to := describeLabels(column.Def.Enum, nil)
	if from != to && old.Def.Native == column.Def.Native {
		d.columnDelta(Resized, s, column, from, to, fmt.Sprintf("had the labels %s, and now has %s", from, to))
	}
}

func describeLabels(enum catalog.Enum, renamed map[string]string) string {
	var names []string
	for _, label := range enum.Unpack().Labels {
		name, found := renamed[label.Name]
		if !found {
			name = label.Name
		}
		names = append(names, name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}
