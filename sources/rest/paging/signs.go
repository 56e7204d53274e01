package paging

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// signs is what a page says of the rest of its list.
type signs struct {
	// link is the next address in the Link header.
	link string
	// next is the first thing that looks like a next address or cursor, and nextPlace is where it is. An address goes first.
	next, nextPlace string
	// noNext says that the place for the next page is there, and empty.
	noNext bool
	// morePlace and endPlace are set where the page says that more follow, or that none does.
	morePlace, endPlace string
	// total and pages are -1 where the page does not count them.
	total, pages           int
	totalPlace, pagesPlace string
	totalIsVague           bool
	// failure is the place of an error that the service reports.
	failure string
}

var contentRange = regexp.MustCompile(`/(\d+)$`)

func (p Paging) signsOf(page *page) signs {
	s := signs{link: nextLink(page.Header), total: -1, pages: -1}
	for _, f := range page.facts {
		text := textOf(f.value)
		if p.Style != Cursor || text == "" || text != page.Address.Query().Get(p.Parameter) { // the page's own cursor is no sign
			p.note(&s, f.place, text)
		}
	}
	var names []string
	for name := range page.Header {
		if strings.HasPrefix(name, "X-") || strings.HasPrefix(name, "Total") || strings.HasPrefix(name, "Next") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		p.note(&s, HeaderPrefix+name, page.Header.Get(name))
	}
	if match := contentRange.FindStringSubmatch(page.Header.Get("Content-Range")); match != nil && p.Total == "" {
		s.noteSign(TotalSign, HeaderPrefix+"Content-Range", match[1])
	}
	if text, found := page.at(p.Total); found && p.Total != "" {
		s.noteSign(TotalSign, p.Total, text)
	}
	if text, found := page.at(p.More); found && p.More != "" {
		s.noteSign(MoreSign, p.More, text)
	}
	return s
}

// note goes by the name of a place, unless qis.yaml says where that sign is.
func (p Paging) note(s *signs, place, text string) {
	sign := SignOf(place)
	counts := sign == TotalSign || sign == VagueTotalSign || sign == PagesSign
	if counts && p.Total != "" || (sign == MoreSign || sign == EndSign) && p.More != "" {
		return
	}
	s.noteSign(sign, place, text)
}

func (s *signs) noteSign(sign Sign, place, text string) {
	if sign == NextSign && text == "" && strings.Contains(Word(place), "next") {
		s.noNext = true
	}
	if sign == NoSign || text == "" {
		return
	}
	count, err := strconv.Atoi(text)
	isCount := err == nil && count >= 0
	isEmpty := slices.Contains([]string{"false", "0", "[]", "{}"}, text)
	switch {
	case sign == NextSign && !isEmpty && (s.next == "" || isAddress(text) && !isAddress(s.next)):
		s.next = text
		s.nextPlace = place
	case sign == MoreSign && text == "true", sign == EndSign && text == "false":
		s.morePlace = place
	case sign == MoreSign && text == "false" && !tellsOfLoss(place), sign == EndSign && text == "true":
		s.endPlace = place
	case sign == TotalSign && isCount, sign == VagueTotalSign && isCount && (s.total < 0 || s.totalIsVague && count > s.total):
		s.total = count
		s.totalPlace = place
		s.totalIsVague = sign == VagueTotalSign
	case sign == PagesSign && isCount:
		s.pages = count
		s.pagesPlace = place
	case sign == ErrorSign && !isEmpty:
		s.failure = place
	}
}

// tellsOfLoss is true of a flag that may be false on every page, and so does not mark the last.
func tellsOfLoss(place string) bool {
	word := Word(place)
	return strings.HasSuffix(word, "incompleteresults") || strings.HasSuffix(word, "truncated")
}

func isAddress(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "/") || strings.HasPrefix(text, "?")
}
