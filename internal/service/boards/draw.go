package boards

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"qis/internal/service/continual"
	"qis/internal/service/sheet"
	"qis/query"
)

// Content is what a panel shows. With neither a Sheet nor an Err, it waits for a first result.
type Content struct {
	Sheet *sheet.Sheet
	Err   error
	// Checked is when the oldest of the results behind it was last found, to the minute.
	Checked time.Time
	// Warnings say why it may be partial or out of date.
	Warnings []string
}

// draw fails only where the results cannot be loaded. A panel's own fault is in its content.
func (v *View) draw(ctx context.Context) ([]Content, error) {
	d := drawer{View: v, sheets: map[string][]sheet.Sheet{}, contents: make([]*Content, len(v.Panels))}
	for name, q := range v.queries {
		var err error
		if d.sheets[name], err = v.service.continual.LatestSheets(ctx, q); err != nil {
			return nil, err
		}
	}
	contents := make([]Content, len(v.Panels))
	for i := range contents {
		contents[i] = *d.content(ctx, i)
		if v.guest && contents[i].Err != nil {
			contents[i].Err = errors.New("this cannot be shown now, and the board's owner can see why")
		}
	}
	return contents, ctx.Err()
}

// drawer works out each panel once. They are known to form no circle.
type drawer struct {
	*View
	sheets   map[string][]sheet.Sheet
	contents []*Content
}

func (d drawer) content(ctx context.Context, i int) *Content {
	if d.contents[i] != nil {
		return d.contents[i]
	}
	p, c := d.Panels[i], &Content{}
	d.contents[i] = c
	inputs, ready := d.inputs(ctx, p, c)
	if !ready {
		return c
	}
	var shown sheet.Sheet
	if p.Formula != "" {
		shown, c.Err = p.compute(ctx, inputs)
	} else {
		shown, c.Err = p.shape(ctx, inputs[0])
	}
	shown.Name = p.Name
	if c.Err == nil {
		c.Sheet = &shown
	}
	return c
}

// inputs gives the sheets that a panel reads, and passes on to its content what is known of them.
func (d drawer) inputs(ctx context.Context, p Panel, c *Content) (inputs []sheet.Sheet, ready bool) {
	if p.Query != "" {
		return d.result(p, c)
	}
	places := p.reads(d.Panels)
	for _, i := range places {
		if other := d.Panels[i]; p.Formula != "" && other.Kind != Figure {
			c.Err = query.BadInput("a formula reads figures, and %s is not one", other.Label())
			return nil, false
		}
	}
	for _, i := range places {
		other, read := d.Panels[i], d.content(ctx, i)
		switch {
		case read.Err != nil:
			c.Err = fmt.Errorf("it reads %s, which cannot be shown", other.Label())
			return nil, false
		case read.Sheet == nil:
			return nil, false
		case c.Checked.IsZero() || !read.Checked.IsZero() && read.Checked.Before(c.Checked):
			c.Checked = read.Checked
		}
		inputs = append(inputs, *read.Sheet)
		c.Warnings = append(c.Warnings, read.Warnings...)
	}
	slices.Sort(c.Warnings)
	c.Warnings = slices.Compact(c.Warnings)
	return inputs, true
}

func (d drawer) result(p Panel, c *Content) ([]sheet.Sheet, bool) {
	q := d.queries[p.Query]
	switch {
	case d.denied != nil:
		c.Err = d.denied
	case q == nil:
		c.Err = query.BadInput("there is no continual query named %s that the board's owner may read", p.Query)
	default:
		*c = d.standingOf(q)
	}
	sheets := d.sheets[p.Query]
	if len(sheets) == 0 {
		return nil, false
	}
	i := slices.IndexFunc(sheets, func(s sheet.Sheet) bool { return p.Field == "" || s.Name == p.Field })
	if i < 0 {
		c.Err = query.BadInput("%s has no field %q", p.Query, p.Field)
		return nil, false
	}
	return sheets[i : i+1], true
}

// standingOf is all that a query gives a panel but its rows.
func (v *View) standingOf(q *continual.Query) (c Content) {
	warn := func(warning, detail string) {
		if !v.guest && detail != "" {
			warning += ": " + strings.TrimSuffix(detail, ".")
		}
		c.Warnings = append(c.Warnings, warning+".")
	}
	if q.Withheld != "" {
		c.Err = fmt.Errorf("the results of %s are withheld: %s", q.Name, q.Withheld)
		return c
	}
	if q.Latest == nil {
		if trouble := q.Trouble(); trouble != "" {
			c.Err = fmt.Errorf("%s has no result: %s", q.Name, trouble)
		}
		return c
	}
	c.Checked = q.Latest.Finished.Truncate(time.Minute)
	for _, notice := range q.Latest.Notices {
		warn("The result is partial", notice.Message)
	}
	if trouble := q.Trouble(); trouble != "" {
		warn("The last update failed", trouble)
	} else if reason := v.service.continual.Forecast(q); reason != "" {
		warn("The query is broken, so the next update will fail", reason)
	}
	switch state, reason := q.State(); {
	case q.Paused && state != continual.Ended:
		warn("Updates are paused", "")
	case reason != "":
		warn("Updates have stopped", reason)
	}
	c.Warnings = slices.Compact(c.Warnings)
	return c
}
