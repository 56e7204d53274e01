package paging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"qis/query"
	"qis/sources"
	"qis/sources/rest/client"
	"qis/sources/rest/shape"
)

// maxEmptyPages is how many pages in a row may have no rows, and yet lead to another.
const maxEmptyPages = 100

// Fetch is client.Client.Get, or stands in for it.
type Fetch func(ctx context.Context, address *url.URL) (*client.Answer, error)

// ErrUnknownPaging is within the error for a list that goes on where qis cannot follow it.
var ErrUnknownPaging = errors.New("say under paging how its pages are asked for")

// walk is one reading of a list.
type walk struct {
	Paging
	Service
	splitter
	start *url.URL
	// number is that of the last page, under the style Page. probing says that it may have been the first once more.
	number  int
	probing bool
	// firstDigest and firstRows are of the first page's rows. totalIsSure says that its total was more than those.
	firstDigest uint64
	firstRows   int
	totalIsSure bool

	pages, rows, emptyPages int
	// leastTotal and leastPages are the smallest counts that a page has given, or -1. Rows may be added during a walk.
	leastTotal, leastPages int
	// seen holds the digests of the addresses and of the rows so far.
	seen map[uint64]bool
}

var seed = maphash.MakeSeed()

// Service is how a walk reaches one list.
type Service struct {
	// Fetch may give an answer that was fetched before, and Fresh never does. Without Fresh, rows may move unseen.
	Fetch, Fresh Fetch
	// Try is Fresh for a page that may lie past the end.
	Try Fetch
	// Rows is called only once a page has been fetched.
	Rows func() Rows
	// Key has the place in a row of each part of its key.
	Key []shape.Path
	// FromZero is set by the first walk to find that pages count from 0.
	FromZero *atomic.Bool
	// ToTheEnd says that every page is wanted, so that some may be fetched ahead.
	ToTheEnd bool
}

// Walk gives the rows of each page of the list at an address. An error is the last item.
// It is a *sources.Error, a coded one or that of ctx, and has client.ErrNotFound within it only for the first page.
func (p Paging) Walk(ctx context.Context, service Service, start *url.URL) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		w := &walk{Paging: p, Service: service, leastTotal: -1, leastPages: -1, seen: map[uint64]bool{}}
		guard := newShiftGuard(p, service)
		if service.Fresh != nil {
			w.Fetch = guard.get
		}
		ended, err := w.give(ctx, start, yield)
		if ended {
			err = guard.finish(ctx)
		}
		if err != nil {
			yield(nil, w.explain(ctx, err))
		}
	}
}

// give reports whether it has come to the end of the list.
func (w *walk) give(ctx context.Context, start *url.URL, yield func([][]byte, error) bool) (bool, error) {
	if w.ToTheEnd {
		fetch, stop := w.eager(ctx, w.Fetch)
		defer stop()
		w.Fetch = fetch
	}
	expected := 0
	for address := w.first(start); address != nil; {
		found, err := w.read(ctx, address, expected)
		if err == nil {
			address, err = w.advance(ctx, found)
		}
		if err != nil {
			return false, err
		}
		expected = len(found.rows)
		if len(found.rows) > 0 && !yield(found.rows, nil) {
			return false, nil
		}
	}
	return true, nil
}

func (w *walk) read(ctx context.Context, address *url.URL, expectedRows int) (*page, error) {
	answer, err := w.Fetch(ctx, address)
	if err != nil {
		return nil, err
	}
	return w.split(answer, w.Rows().Place, expectedRows)
}

func (w *walk) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case query.CodeOf(err) != "":
		return err
	case w.pages > 0 && errors.Is(err, client.ErrNotFound):
		return sources.Unavailable.Errorf("page %d is missing", w.pages+1)
	}
	return cmp.Or(sources.FailureOf(err), sources.Unavailable).Errorf("page %d: %w", w.pages+1, err)
}

func (w *walk) first(start *url.URL) *url.URL {
	w.start = start
	if w.Size != "" {
		w.start = with(start, w.Size, strconv.Itoa(w.PerPage))
	}
	if w.First == nil {
		return w.start
	}
	w.number = *w.First
	return with(w.start, w.Parameter, strconv.Itoa(*w.First))
}

