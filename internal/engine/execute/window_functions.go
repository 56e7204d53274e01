package execute

import (
	"bytes"
	"errors"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// result is that of a call for the ith row.
func (p *partition) result(call *windowCall, i int, running *runningAggregate) (scalar.Value, error) {
	tie := p.ties[i]
	start, end := p.frameOf(i)
	switch call.Func {
	case query.RowNumber:
		return scalar.Integer(int64(i + 1)), nil
	case query.Rank:
		return scalar.Integer(int64(p.starts[tie] + 1)), nil
	case query.DenseRank:
		return scalar.Integer(int64(tie + 1)), nil
	case query.PercentRank:
		return scalar.AppendFloat(nil, float64(p.starts[tie])/float64(max(1, len(p.rows)-1))), nil
	case query.CumeDist:
		return scalar.AppendFloat(nil, float64(p.starts[tie+1])/float64(len(p.rows))), nil
	case query.Ntile:
		return p.tile(call, i)
	case query.Lag, query.Lead:
		return p.neighbour(call, i)
	case query.FirstValue:
		return p.valueAt(call, start, start < end)
	case query.LastValue:
		return p.valueAt(call, end-1, start < end)
	case query.NthValue:
		return p.nthValue(call, i)
	}
	return running.over(p, call, start, end)
}

// frameOf gives the first row that the ith sees, and the one after the last.
func (p *partition) frameOf(i int) (start, end int) {
	clamp := func(place int64) int { return int(min(max(place, 0), int64(len(p.rows)))) }
	start = clamp(int64(i) + p.Frame.Start)
	end = clamp(int64(i) + p.Frame.End + 1)
	if p.Frame.Peers && p.Frame.Start == 0 {
		start = p.starts[p.ties[i]]
	}
	if p.Frame.Peers && p.Frame.End == 0 {
		end = p.starts[p.ties[i]+1]
	}
	return start, max(start, end)
}

func (p *partition) valueAt(call *windowCall, i int, exists bool) (scalar.Value, error) {
	if !exists {
		return nil, nil
	}
	p.load(i)
	return call.arg(p.frame)
}

// tile deals the rows into buckets, of which the first take one more where they do not come out even.
func (p *partition) tile(call *windowCall, i int) (scalar.Value, error) {
	given, err := p.valueAt(call, 0, true)
	if given == nil {
		return nil, err
	}
	buckets := given.Int64()
	if buckets < 1 {
		return nil, errors.New("ntile needs a number of buckets over 0")
	}
	size := int64(len(p.rows)) / buckets
	larger := int64(len(p.rows)) % buckets
	if int64(i) < larger*(size+1) {
		return scalar.Integer(int64(i)/(size+1) + 1), nil
	}
	return scalar.Integer((int64(i)-larger)/size + 1), nil
}

func (p *partition) neighbour(call *windowCall, i int) (scalar.Value, error) {
	p.load(i)
	distance, err := call.extra[0](p.frame)
	if distance == nil {
		return nil, err
	}
	other := int64(i) + distance.Int64()
	if call.Func == query.Lag {
		other = int64(i) - distance.Int64()
	}
	if other < 0 || other >= int64(len(p.rows)) {
		return call.extra[1](p.frame)
	}
	return p.valueAt(call, int(other), true)
}

func (p *partition) nthValue(call *windowCall, i int) (scalar.Value, error) {
	p.load(i)
	position, err := call.extra[0](p.frame)
	if position == nil {
		return nil, err
	}
	if position.Int64() < 1 {
		return nil, errors.New("nth_value counts from 1")
	}
	start, end := p.frameOf(i)
	return p.valueAt(call, start+int(position.Int64())-1, position.Int64() <= int64(end-start))
}

// runningAggregate is an aggregate over the rows from start to end. It starts anew only where a frame has lost rows that it cannot take back.
type runningAggregate struct {
	states     []accumulator
	held       aggregation
	start, end int
}

func (r *runningAggregate) over(p *partition, call *windowCall, start, end int) (scalar.Value, error) {
	if r.states != nil && start <= r.end && call.isReversible() {
		if err := r.dropUpTo(p, call, start); err != nil {
			return nil, err
		}
	}
	keepsOrder := start == r.start || !call.Func.Collects()
	if r.states == nil || start > r.start || end < r.end || !keepsOrder {
		r.held.free(p.frame)
		*r = runningAggregate{states: make([]accumulator, 1), start: start, end: start}
		if err := p.frame.ctx.Err(); err != nil {
			return nil, err
		}
	}
	for _, missing := range [][2]int{{start, r.start}, {r.end, end}} {
		for i := missing[0]; i < missing[1]; i++ {
			p.load(i)
			if err := call.feed(p.frame, r.states, 0, &r.held); err != nil {
				return nil, err
			}
		}
	}
	r.start = start
	r.end = end
	return call.result(p.frame, r.states[0], &r.held)
}

// isReversible is true of counts and exact sums, from which a row can be taken out again.
func (c *windowCall) isReversible() bool {
	sums := c.Func == query.Sum || c.Func == query.Avg
	return !c.Distinct && (c.Func == query.Count || sums && (c.argType.Integer() || c.argType.Is(catalog.Decimal)))
}

// dropUpTo takes back the rows before start. It stops short at a NaN or an infinity.
func (r *runningAggregate) dropUpTo(p *partition, call *windowCall, start int) error {
	state := &r.states[0]
	for ; r.start < start; r.start++ {
		p.load(r.start)
		v, err := call.arg(p.frame)
		switch {
		case err != nil:
			return err
		case v == nil:
			continue
		case call.Func != query.Count && bytes.ContainsAny(v, "NI"):
			return nil
		case call.Func != query.Count:
			_ = state.add(catalog.Decimal.Type(), scalar.SubDecimal(scalar.Integer(0), v)) // only intervals fail
		}
		state.count--
		if state.count == 0 {
			*state = accumulator{}
		}
	}
	return nil
}
