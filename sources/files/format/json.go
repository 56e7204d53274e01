package format

import (
	"context"
	"errors"
	"io"
	"slices"
)

// itemTag stands for the values that have no name: the lines of a file, and the items of a bare array.
var itemTag = tag{identity: identity{name: "item"}, listed: true}

var errManyValues = errors.New("the file has more than one value")

func readJSON(ctx context.Context, in *Input) ([]*Table, error) {
	tables, err := readJSONAs(ctx, in, false)
	if errors.Is(err, errManyValues) {
		return readJSONAs(ctx, in, true)
	}
	return tables, err
}

func readJSONLines(ctx context.Context, in *Input) ([]*Table, error) {
	return readJSONAs(ctx, in, true)
}

func readJSONAs(ctx context.Context, in *Input, lines bool) ([]*Table, error) {
	bare := false
	parse := func(sink treeSink) error {
		return in.read(ctx, func(content io.Reader) error {
			p := newJSONParser(ctx, content, in.Settings, sink)
			bare = lines || p.PeekKind() != '{'
			return p.file(lines)
		})
	}
	plan := newNesting(in, false)
	if done, err := plan.addSelected(in.Selectors, parse); err != nil {
		return nil, err
	} else if done {
		return plan.textTables()
	}
	document, err := recordShapes(in, parse)
	switch {
	case !errors.Is(err, errManyValues) && isKeyed(document): // also where its keys were past the limit of paths
		_, err = plan.addSelected([]*Selector{newSelector(in.File.Table, "/*")}, parse)
	case err != nil:
	case bare && len(document.children) > 0:
		plan.addRecords(document.children[0], in.names.wholeFile())
	default:
		plan.addArrays(document)
	}
	if err != nil {
		return nil, err
	}
	return plan.textTables()
}

// isKeyed recognises an object whose members are records, as in {"ann": {"age": 3}, "bo": {"age": 5}}.
func isKeyed(document *shape) bool {
	members := document.children
	if len(members) < 2 {
		return false
	}
	if len(members) > maxColumns {
		members = members[:maxColumns] // the last may be cut short
	}
	return slices.ContainsFunc(members[0].children, func(field *shape) bool {
		return !field.repeated && !slices.ContainsFunc(members, func(m *shape) bool { return m.repeated || m.byIdentity[field.identity] == nil })
	})
}

// addArrays takes for records the outermost arrays of objects. One that is alone has the name of the file.
func (n *nesting) addArrays(document *shape) {
	arrays := n.arraysIn(document, nil)
	if len(arrays) == 0 && n.holdsValues(document) {
		n.addRecords(document, n.in.names.wholeFile())
		return
	}
	for _, steps := range arrays {
		records := steps[len(steps)-1]
		names := n.in.names.inFile("/"+steps.String(), records.name)
		names.wanted = slices.Insert(names.wanted, 1, steps.name(false))
		if len(arrays) == 1 {
			names.wanted = slices.Insert(names.wanted, 0, n.in.File.Table)
		}
		n.addRecords(records, names)
	}
	n.addRemainder(document)
}

func (n *nesting) arraysIn(s *shape, steps path) (arrays []path) {
	for _, child := range s.children {
		switch below := steps.to(child); {
		case !child.repeated:
			arrays = append(arrays, n.arraysIn(child, below)...)
		case len(child.children) > 0, child.count == 0 && n.in.names.earlier("/"+below.String()) != nil:
			arrays = append(arrays, below)
		}
	}
	return arrays
}
