package syntax

import (
	"math"

	"qis/query"
)

// Window is what follows OVER, or one item of WINDOW.
type Window struct {
	Position
	// Name is set in WINDOW. Base, if it has a text, names the window there that this one adds to.
	Name, Base Identifier
	Partition  []Expr
	Order      []OrderItem
	Frame      *query.Frame
}

func (p *parser) namedWindow() *Window {
	name := p.name("a name for the window")
	p.expect("AS")
	window := p.window()
	window.Name = name
	return window
}

func (p *parser) over() *Window {
	if p.sees("(") {
		return p.window()
	}
	name := p.name("a window")
	return &Window{Position: name.Position, Base: name}
}

func (p *parser) window() *Window {
	w := &Window{Position: p.peek().Position}
	p.expect("(")
	if p.seesName() && !p.seesAny("PARTITION", "ROWS", "RANGE", "GROUPS") {
		w.Base = p.name("a window")
	}
	if p.accept("PARTITION", "BY") {
		w.Partition = commaList(p, p.expression)
	}
	if p.accept("ORDER", "BY") {
		w.Order = commaList(p, p.orderItem)
	}
	p.refuse("a frame of GROUPS is not supported", "GROUPS")
	if p.seesAny("ROWS", "RANGE") {
		w.Frame = p.frame()
	}
	p.refuse("EXCLUDE is not supported", "EXCLUDE")
	p.expect(")")
	return w
}

func (p *parser) frame() *query.Frame {
	unit := p.next()
	frame := &query.Frame{Peers: unit.key == "RANGE"}
	between := p.accept("BETWEEN")
	frame.Start = p.frameBound(frame.Peers)
	if between {
		p.expect("AND")
		frame.End = p.frameBound(frame.Peers)
	}
	crossed := frame.Start > 0 && frame.End <= 0 || frame.Start == 0 && frame.End < 0
	if crossed || frame.Start == query.Unbounded || frame.End == -query.Unbounded {
		panic(unit.Errorf("the frame ends before it starts"))
	}
	return frame
}

func (p *parser) frameBound(byRange bool) int64 {
	distance := int64(query.Unbounded)
	switch {
	case p.accept("CURRENT", "ROW"):
		return 0
	case p.accept("UNBOUNDED"):
	case byRange:
		panic(p.peek().Errorf("RANGE with a distance is not supported: use ROWS"))
	default:
		distance = int64(p.wholeNumber(0, math.MaxInt32))
	}
	if p.accept("PRECEDING") {
		return -distance
	}
	p.expect("FOLLOWING")
	return distance
}
