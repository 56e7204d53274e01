package repair

import (
	"cmp"
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
)

// labelled describes a value that is a label of some enum columns, as they spell it today.
// With no columns it describes a null, which mixes with any labels.
type labelled struct {
	// columns were renamed alike since the baseline. The first has the longest history.
	columns []Use
	// baseline is that of the text that named the column, as in query.Scan.
	baseline int
}

func (l *labelled) isEnum() bool { return l != nil && len(l.columns) > 0 }

func (l *labelled) isNull() bool { return l != nil && len(l.columns) == 0 }

// at gives the same labels as a text of another baseline knows them.
func (l *labelled) at(baseline int) *labelled {
	if l == nil {
		return nil
	}
	return &labelled{columns: l.columns, baseline: baseline}
}

// versionOf is the catalog version whose spellings a text of some baseline uses.
func versionOf(baseline int) int {
	if baseline <= 0 {
		return catalog.Present
	}
	return baseline
}

// renamed maps the labels that were renamed since the baseline to their spellings then.
func (l *labelled) renamed() map[string]string {
	return l.columns[0].Column.RenamedSince(versionOf(l.baseline))
}

// alike reports whether two labels are equal today just where they were at the baseline.
func (l *labelled) alike(other *labelled) bool {
	mine, theirs := l.columns[0], other.columns[0]
	// A column that came later lacks the older part of its type's history.
	sameType := mine.Source == theirs.Source && mine.Column.Def.Enum == theirs.Column.Def.Enum && mine.Column.Def.Enum != ""
	return sameType || maps.Equal(l.renamed(), other.renamed())
}

// mix describes a value that may be any of some others. It is nil unless they are all nulls, or labels that are alike.
func mix(values []*labelled) *labelled {
	mixed := &labelled{}
	for _, value := range values {
		switch {
		case value.isNull():
		case value == nil, mixed.isEnum() && !mixed.alike(value):
			return nil
		default:
			mixed.baseline = value.baseline
			mixed.columns = addUses(mixed.columns, value.columns...)
		}
	}
	slices.SortStableFunc(mixed.columns, func(a, b Use) int { return len(b.Column.Relabelings) - len(a.Column.Relabelings) })
	return mixed
}

// spellings lists what a text may call each label. refusal is the code for any other value.
func (l *labelled) spellings(refusal query.Code) *query.Labels {
	labels := &query.Labels{Today: map[string]string{}, Refusal: refusal, Column: l.columns[0].Element()}
	// The first column has the last word.
	for _, use := range slices.Backward(l.columns) {
		// A rule must not pass to another label that took the spelling of a dropped one.
		addSpellings(labels.Today, use.Column, versionOf(l.baseline), refusal != query.Forbidden)
		if use.Column.Def.Enum == "" {
			labels.Refusal = ""
		}
		if !slices.Contains(labels.Sources, use.Source.Name) {
			labels.Sources = append(labels.Sources, use.Source.Name)
		}
	}
	if l.baseline == query.Unchecked {
		labels.Refusal = ""
	}
	return labels
}

func addSpellings(today map[string]string, column *catalog.Column, version int, droppedMayReturn bool) {
	present := map[string]bool{}
	var spellings []string
	for _, label := range column.Def.Enum.Unpack().Labels {
		present[label.Name] = true
		spellings = append(spellings, label.Name)
	}
	for _, step := range column.Relabelings {
		if step.Change == catalog.LabelRenamed {
			spellings = append(spellings, step.From)
		}
	}
	for _, spelling := range spellings {
		now, dropped := column.LabelMeant(spelling, version)
		if column.Def.Enum == "" || present[now] && (!dropped || droppedMayReturn) {
			today[spelling] = now
		}
	}
}

// WrittenLabels returns the function that gives a value for a column today's spelling, if the column is an enum.
// baseline is that of the mutation's scan.
func WrittenLabels(column Use, baseline int) func(query.Expr) query.Expr {
	if !column.Column.HasLabels() || baseline == query.Verbatim {
		return query.Keep[query.Expr]
	}
	var labels *query.Labels
	return func(value query.Expr) query.Expr {
		if labels == nil {
			written := &labelled{columns: []Use{column}, baseline: baseline}
			// The inverse of a view's function gives the spelling that the view knows.
			if inverse, ok := value.(*query.Call); ok {
				written.baseline = cmp.Or(inverse.Baseline, baseline)
			}
			labels = written.spellings(query.BadUserInput)
		}
		return spelled(value, labels)
	}
}

func spelled(value query.Expr, labels *query.Labels) query.Expr {
	return &query.Call{Op: query.OpLabel, Args: []query.Expr{value}, Of: value.Type(), Labels: labels}
}
