package format

import (
	"context"
	"strconv"
	"strings"

	"qis/sources/files/infer"
)

// assembly puts the rows of a nested table together. A row owns every value that lies before the start of the next.
type assembly struct {
	in     *Input
	markup bool
	rows   *shape
	fields []*shape
	// flags marks the fields that are empty text wherever they are present.
	flags []bool
	// numbered rows begin with their own number, and then with their parent's if there are parents.
	numbered bool
	parents  *shape
}

func (a *assembly) each(ctx context.Context, visit func(line int, cells []string) error) (failure error) {
	spool := a.in.spool
	starts, parents := spool.open(&a.rows.starts, &failure), spool.open(&stream{}, &failure)
	if a.parents != nil {
		parents = spool.open(&a.parents.starts, &failure)
	}
	texts := make([][]*cursor, len(a.fields))
	for i, field := range a.fields {
		texts[i] = a.textsOf(field, &failure)
		if a.flags[i] {
			texts[i] = []*cursor{spool.open(&field.starts, &failure)}
		}
	}
	a.in.Progress.begin(int64(a.rows.count))
	var cells []string
	for row, parent := 1, 0; starts.place != pastEnd && failure == nil; row++ {
		start := starts.entry
		starts.next()
		for ; parents.place < start.place; parents.next() {
			parent++
		}
		cells = cells[:0]
		if a.numbered {
			cells = append(cells, strconv.Itoa(row))
		}
		if a.parents != nil {
			cells = append(cells, strconv.Itoa(parent))
		}
		for _, cursors := range texts {
			cells = append(cells, a.cell(cursors, starts.place))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := visit(start.line, cells); err != nil {
			return err
		}
		a.in.Progress.reach(int64(row))
	}
	return failure
}

// textsOf opens the texts of a shape and, in markup, those of the elements within it.
func (a *assembly) textsOf(s *shape, failure *error) []*cursor {
	cursors := []*cursor{a.in.spool.open(&s.texts, failure)}
	for _, child := range s.children {
		if a.markup && !child.attribute {
			cursors = append(cursors, a.textsOf(child, failure)...)
		}
	}
	return cursors
}

// cell joins the texts that lie before end, in their order.
func (a *assembly) cell(cursors []*cursor, end int) string {
	var few [4]string
	pieces, nested := few[:0], false
	for {
		first := cursors[0]
		for _, c := range cursors[1:] {
			if c.place < first.place {
				first = c
			}
		}
		if first.place >= end {
			break
		}
		pieces = append(pieces, first.text)
		nested = nested || first != cursors[0]
		first.next()
	}
	switch text := strings.Join(pieces, ""); {
	case len(pieces) == 0:
		return infer.Null
	case nested:
		return strings.Join(strings.Fields(text), " ")
	case a.markup && !a.in.AllText:
		return infer.Trim(text)
	default:
		return text
	}
}
