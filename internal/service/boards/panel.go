package boards

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"qis/internal/service/continual"
	"qis/query"
)

// Kind is how a panel shows its rows.
type Kind string

// The kinds that need telling apart here. The others are charts.
const (
	Table  Kind = "TABLE"
	Figure Kind = "FIGURE"
)

// Summary is a way to make one value of many rows.
type Summary string

// Count is the one summary that needs no column.
const Count Summary = "COUNT"

var aggregates = map[Summary]string{Count: "count", "SUM": "sum", "AVERAGE": "avg", "MINIMUM": "min", "MAXIMUM": "max"}

// Panel is one table, chart or figure. It has one of Query, From and Formula.
type Panel struct {
	// Name is how other panels refer to it.
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	Kind  Kind   `json:"kind"`
	Wide  bool   `json:"wide,omitempty"`

	// Query names a continual query, and Field one of its root fields, by default the first.
	Query string `json:"query,omitempty"`
	Field string `json:"field,omitempty"`
	// From names another panel, and reads what that shows.
	From string `json:"from,omitempty"`
	// Formula is a SQL expression over the names of figures.
	Formula string `json:"formula,omitempty"`

	Filters []Filter `json:"filters,omitempty"`
	// Columns are those of a table, by default all.
	Columns []string `json:"columns,omitempty"`
	X       string   `json:"x,omitempty"`
	Y       string   `json:"y,omitempty"`
	Split   string   `json:"split,omitempty"`
	// Summary makes one row, of Y, for each X and Split.
	Summary Summary `json:"summary,omitempty"`
}

// Filter keeps the rows whose column compares so with a value.
type Filter struct {
	Column string `json:"column"`
	Test   string `json:"test"`
	Value  string `json:"value,omitempty"`
}

// Label is what people call the panel.
func (p Panel) Label() string { return cmp.Or(p.Title, p.Name) }

// lack says what is wrong with a panel, whatever it reads.
func (p Panel) lack() string {
	origins := slices.DeleteFunc([]string{p.Query, p.From, p.Formula}, func(origin string) bool { return origin == "" })
	chart, shaped := p.Kind != Table && p.Kind != Figure, p.X != "" || p.Y != "" || p.Split != ""
	switch {
	case len(origins) != 1:
		return "give one of a continual query, another panel and a formula"
	case p.Formula != "" && (p.Kind != Figure || shaped || p.Summary != "" || len(p.Filters) > 0):
		return "a formula makes a figure, and takes no columns, summary or filters"
	case p.Field != "" && p.Query == "":
		return "only a continual query has fields to choose from"
	case len(p.Columns) > 0 && (p.Kind != Table || p.Summary != ""):
		return "only a table with no summary takes a list of columns"
	case p.Kind == Table && p.Summary == "" && shaped:
		return "a table takes x, y and split only with a summary"
	case p.Kind == Figure && (p.X != "" || p.Split != ""):
		return "a figure is one value, and has no x or split"
	case chart && p.X == "":
		return "choose the column for the horizontal axis"
	case p.Y == "" && p.Summary != Count && p.Formula == "" && (p.Kind != Table || p.Summary != ""):
		return "choose the column of its values"
	}
	return ""
}

// formulaWord finds the names in a formula, and passes over its texts and the names of its functions.
var formulaWord = regexp.MustCompile(`'[^']*'|\w+\s*\(|"(\w+)"|(\w+)`)

// reads lists the places of the panels that one refers to.
func (p Panel) reads(panels []Panel) (places []int) {
	names := []string{p.From}
	for _, word := range formulaWord.FindAllStringSubmatch(p.Formula, -1) {
		names = append(names, word[1]+word[2])
	}
	for i, other := range panels {
		if slices.ContainsFunc(names, other.isNamed) {
			places = append(places, i)
		}
	}
	return places
}

// isNamed ignores case, as a formula does.
func (p Panel) isNamed(name string) bool { return strings.EqualFold(name, p.Name) }

func checkPanels(panels []Panel) error {
	for i, p := range panels {
		if err := continual.CheckName(p.Name); err != nil {
			return err
		}
		if slices.ContainsFunc(panels[:i], func(other Panel) bool { return other.isNamed(p.Name) }) {
			return query.BadInput("two panels are named %s", p.Name)
		}
		if lack := p.lack(); lack != "" {
			return query.BadInput("%s: %s", p.Label(), lack)
		}
		if p.From != "" && len(p.reads(panels)) == 0 {
			return query.BadInput("%s reads the panel %s, which the board does not have", p.Label(), p.From)
		}
	}
	cleared := map[int]bool{}
	for i := range panels {
		if circle := circleFrom(panels, []int{i}, cleared); circle != "" {
			return query.BadInput("panels cannot read each other in a circle: %s", circle)
		}
	}
	return nil
}

// circleFrom follows a path of panels on from its last, and describes the first circle that it finds.
func circleFrom(panels []Panel, path []int, cleared map[int]bool) string {
	last := path[len(path)-1]
	if start := slices.Index(path, last); start < len(path)-1 {
		var labels []string
		for _, i := range path[start:] {
			labels = append(labels, panels[i].Label())
		}
		return strings.Join(labels, " → ")
	}
	if cleared[last] {
		return ""
	}
	for _, next := range panels[last].reads(panels) {
		if circle := circleFrom(panels, append(path, next), cleared); circle != "" {
			return circle
		}
	}
	cleared[last] = true
	return ""
}