func with(address *url.URL, name, value string) *url.URL {
	parameters := address.Query()
	parameters.Set(name, value)
	changed := *address
	changed.RawQuery = client.Encode(parameters)
	return &changed
}

// advance checks a page, and gives the address of the next, or nil at the end.
func (w *walk) advance(ctx context.Context, p *page) (*url.URL, error) {
	s := w.signsOf(p)
	switch {
	case s.failure != "":
		return nil, fmt.Errorf("it reports an error in %q", s.failure)
	case !p.hasRows && (!w.Rows().Optional || len(p.facts) > 0 && s.total != 0):
		return nil, fmt.Errorf("%w %s", ErrNoRows, describePlace(w.Rows().Place))
	}
	repeated := len(p.rows) > 0 && w.sees(digestOf(p.rows))
	if w.probing {
		w.probing = false
		if repeated && w.FromZero.Load() {
			return nil, errors.New("it repeats page 0, though its pages have counted from 0: if they now count from 1, say so under paging, with first")
		}
		if repeated { // so pages count from 1
			p.rows = nil
			w.number++
			return with(w.start, w.Parameter, strconv.Itoa(w.number)), nil
		}
		if len(p.rows) > 0 && !w.startsAtZero(ctx) {
			return nil, fmt.Errorf("qis cannot tell whether its first page is 0 or 1: %w, with first", ErrUnknownPaging)
		}
		if len(p.rows) > 0 {
			w.FromZero.Store(true)
		}
	}
	if repeated {
		return nil, errors.New("it repeats an earlier page: check its paging")
	}
	if w.byNumber() && w.totalIsSure && len(p.rows) > 0 && 0 <= s.total && s.total < w.leastTotal {
		return nil, errors.New("the list has shrunk while it was read, and so a row may have moved to an earlier page")
	}
	w.count(p, s)
	next, err := w.next(p, s)
	switch {
	case err != nil:
	case next == nil:
		err = w.checkEnd(p, s)
		if w.mayGrowUnseen(p) {
			p.Discard()
		}
	case !client.SameOrigin(w.start, next):
		err = fmt.Errorf("its next page is at another origin, where qis does not follow: %w", ErrUnknownPaging)
	case w.sees(maphash.String(seed, next.String())):
		err = errors.New("it leads back to an earlier page: check its paging")
	case w.emptyPages >= maxEmptyPages:
		err = fmt.Errorf("it has given %d empty pages, and no end", maxEmptyPages)
	case w.pages+1 >= cmp.Or(w.MaxPages, DefaultMaxPages):
		err = errors.New("the list has not ended: if it is so long, raise max_pages under paging")
	}
	if err == nil {
		w.pages++
	}
	return next, err
}

// mayGrowUnseen is true of a last page that is full, where only headers say that it is the last.
// A new row would leave its body and its ETag as they are, and a 304 need not have those headers.
func (w *walk) mayGrowUnseen(p *page) bool {
	isFull := w.pages > 0 && len(p.rows) >= w.firstRows || w.PerPage > 0 && len(p.rows) >= w.PerPage
	return isFull && len(p.rows) > 0 && (len(p.facts) == 0 || w.Style == Link)
}

// startsAtZero tells a page 1 that is the second from one that is the first, and has just changed.
func (w *walk) startsAtZero(ctx context.Context) bool {
	zero, err := w.read(ctx, with(w.start, w.Parameter, "0"), 0)
	return err == nil && digestOf(zero.rows) == w.firstDigest
}

func (w *walk) byNumber() bool { return w.Style == Page || w.Style == Offset }

func describePlace(place string) string {
	if place == "" {
		return "at its top"
	}
	return fmt.Sprintf("in %q", place)
}

// sees reports whether a digest has been seen before.
func (w *walk) sees(digest uint64) bool {
	known := w.seen[digest]
	w.seen[digest] = true
	return known
}

func digestOf(rows [][]byte) uint64 {
	var digest uint64
	for _, row := range rows {
		digest = digest*31 + maphash.Bytes(seed, row)
	}
	return digest
}

