package query

import (
	"bytes"
	"errors"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

// membersOf gives a test of whether a list has an item. No list has a null.
func membersOf(list scalar.Value, kind catalog.Kind) func(item scalar.Value) bool {
	members := map[string]bool{}
	for _, item := range scalar.Leaves(list) {
		if item != nil {
			members[string(scalar.Normal(kind.Type(), item))] = true
		}
	}
	return func(item scalar.Value) bool { return item != nil && members[string(scalar.Normal(kind.Type(), item))] }
}

func contains(call *Call, _ Order) Function {
	t := call.Args[0].Type()
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if !t.List {
			return scalar.Bool(scalar.Contains(scalar.Decode(args[0]), scalar.Decode(args[1]))), nil
		}
		has := membersOf(args[0], t.Kind)
		lacks := func(item scalar.Value) bool { return !has(item) }
		return scalar.Bool(!slices.ContainsFunc(scalar.Leaves(args[1]), lacks)), nil
	}
}

func overlaps(call *Call, _ Order) Function {
	kind := call.Args[0].Type().Kind
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		return scalar.Bool(slices.ContainsFunc(scalar.Leaves(args[1]), membersOf(args[0], kind))), nil
	}
}

func among(_ *Call, order Order) Function {
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if args[1] == nil {
			return nil, nil
		}
		result := scalar.Bool(false)
		for _, item := range scalar.Leaves(args[1]) {
			switch {
			case item == nil || args[0] == nil:
				result = nil
			case order(args[0], item) == 0:
				return scalar.Bool(true), nil
			}
		}
		return result, nil
	}
}

func cardinality(_ Run, args []scalar.Value) (scalar.Value, error) {
	return scalar.Integer(int64(len(scalar.Leaves(args[0])))), nil
}

func item(_ Run, args []scalar.Value) (scalar.Value, error) {
	items, flat := scalar.Items(args[0])
	if !flat || args[0][0] != '{' {
		return nil, errors.New("a subscript needs a list of one dimension that starts at 1")
	}
	position := args[1].Int64()
	if position < 1 || position > int64(len(items)) {
		return nil, nil
	}
	return items[position-1], nil
}

func joinItems(run Run, args []scalar.Value) (scalar.Value, error) {
	var texts [][]byte
	for _, item := range scalar.Leaves(args[0]) {
		if item != nil {
			texts = append(texts, item)
		}
	}
	if err := run.CheckLength(len(args[0]) + len(texts)*len(args[1])); err != nil {
		return nil, err
	}
	return notNull(bytes.Join(texts, args[1])), nil
}
