package catalog

import (
	"encoding/json"
	"math"
	"slices"
)

// Enum is the labels that a column can hold, packed into a string so that a ColumnDef stays comparable.
// It is empty for a column that is no enum. For a list, it is that of the items.
type Enum string

// EnumType is an Enum unpacked.
type EnumType struct {
	// Origin is the source's own id for the type, if it has one.
	Origin string  `json:"origin,omitempty"`
	Labels []Label `json:"labels"`
}

// Label is one value of an enum.
type Label struct {
	Name string `json:"name"`
	// Origin is the source's own id for the label, where it has one that survives a rename.
	Origin string `json:"origin,omitempty"`
}

// Pack gives the form that a ColumnDef holds.
func (t EnumType) Pack() Enum {
	packed, _ := json.Marshal(t) // it holds only strings
	return Enum(packed)
}

// Unpack is the inverse of Pack. An empty or malformed Enum has no labels.
func (e Enum) Unpack() EnumType {
	var t EnumType
	if e == "" || json.Unmarshal([]byte(e), &t) != nil {
		return EnumType{}
	}
	return t
}

// Names lists the spellings of the labels, in their order.
func (t EnumType) Names() []string {
	names := make([]string, len(t.Labels))
	for i, label := range t.Labels {
		names[i] = label.Name
	}
	return names
}

// Has reports whether a label has the given spelling.
func (t EnumType) Has(name string) bool {
	return slices.ContainsFunc(t.Labels, func(label Label) bool { return label.Name == name })
}

// Relabeling is one step in the history of a column's labels. Those of one catalog version happened at once.
type Relabeling struct {
	Version int         `json:"version"`
	Change  LabelChange `json:"change"`
	From    string      `json:"from,omitempty"`
	To      string      `json:"to,omitempty"`
}

// LabelChange is the kind of a Relabeling.
type LabelChange string

// The kinds of Relabeling.
const (
	LabelRenamed LabelChange = "renamed" // the source proved that From became To
	LabelDropped LabelChange = "dropped" // From went, with no proof of a rename
	LabelReused  LabelChange = "reused"  // a new label took To, a spelling that another had lost
	LabelMoved   LabelChange = "moved"   // the values have another order: labels changed places, or the column ceased to be an enum
)

// Present stands for a catalog version that is later than every change.
const Present = math.MaxInt

// HasLabels reports whether the column is an enum, or has a history as one.
func (c *Column) HasLabels() bool { return c.Def.Enum != "" || len(c.Relabelings) > 0 }

// LabelNow is today's spelling of what a label was at a catalog version. It is the label itself if nothing is known.
func (c *Column) LabelNow(label string, version int) string {
	now, _ := c.traceLabel(label, version)
	return now
}

// traceLabel is LabelNow, and also reports whether the label was dropped on the way.
func (c *Column) traceLabel(label string, version int) (now string, dropped bool) {
	for _, step := range c.Relabelings {
		if step.Version <= version || step.Change == LabelReused || step.From != label {
			continue
		}
		if step.Change == LabelDropped {
			return label, true
		}
		label = step.To
		version = step.Version // the other half of a swap is not about this label
	}
	return label, false
}

// labelThen is the inverse of LabelNow. A label that came after the version gets its first spelling.
func (c *Column) labelThen(label string, version int) string {
	before := Present
	for _, step := range slices.Backward(c.Relabelings) {
		if step.Version <= version || step.Version >= before || step.Change == LabelDropped || step.To != label {
			continue
		}
		if step.Change == LabelReused {
			break
		}
		label = step.From
		before = step.Version
	}
	return label
}

// RenamedSince maps each label that has been renamed since a catalog version to the spelling that it had then.
func (c *Column) RenamedSince(version int) map[string]string {
	renamed := map[string]string{}
	for _, step := range c.Relabelings {
		if step.Change != LabelRenamed || step.Version <= version {
			continue
		}
		now := c.LabelNow(step.To, step.Version)
		if then := c.labelThen(now, version); then != now {
			renamed[now] = then
		}
	}
	return renamed
}

// DroppedSince finds a label that was dropped after a catalog version, whether or not its spelling is in use again.
func (c *Column) DroppedSince(version int) (label string, found bool) {
	for _, step := range c.Relabelings {
		if step.Change == LabelDropped && step.Version > version {
			return step.From, true
		}
	}
	return "", false
}

// ReorderedSince reports whether the order of the column's values has changed after a catalog version.
func (c *Column) ReorderedSince(version int) bool {
	return slices.ContainsFunc(c.Relabelings, func(step Relabeling) bool { return step.Change == LabelMoved && step.Version > version })
}

// LabelMeant is today's spelling of the label that a text means, if the text was written at a catalog version.
// That is the label that had the spelling then, or else the last to have had it, or else the first to have it since.
// If that label was dropped, whatever has its spelling today may be another.
func (c *Column) LabelMeant(spelling string, version int) (now string, dropped bool) {
	lost, taken := 0, 0
	for _, step := range c.Relabelings {
		if step.Version > version {
			break
		}
		if step.Change == LabelRenamed && step.From == spelling {
			lost = step.Version
		}
		if step.Change != LabelDropped && step.To == spelling {
			taken = step.Version
		}
	}
	if lost > taken && c.Def.Enum != "" { // a column that has become text can hold any spelling
		version = lost - 1
	}
	return c.traceLabel(spelling, version)
}
