package format

import (
	"context"
	"io"
)

// readXML takes for records the children of the root that have children or attributes, or that repeat.
func readXML(ctx context.Context, in *Input) ([]*Table, error) {
	parse := func(sink treeSink) error {
		return in.read(ctx, func(content io.Reader) error { return parseXML(ctx, content, in.Settings, sink) })
	}
	plan := newNesting(in, true)
	if done, err := plan.addSelected(in.Selectors, parse); err != nil {
		return nil, err
	} else if done {
		return plan.textTables()
	}
	document, err := recordShapes(in, parse)
	if err != nil {
		return nil, err
	}
	root := document.children[0]
	for _, child := range root.children {
		if origin := "/" + (path{root, child}).String(); len(child.children) > 0 || child.repeated || plan.listsOne(root, child, origin) {
			plan.addRecords(child, in.names.inFile(origin, child.name))
		}
	}
	switch {
	case len(plan.tables) > 0:
		plan.addRemainder(root)
	case root.hasElements():
		plan.addRecords(root, in.names.inFile("/"+root.String(), root.name))
	}
	return plan.textTables()
}
