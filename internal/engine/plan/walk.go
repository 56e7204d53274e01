package plan

import (
	"slices"

	"qis/sources"
)

// stepsOf lists the steps that op runs directly.
func stepsOf(op Op) []Op {
	switch op := op.(type) {
	case Sequence:
		return op
	case *Local:
		return op.Inputs
	case *Join:
		return []Op{op.Build, op.Probe}
	case *Keys:
		return []Op{op.From}
	case *Index:
		return []Op{op.From}
	case *Dependent:
		return []Op{op.Rows}
	case *Check:
		return []Op{op.Rows}
	case *Choose:
		var steps []Op
		for _, option := range op.Options {
			steps = append(steps, option.Size, option.Then, option.Whole)
		}
		return slices.DeleteFunc(steps, func(step Op) bool { return step == nil })
	}
	return nil
}

// steps lists the rows of each nest within an object.
func (o *Object) steps() (steps Sequence) {
	for _, field := range o.Fields {
		if field.Object != nil {
			steps = append(steps, field.Object.steps()...)
		}
		if field.Nest != nil {
			steps = append(append(steps, field.Nest.Rows), field.Nest.Object.steps()...)
		}
		if field.Nest != nil && field.Nest.Total != nil {
			steps = append(steps, field.Nest.Total.Rows)
		}
	}
	return steps
}

// Statements lists all that a run of the plan may send, apart from its Bundle.
// most says, by source, how many of them one run can need the rows of.
func (p *Plan) Statements() (all []sources.Statement, most map[string]int) {
	var visit func(Op)
	visit = func(op Op) {
		if fetch, ok := op.(*Fetch); ok {
			all = append(all, fetch.Statement)
		}
		for _, step := range stepsOf(op) {
			visit(step)
		}
	}
	steps := p.Root.steps()
	visit(steps)
	return all, mostFetches(steps)
}

// mostFetches leaves out the counts of a Choose, since no answer depends on them.
func mostFetches(op Op) map[string]int {
	most := map[string]int{}
	switch op := op.(type) {
	case *Fetch:
		most[op.Source] = 1
	case *Choose:
		for _, option := range op.Options {
			for _, way := range []Op{option.Then, option.Whole} {
				for source, count := range mostFetches(way) {
					most[source] = max(most[source], count)
				}
			}
		}
	default:
		for _, step := range stepsOf(op) {
			for source, count := range mostFetches(step) {
				most[source] += count
			}
		}
	}
	return most
}

// Size estimates the bytes that the plan keeps alive once it is compiled, with the tree that it was made from.
func (p *Plan) Size() int {
	// These were fitted to the heap that plans of several shapes take.
	const perSlot, perField, perStatement, perStatementByte = 400, 900, 4000, 6
	size := perSlot*p.Slots + perField*p.Root.countFields()
	statements, _ := p.Statements()
	for _, statement := range statements {
		size += perStatement + perStatementByte*len(statement.Text())
	}
	return size
}

func (o *Object) countFields() int {
	count := len(o.Fields)
	for _, field := range o.Fields {
		if field.Object != nil {
			count += field.Object.countFields()
		}
		if field.Nest != nil {
			count += field.Nest.Object.countFields()
		}
	}
	return count
}
