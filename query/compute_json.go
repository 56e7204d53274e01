package query

import (
	"fmt"
	"slices"

	"qis/query/scalar"
)

// found is the value of a document that may be missing.
func found(document scalar.Document, exists bool) (scalar.Value, error) {
	if !exists {
		return nil, nil
	}
	return scalar.AppendDocument(nil, document), nil
}

func edited(document scalar.Document, err error) (scalar.Value, error) {
	if err != nil {
		return nil, err
	}
	return scalar.AppendDocument(nil, document), nil
}

func hasKey(_ Run, args []scalar.Value) (scalar.Value, error) {
	return scalar.Bool(scalar.HasKey(scalar.Decode(args[0]), string(args[1]))), nil
}

// hasKeys looks for all the keys of a list, or for any. It passes over a null among them.
func hasKeys(all bool) compute {
	return always(func(_ Run, args []scalar.Value) (scalar.Value, error) {
		document := scalar.Decode(args[0])
		decides := func(key scalar.Value) bool { return key != nil && scalar.HasKey(document, string(key)) != all }
		return scalar.Bool(slices.ContainsFunc(scalar.Leaves(args[1]), decides) != all), nil
	})
}

func member(call *Call, _ Order) Function {
	byPosition := call.Args[1].Type().Integer()
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if byPosition {
			return found(scalar.Element(scalar.Decode(args[0]), args[1].Int64()))
		}
		return found(scalar.Member(scalar.Decode(args[0]), string(args[1])))
	}
}

func atPath(_ Run, args []scalar.Value) (scalar.Value, error) {
	return found(scalar.AtPath(scalar.Decode(args[0]), scalar.Leaves(args[1])))
}

func path(_ Run, args []scalar.Value) (scalar.Value, error) {
	steps, err := scalar.ParsePath(string(args[0]))
	if err != nil {
		return nil, BadInput("%v", err)
	}
	return scalar.AppendList(nil, steps), nil
}

func jsonText(_ Run, args []scalar.Value) (scalar.Value, error) {
	document := scalar.Decode(args[0])
	if text, ok := document.(string); ok {
		return scalar.Text(text), nil
	}
	return found(document, document != nil)
}

func jsonType(_ Run, args []scalar.Value) (scalar.Value, error) {
	return scalar.Text(scalar.TypeOf(scalar.Decode(args[0]))), nil
}

func jsonLength(_ Run, args []scalar.Value) (scalar.Value, error) {
	document := scalar.Decode(args[0])
	items, ok := document.([]scalar.Document)
	if !ok {
		return nil, fmt.Errorf("a JSON %s has no length", scalar.TypeOf(document))
	}
	return scalar.Integer(int64(len(items))), nil
}

func merge(run Run, args []scalar.Value) (scalar.Value, error) {
	if err := run.CheckLength(len(args[0]) + len(args[1])); err != nil {
		return nil, err
	}
	return edited(scalar.Merge(scalar.Decode(args[0]), scalar.Decode(args[1])), nil)
}

func without(call *Call, _ Order) Function {
	byPosition := call.Args[1].Type().Integer()
	return func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if byPosition {
			return edited(scalar.WithoutElement(scalar.Decode(args[0]), args[1].Int64()))
		}
		return edited(scalar.WithoutKey(scalar.Decode(args[0]), string(args[1])))
	}
}

func withoutPath(_ Run, args []scalar.Value) (scalar.Value, error) {
	return edited(scalar.WithoutPath(scalar.Decode(args[0]), scalar.Leaves(args[1])))
}
