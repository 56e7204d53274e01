package infer

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
)

var totalLabels = []string{"total", "totals", "grand total", "sum"}

// labelledTotal is true of a row whose first cell that is not empty says that it is a total.
func labelledTotal(cells []string) bool {
	for _, cell := range cells {
		if cell != "" {
			label := strings.TrimSuffix(cell, ":")
			return len(label) <= len("grand total") && slices.ContainsFunc(totalLabels, func(l string) bool { return strings.EqualFold(l, label) })
		}
	}
	return false
}

// totalRow is a row that is labelled as a total.
type totalRow struct {
	line  int
	cells []string
}

// AboveTotal is the value of last_row that leaves out a last row which is labelled as a total.
const AboveTotal = "above_total"

const (
	totalTopic = "total"
	asTotal    = "total"
	asRow      = "row"
)

var (
	leftOutTotal = OfValues(totalTopic, "is served without its last row, which seems to be the total of the others: set last_row to above_total, or to end", asTotal, asRow)
	keptTotal    = OfValues(totalTopic, "has a last row that is called a total, and is not the sum of the others: set last_row to end, or to above_total", asRow, asTotal)
)

// eachButTotal visits the records. A last row that is taken for a total is left out, from later reads too.
func (t *Cells) eachButTotal(ctx context.Context, options *Options, visit func(line int, cells []string)) error {
	mayTotal := t.MayEndInTotal && (options.LastRow == AboveTotal || options.LastRow == "" && !options.AllText)
	var held *totalRow
	err := t.Each(ctx, func(line int, cells []string) error {
		if held != nil {
			visit(held.line, held.cells)
		}
		held = nil
		if mayTotal && labelledTotal(cells) {
			held = &totalRow{line: line, cells: slices.Clone(cells)}
		} else {
			visit(line, cells)
		}
		return nil
	})
	if err != nil || held == nil {
		return err
	}
	choice := asTotal
	if options.LastRow != AboveTotal {
		doubt := keptTotal
		if isSum, err := t.sumsTheRest(ctx, *held); err != nil {
			return err
		} else if isSum {
			doubt = leftOutTotal
		}
		choice = t.Inquiry.Ask("", doubt, held.line, cmp.Or(held.cells...))
	}
	if choice == asTotal {
		t.leaveOut(held.line)
	} else {
		visit(held.line, held.cells)
	}
	return nil
}

// sumCheck adds up a column, to compare with the number in its last row.
type sumCheck struct {
	position int
	mark     byte
	// stated is the last row's number, which may be rounded by up to slack.
	stated, slack, sum float64
	terms              int
}

func amountOf(cell string, mark byte) (amount float64, n number, ok bool) {
	n, ok = readNumber(Trim(cell), mark)
	if !ok {
		return 0, n, false
	}
	amount, err := strconv.ParseFloat(n.text, 64)
	return amount, n, err == nil
}

// sumsTheRest reports whether a number in the last row is the sum of two or more above it.
func (t *Cells) sumsTheRest(ctx context.Context, last totalRow) (bool, error) {
	var checks []sumCheck
	for position, cell := range last.cells {
		for _, mark := range []byte(".,") {
			if stated, n, ok := amountOf(cell, mark); ok && stated != 0 {
				const floatError = 1e-9
				slack := max(math.Pow10(n.whole-n.digits)/2, floatError*math.Abs(stated))
				checks = append(checks, sumCheck{position: position, mark: mark, stated: stated, slack: slack})
			}
		}
	}
	err := t.Each(ctx, func(line int, cells []string) error {
		for i := range checks {
			check := &checks[i]
			if amount, _, ok := amountOf(cells[check.position], check.mark); ok && line != last.line {
				check.sum, check.terms = check.sum+amount, check.terms+1
			}
		}
		return nil
	})
	return slices.ContainsFunc(checks, func(c sumCheck) bool { return c.terms > 1 && math.Abs(c.sum-c.stated) <= c.slack }), err
}

func (t *Cells) leaveOut(unwanted int) {
	each := t.Each
	t.Each = func(ctx context.Context, visit func(int, []string) error) error {
		return each(ctx, func(line int, cells []string) error {
			if line == unwanted {
				return nil
			}
			return visit(line, cells)
		})
	}
}
