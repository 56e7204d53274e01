package endpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/rest/openapi"
	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

// role is what a query parameter does in paging, to go by its name.
type role int

const (
	noRole role = iota
	cursorRole
	pageRole
	offsetRole
	// startRole is an offset that may count from 0 or from 1.
	startRole
	sizeRole
	// otherRole shows that there are pages, and no more.
	otherRole
)

var rolesByWord = func() map[string]role {
	byWord := map[string]role{}
	for r, words := range map[role]string{
		cursorRole: `cursor after pagetoken pagecursor pageafter nexttoken nextpagetoken nextcursor next continuation continuationtoken
			paginationtoken marker skiptoken startcursor startingafter startafter afterid startkey`,
		pageRole:   `page pagenumber pageno pagenum pageindex`,
		offsetRole: `offset skip pageoffset startat`,
		startRole:  `start startindex`,
		sizeRole:   `limit perpage pagesize pagelimit pagelen size count maxresults maxitems max top take first itemsperpage`,
		otherRole:  `before pagebefore endingbefore sinceid maxid`,
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = r
		}
	}
	return byWord
}()

func pagingRole(p openapi.Parameter) role {
	r := rolesByWord[paging.Word(p.Name)]
	isText := p.Type.Is(catalog.String)
	switch {
	case p.In != "query", strings.HasPrefix(p.Format, "date"), p.Labels != "" && !p.Type.Numeric():
		return noRole
	case r == startRole && !p.Type.Numeric():
		return noRole
	case r == sizeRole && isText && !strings.Contains(paging.Word(p.Name), "page") && paging.Word(p.Name) != "limit":
		return noRole
	}
	return r
}

// shownPaging holds an operation's parameters by their roles.
type shownPaging map[role]*openapi.Parameter

func pagingShownBy(operation *openapi.Operation) shownPaging {
	shown := shownPaging{}
	for i, p := range operation.Parameters {
		if r := pagingRole(p); r != noRole && shown[r] == nil {
			shown[r] = &operation.Parameters[i]
		}
	}
	return shown
}

func (s shownPaging) any() bool { return len(s) > 0 }

// signsShownBy gives the place of what looks like the next page, with its shape, and whether anything says that more follow.
func signsShownBy(operation *openapi.Operation) (place string, next *shape.Shape, more bool) {
	leaves := operation.Answer.Leaves()
	for _, header := range operation.Headers {
		leaves = append(leaves, shape.Leaf{Path: shape.Path{paging.HeaderPrefix + header}, Shape: shape.Of(catalog.String)})
	}
	for _, leaf := range leaves {
		at := leaf.Path.String()
		sign := paging.SignOf(at)
		more = more || sign == paging.MoreSign && !strings.Contains(paging.Word(at), "incomplete")
		if sign == paging.NextSign && leaf.Form == shape.Scalar && (next == nil || nextRank(at, leaf.Shape) > nextRank(place, next)) {
			place = at
			next = leaf.Shape
		}
	}
	return place, next, more
}

// nextRank prefers an address, and then a name that cannot be that of the page's own cursor.
func nextRank(place string, s *shape.Shape) int {
	word := paging.Word(place)
	switch {
	case isAddress(place, s):
		return 2
	case strings.Contains(word, "next"), strings.HasSuffix(word, "endcursor"):
		return 1
	}
	return 0
}

func isAddress(place string, s *shape.Shape) bool {
	word := paging.Word(place)
	endings := []string{"url", "uri", "link", "href", "linksnext"}
	return strings.HasPrefix(s.Format, "ur") || slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// paging works out how a list gives its pages, or refuses it.
func (s shownPaging) paging(e *Endpoint, operation *openapi.Operation) (paging.Paging, error) {
	p, known := s.style(e, operation)
	if !known {
		var names []string
		for _, parameter := range operation.Parameters {
			if pagingRole(parameter) != noRole {
				names = append(names, parameter.Name)
			}
		}
		return p, fmt.Errorf("the document shows that it has pages, by %s, and not how to reach them all: %w",
			cmp.Or(strings.Join(names, ", "), "its answer"), paging.ErrUnknownPaging)
	}
	if numbered := s[pageRole]; p.Style == paging.Page && p.First == nil && numbered.Required {
		return p, errors.New("the document does not give the number of its first page: say that under paging, with first")
	}
	const largestPage = 1000
	switch size := s[sizeRole]; {
	case size == nil, e.Fixes(size.Name):
	case size.Maximum != nil && *size.Maximum >= 1:
		p.Size = size.Name
		p.PerPage = int(min(*size.Maximum, largestPage))
	case size.Required:
		p.Size = size.Name
		p.PerPage = paging.DefaultPerPage
	}
	return p, nil
}

func (s shownPaging) style(e *Endpoint, operation *openapi.Operation) (p paging.Paging, known bool) {
	place, next, more := signsShownBy(operation)
	isText := next != nil && next.Type.Is(catalog.String)
	cursor := s[cursorRole]
	for _, r := range []role{pageRole, offsetRole} {
		// Some services call their cursor a page or an offset.
		if cursor == nil && s[r] != nil && s[r].Type.Is(catalog.String) && isText {
			cursor = s[r]
		}
	}
	switch {
	case slices.ContainsFunc(operation.Headers, func(name string) bool { return strings.EqualFold(name, "Link") }):
		return paging.Paging{Style: paging.Link}, true
	case isText && (isAddress(place, next) || cursor == nil && strings.HasSuffix(paging.Word(place), "next")):
		return paging.Paging{Style: paging.Next, Next: place}, true
	case cursor != nil && next != nil:
		return paging.Paging{Style: paging.Cursor, Parameter: cursor.Name, Next: place}, !cursor.Required
	case s[pageRole] != nil:
		return paging.Paging{Style: paging.Page, Parameter: s[pageRole].Name, First: firstOf(s[pageRole])}, true
	case s[offsetRole] != nil:
		return paging.Paging{Style: paging.Offset, Parameter: s[offsetRole].Name, First: cmp.Or(firstOf(s[offsetRole]), new(0))}, true
	case s[startRole] != nil && firstOf(s[startRole]) != nil:
		return paging.Paging{Style: paging.Offset, Parameter: s[startRole].Name, First: firstOf(s[startRole])}, true
	case cursor != nil && more && paging.Word(cursor.Name) == "startingafter" && e.Shape.Member("id") != nil:
		return paging.Paging{Style: paging.Cursor, Parameter: cursor.Name, Last: "id"}, true
	}
	// An address may yet come where the document has only text, and anything else there fails the read.
	return paging.Paging{}, !s.any() && !more
}

// firstOf is the 0 or 1 that a parameter counts from, or nil. A page's minimum of 0 proves nothing, as many take 0 for page 1.
func firstOf(p *openapi.Parameter) *int {
	switch given := fmt.Sprint(p.Default); {
	case given == "1", p.Minimum != nil && *p.Minimum == 1:
		return new(1)
	case given == "0", p.Minimum != nil && *p.Minimum == 0 && pagingRole(*p) != pageRole:
		return new(0)
	}
	return nil
}