func (w *walk) count(p *page, s signs) {
	w.rows += len(p.rows)
	w.emptyPages++
	if len(p.rows) > 0 {
		w.emptyPages = 0
	}
	if w.pages == 0 {
		w.firstDigest = digestOf(p.rows)
		w.firstRows = len(p.rows)
		w.totalIsSure = s.total > len(p.rows)
	} else if len(p.rows) == 0 {
		return // past the end, some services count nothing
	}
	if s.total >= 0 && (w.leastTotal < 0 || s.total < w.leastTotal) {
		w.leastTotal = s.total
	}
	if s.pages >= 0 && (w.leastPages < 0 || s.pages < w.leastPages) {
		w.leastPages = s.pages
	}
}

func (w *walk) next(p *page, s signs) (*url.URL, error) {
	switch w.Style {
	case None:
		return nil, nil
	case Page, Offset:
		return w.nextByNumber(p, s), nil
	case Cursor:
		return w.nextByCursor(p, s)
	}
	target := s.link
	switch {
	case w.Style == Next:
		target, _ = p.at(w.Next)
	case w.Style == Unstated && target == "" && isAddress(s.next):
		target = s.next
	}
	if target == "" || target == "false" || s.endPlace != "" {
		return nil, nil
	}
	return addressIn(p.Answer, target)
}

func addressIn(answer *client.Answer, target string) (*url.URL, error) {
	next, err := answer.Address.Parse(strings.ReplaceAll(target, " ", "%20"))
	if err != nil || !strings.ContainsAny(target, "/?") {
		return nil, fmt.Errorf("what should be the address of its next page is none: %w", ErrUnknownPaging)
	}
	return next, nil
}

// nextByNumber takes no short page for the last, since a service may give fewer rows than it is asked for.
func (w *walk) nextByNumber(p *page, s signs) *url.URL {
	counted := s.total == w.rows && (!s.totalIsVague || w.rows > len(p.rows))
	if s.morePlace == "" && (len(p.rows) == 0 || s.endPlace != "" || s.noNext && s.next == "" || counted || s.pages == w.pages+1) {
		return nil
	}
	if w.Style == Offset {
		return with(w.start, w.Parameter, strconv.Itoa(w.number+w.rows))
	}
	// The first page was asked for with no number. If page 1 is the same, pages count from 1, and otherwise from 0.
	w.probing = w.First == nil && w.pages == 0
	w.number++
	return with(w.start, w.Parameter, strconv.Itoa(w.number))
}

func (w *walk) nextByCursor(p *page, s signs) (*url.URL, error) {
	if s.endPlace != "" || w.Last != "" && len(p.rows) == 0 {
		return nil, nil
	}
	cursor, _ := p.at(w.Next)
	if w.Last != "" {
		value := shape.Find(p.rows[len(p.rows)-1], strings.Split(w.Last, "."))
		if value == nil || textOf(value) == "" {
			return nil, fmt.Errorf("its last row lacks %q, which is the cursor", w.Last)
		}
		cursor = textOf(value)
	}
	switch {
	case cursor == "", cursor == "false":
		return nil, nil
	case w.Last == "" && isAddress(cursor) && strings.Contains(cursor, "?"):
		return addressIn(p.Answer, cursor)
	}
	return with(w.start, w.Parameter, cursor), nil
}

// checkEnd fails where the last page that qis can reach shows that it is not the last.
func (w *walk) checkEnd(p *page, s signs) error {
	_, statesEnd := p.at(w.Next)
	ended := w.Next != "" && statesEnd || s.endPlace != "" || len(p.rows) == 0 && (w.byNumber() || w.Last != "")
	counts := w.Style != None
	switch {
	case s.morePlace != "":
		return fmt.Errorf("%q says that there are more rows: %w", s.morePlace, ErrUnknownPaging)
	case s.link != "" && !ended:
		return fmt.Errorf("its Link header names a next page: %w", ErrUnknownPaging)
	case s.next != "" && !ended && counts && !w.byNumber():
		return fmt.Errorf("%q shows that there are more pages: %w", s.nextPlace, ErrUnknownPaging)
	case w.rows < w.leastTotal && counts:
		return fmt.Errorf("it gives %d rows, and counts %d in %q: %w", w.rows, w.leastTotal, s.totalPlace, ErrUnknownPaging)
	case w.pages+1 < w.leastPages && counts:
		return fmt.Errorf("it gives %d pages, and counts %d in %q: %w", w.pages+1, w.leastPages, s.pagesPlace, ErrUnknownPaging)
	}
	return nil
}
