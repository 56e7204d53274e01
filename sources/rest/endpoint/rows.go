package endpoint

import (
	"errors"
	"slices"
	"strings"

	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

var (
	errNoList    = errors.New("its answer has no list of objects")
	errManyLists = errors.New("its answer has several lists: say under rows which one holds the rows")
)

// rowWords are the usual names of an envelope's list.
var rowWords = strings.Fields("data items results result records rows value values entries elements content list objects hits resources")

// FindRows gives the path of the rows in an answer from the endpoint.
func (e *Endpoint) FindRows(answer *shape.Shape) (shape.Path, error) {
	const maxDepth = 2
	var lists, named []shape.Path
	for _, leaf := range answer.Leaves() {
		mayHoldRows := leaf.Form == shape.List && (leaf.Item.Form == shape.Object || leaf.Item.Form == shape.Unseen)
		if !mayHoldRows || len(leaf.Path) > maxDepth || paging.SignOf(leaf.Path.String()) == paging.ErrorSign {
			continue
		}
		lists = append(lists, leaf.Path)
		if e.isRowName(leaf.Path) {
			named = append(named, leaf.Path)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(lists) == 1:
		return lists[0], nil
	case len(lists) == 0:
		return nil, errNoList
	}
	return nil, errManyLists
}

func (e *Endpoint) isRowName(path shape.Path) bool {
	if len(path) == 0 {
		return true
	}
	word := paging.Word(path[len(path)-1])
	return slices.Contains(rowWords, word) || word == paging.Word(Names(e.Path)[0])
}

// isEnvelope tells an object that only carries a list from a thing of its own that happens to have one.
func (e *Endpoint) isEnvelope(answer *shape.Shape, rows shape.Path, paged bool) bool {
	const fewOthers = 1
	if len(rows) == 0 {
		return true
	}
	others := 0
	for _, member := range answer.Members {
		if member.Name != rows[0] && paging.SignOf(member.Name) == paging.NoSign {
			others++
		}
	}
	_, endsInHole := parentOf(e.Path)
	switch {
	case answer.Member("id") != nil, len(rows) > 1 && answer.Member(rows[0]).Member("id") != nil:
		return paged && e.isRowName(rows)
	case paged:
		return true
	case endsInHole:
		return others == 0
	}
	return e.isRowName(rows) || others <= fewOthers
}
