package shape

import (
	"errors"
	"fmt"
	"slices"

	"qis/query/scalar"
)

// These are within the errors of a Reader. Learn gives a shape that reads the same rows without them.
var (
	ErrRetyped = errors.New("has a value of another type")
	ErrMissing = errors.New("is missing")
)

// Reader reads some values of each row. It is not safe for concurrent use.
type Reader struct {
	// Novel is set once the rows have shown something that Learn would take up, though it changes no cell.
	Novel bool

	root  *part
	width int
	// wanted are the parts that have a cell, or lead to one.
	wanted []*part
	cells  []scalar.Value
	// objects counts all that have been read, and so numbers them.
	objects int
	converter
}

// part is one path within a row.
type part struct {
	*Shape
	parent *part
	wanted bool
	// cell is its place in a row, or -1.
	cell    int
	members map[string]*part
	// order is the members of the last object as they came. The next is likely to be the same.
	order []placed

	// present and opened count, for the rows at hand, how often it was there and how often it was an object.
	present, opened int
	// object is the number of the last object that had it.
	object int
}

type placed struct {
	quotedName []byte
	part       *part
}

// NewReader takes distinct paths, each of which leads to a Leaf of the row.
func NewReader(row *Shape, paths []Path) *Reader {
	r := &Reader{root: &part{Shape: row, cell: -1}, width: len(paths)}
	for cell, path := range paths {
		at := r.root
		for _, step := range path {
			at = at.member(step)
			if !at.wanted {
				at.wanted = true
				r.wanted = append(r.wanted, at)
			}
		}
		at.cell = cell
	}
	return r
}

// member is nil for a name that the shape lacks.
func (p *part) member(name string) *part {
	if p.members == nil {
		p.members = make(map[string]*part, len(p.Members))
		parts := make([]part, len(p.Members))
		for i, member := range p.Members {
			parts[i] = part{Shape: member, parent: p, cell: -1}
			p.members[member.Name] = &parts[i]
		}
	}
	return p.members[name]
}

func (p *part) String() string {
	var path Path
	for ; p.parent != nil; p = p.parent {
		path = append(path, p.Name)
	}
	if len(path) == 0 {
		return "an item"
	}
	slices.Reverse(path)
	return fmt.Sprintf("the member %q", path)
}

// Read gives the cells of the rows, one row after another. They are valid until it is called again.
func (r *Reader) Read(rows [][]byte) ([]scalar.Value, error) {
	size := len(rows) * r.width
	r.cells = slices.Grow(r.cells[:0], size)[:size]
	clear(r.cells)
	r.spelled = r.spelled[:0]
	r.root.opened = 0
	for _, p := range r.wanted {
		p.present = 0
		p.opened = 0
	}
	for i, row := range rows {
		if err := r.value(r.root, row, r.cells[i*r.width:(i+1)*r.width]); err != nil {
			return nil, err
		}
	}
	for _, p := range r.wanted {
		if !p.Required || p.present == p.parent.opened {
			continue
		}
		if p.present == 0 {
			return nil, fmt.Errorf("%s %w", p, ErrMissing)
		}
		r.Novel = true
	}
	return r.cells, nil
}

func (r *Reader) value(p *part, value []byte, cells []scalar.Value) error {
	if isNull(value) {
		return nil
	}
	converted, fits := r.convert(p.Shape, value)
	switch {
	case !fits:
		return fmt.Errorf("%s %w", p, ErrRetyped)
	case p.cell >= 0:
		cells[p.cell] = converted
	case p.Form == Object:
		return r.object(p, value, cells)
	}
	return nil
}

func (r *Reader) object(p *part, object []byte, cells []scalar.Value) error {
	p.opened++
	r.objects++
	number := r.objects
	position := 0
	for quotedName, value := range Members(object) {
		if position == len(p.order) {
			p.order = append(p.order, placed{})
		}
		place := &p.order[position]
		position++
		if string(place.quotedName) != string(quotedName) {
			r.place(p, place, quotedName)
		}
		member := place.part
		if member == nil || !member.wanted {
			continue
		}
		if member.object == number {
			return fmt.Errorf("an object has %s twice", member)
		}
		member.object = number
		member.present++
		if err := r.value(member, value, cells); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) place(object *part, place *placed, quotedName []byte) {
	place.quotedName = append(place.quotedName[:0], quotedName...)
	place.part = object.member(string(Unquote(quotedName)))
	if place.part == nil && !object.Closed || place.part != nil && place.part.Gone {
		r.Novel = true
	}
}
