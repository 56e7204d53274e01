package paging

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"

	"qis/sources/rest/client"
	"qis/sources/rest/shape"
)

// pagesBeforeScouting is how long a list must be for a look ahead to cost less than asking for each page again.
const pagesBeforeScouting = 3

var errShifted = errors.New("the list has changed while it was read, and rows have moved between its pages: try again")

// numberWords are the parameters that show a next address to be that of a numbered page.
var numberWords = []string{"page", "pagenumber", "pageno", "pagenum", "pageindex", "p", "offset", "pageoffset", "skip", "start", "startat", "startindex"}

// shiftGuard fails a walk over numbered pages during which rows have moved, so that one was skipped or given twice.
// A row that is deleted or inserted moves all that follow it. So the guard notes a row on a page far ahead:
// if that is still in its place when the walk gets there, nothing before it has moved.
// Where it has no such row, it asks again for the page before.
type shiftGuard struct {
	Paging
	Service
	// previous is the last page so far, and number is its own, or -1.
	previous *client.Answer
	number   int
	pages    int
	// ahead is the row that the walk has yet to reach, or nil.
	ahead *landmark
	// beyond is the least number at which a look ahead has found no rows.
	beyond int
}

// landmark is a row, with the place in which it was seen.
type landmark struct {
	address       *url.URL
	number, index int
	row           []byte
}

func newShiftGuard(p Paging, service Service) *shiftGuard {
	return &shiftGuard{Paging: p, Service: service, beyond: math.MaxInt}
}

// get is a Fetch for the pages of one walk, in their order.
func (g *shiftGuard) get(ctx context.Context, address *url.URL) (*client.Answer, error) {
	parameter, number := g.numberIn(address)
	if number >= 0 && g.previous != nil && number <= g.number {
		return g.Fetch(ctx, address) // the look at page 0
	}
	guarded := number >= 0 && g.previous != nil
	mark := g.ahead
	due := guarded && (mark == nil || number >= mark.number)
	if due {
		g.ahead = g.scout(ctx, address, parameter, number)
	}
	answer, err := g.Fetch(ctx, address)
	if err == nil && due {
		err = g.check(ctx, mark, answer, number)
	}
	if err != nil {
		return nil, err
	}
	g.previous = answer
	g.number = number
	g.pages++
	return answer, nil
}

// numberIn gives the parameter that numbers a page or its first row, and its value, or -1.
func (g *shiftGuard) numberIn(address *url.URL) (string, int) {
	if g.Style == Cursor || g.Style == None {
		return "", -1
	}
	parameters := address.Query()
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		number, err := strconv.ParseUint(parameters.Get(name), 10, 31)
		if err == nil && (name == g.Parameter || g.Parameter == "" && slices.Contains(numberWords, Word(name))) {
			return name, int(number)
		}
	}
	return "", -1
}

// scout finds a row about twice as far into the list. It is nil near the end, and where addresses cannot be foreseen.
func (g *shiftGuard) scout(ctx context.Context, address *url.URL, parameter string, number int) *landmark {
	at := func(from *url.URL, number int) *url.URL { return with(from, parameter, strconv.Itoa(number)) }
	if g.pages < pagesBeforeScouting || g.number < 0 || at(g.previous.Address, number).String() != at(address, number).String() {
		return nil
	}
	for stride := g.pages; stride > 1; stride /= 2 {
		far := number + stride*(number-g.number)
		if far >= g.beyond {
			continue
		}
		// Some services refuse a page past the end. Any other fault is met by the walk itself.
		answer, err := g.Try(ctx, at(address, far))
		if err == nil {
			if rows := g.rowsOf(answer); len(rows) > 0 {
				return &landmark{address: answer.Address, number: far, row: rows[0]}
			}
		}
		g.beyond = far
	}
	return nil
}

// check shows that nothing has moved up to a page that has just come.
func (g *shiftGuard) check(ctx context.Context, mark *landmark, answer *client.Answer, number int) error {
	switch {
	case mark != nil && mark.number == number:
		return g.find(mark, answer)
	case mark != nil:
		return g.revisit(ctx, mark)
	}
	rows := g.rowsOf(g.previous)
	if len(rows) == 0 {
		return nil
	}
	last := len(rows) - 1
	return g.revisit(ctx, &landmark{address: g.previous.Address, index: last, row: rows[last]})
}

// finish is for a walk that has ended, perhaps short of the row ahead.
func (g *shiftGuard) finish(ctx context.Context) error {
	if g.ahead == nil {
		return nil
	}
	return g.revisit(ctx, g.ahead)
}

func (g *shiftGuard) revisit(ctx context.Context, mark *landmark) error {
	answer, err := g.Fresh(ctx, mark.address)
	switch {
	case errors.Is(err, client.ErrNotFound):
		return errShifted
	case err != nil:
		return err
	}
	return g.find(mark, answer)
}

func (g *shiftGuard) find(mark *landmark, answer *client.Answer) error {
	found, err := new(splitter).split(answer, g.Rows().Place, 0)
	switch {
	case err != nil:
		return err
	case mark.index >= len(found.rows) || !g.isSame(mark.row, found.rows[mark.index]):
		return errShifted
	}
	return nil
}

func (g *shiftGuard) rowsOf(answer *client.Answer) [][]byte {
	found, err := new(splitter).split(answer, g.Rows().Place, 0)
	if err != nil {
		return nil
	}
	return found.rows
}

// isSame goes by the key, or else by id, so that a row may change where it is.
func (g *shiftGuard) isSame(a, b []byte) bool {
	key := g.Key
	if len(key) == 0 {
		key = []shape.Path{{"id"}}
	}
	return bytes.Equal(a, b) || !slices.ContainsFunc(key, func(path shape.Path) bool {
		value := shape.Find(a, path)
		return value == nil || !bytes.Equal(value, shape.Find(b, path))
	})
}
