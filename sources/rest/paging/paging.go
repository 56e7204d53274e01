// Package paging reads a list that comes in pages, to its end or to an error.
package paging

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// Style is how the next page is asked for.
type Style string

// The styles.
const (
	// Unstated follows a Link header or a next address, and fails on any other sign of more pages.
	Unstated Style = ""
	// None is a list that comes whole.
	None Style = "none"
	// Link follows the header of that name.
	Link Style = "link"
	// Next follows an address in the answer.
	Next Style = "next"
	// Cursor sends back a value of the answer, or of its last row.
	Cursor Style = "cursor"
	// Page counts pages, and Offset rows.
	Page   Style = "page"
	Offset Style = "offset"
)

// HeaderPrefix makes a place that of a header. Any other place is the dotted path of a member of the answer.
const HeaderPrefix = "header:"

// NoTotal is the Total of a list whose answers have a figure that only looks like one.
const NoTotal = "none"

// DefaultMaxPages is where a list is taken to have no end.
const DefaultMaxPages = 10_000

// DefaultPerPage is how many rows are asked for where only the parameter is known.
const DefaultPerPage = 100

// Paging is how one endpoint gives its pages.
type Paging struct {
	Style Style
	// Parameter takes the cursor, the number of the page or the offset.
	Parameter string
	// Next is the place of the next address or cursor. Last is instead the member of the last row that is the cursor.
	Next, Last string
	// First is the first page's number or the first row's offset. Without it, the former is found out and the latter is 0.
	First *int
	// Size is the parameter that asks for PerPage rows.
	Size    string
	PerPage int
	// More and Total are the places that say whether pages follow, and how many rows there are, if their names are unusual.
	More, Total string
	MaxPages    int
}

// Check reports a mistake in what qis.yaml says.
func (p Paging) Check() error {
	switch {
	case p.Style == Cursor && (p.Next == "") == (p.Last == ""):
		return errors.New("paging by cursor needs either next, the place of the next cursor, or last, the member of the last row")
	case p.Style != Cursor && p.Last != "":
		return errors.New("last is for paging by cursor")
	case p.Style != Cursor && p.Style != Next && p.Next != "":
		return errors.New("next is for paging by address or by cursor")
	case p.Style != Page && p.Style != Offset && p.First != nil:
		return errors.New("first is for paging by page or by offset")
	case p.Size == "" && p.PerPage != 0:
		return errors.New("per_page needs size, the name of the parameter that takes it")
	}
	return nil
}

// Word is a name without its case and punctuation, so that per_page, perPage and per-page are one.
func Word(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Sign is what a member or a header says of the list, to go by its name.
type Sign int

// The signs.
const (
	NoSign Sign = iota
	// NextSign is the next page's address, cursor or number.
	NextSign
	// MoreSign is true where pages follow, and EndSign where none does.
	MoreSign
	EndSign
	// TotalSign counts all rows. VagueTotalSign may do so, or count only those of the page.
	TotalSign
	VagueTotalSign
	// PagesSign counts all pages.
	PagesSign
	// ErrorSign tells of a failure.
	ErrorSign
)

var signsByWord = func() map[string]Sign {
	byWord := map[string]Sign{}
	for sign, words := range map[Sign]string{
		NextSign: `next nexturl nexturi nextlink nexthref odatanextlink nextpage nextpageurl nextpageuri nextpagelink nextrecordsurl nextoffset
			nextcursor nextpagecursor nexttoken nextpagetoken nextmarker nextkey nextafter cursor endcursor after continuation continuationtoken`,
		MoreSign:       `hasmore hasmoreresults hasmoreitems hasmorepages hasnext hasnextpage more moreresults istruncated truncated incompleteresults`,
		EndSign:        `islast islastpage`,
		TotalSign:      `totalcount totalitems totalelements totalresults totalrecords totalrows totalentries odatacount wptotal`,
		VagueTotalSign: `total count items totalsize`,
		PagesSign:      `totalpages pagecount pages lastpage numpages wptotalpages`,
		ErrorSign:      `error errors`,
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = sign
		}
	}
	return byWord
}()

// SignOf looks at the end of a place.
func SignOf(place string) Sign {
	if name, isHeader := strings.CutPrefix(place, HeaderPrefix); isHeader {
		return signsByWord[Word(strings.TrimPrefix(strings.ToLower(name), "x-"))]
	}
	steps := strings.Split(place, ".")
	word := Word(steps[len(steps)-1])
	if len(steps) == 1 {
		return signsByWord[word]
	}
	within := Word(steps[len(steps)-2])
	switch {
	case within == "next" && slices.Contains([]string{"href", "url", "link"}, word):
		return NextSign
	case signsByWord[word] == ErrorSign, strings.HasPrefix(within, "prev"):
		return NoSign
	}
	return signsByWord[word]
}
