package versioning

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

// PutOperation adds a persisted operation, or replaces the one with its id.
func (d *Draft) PutOperation(operation catalog.Operation) error {
	if _, taken := d.findQuery(operation.Name); taken {
		return fmt.Errorf("a stored query is named %s too, and /operations/%[1]s can mean only one", operation.Name)
	}
	i, exists := slices.BinarySearchFunc(d.operations, operation.ID, func(o *catalog.Operation, id string) int {
		return strings.Compare(o.ID, id)
	})
	if !exists {
		d.operations, d.changed = slices.Insert(d.operations, i, &operation), true
	} else if *d.operations[i] != operation {
		d.operations[i], d.changed = &operation, true
	}
	return nil
}

// DeleteOperations removes the persisted operations that match.
func (d *Draft) DeleteOperations(match func(*catalog.Operation) bool) {
	before := len(d.operations)
	d.operations = slices.DeleteFunc(d.operations, match)
	d.changed = d.changed || len(d.operations) < before
}

// refuseOperationName keeps a new stored query from taking the name of a persisted operation.
func (d *Draft) refuseOperationName(name string) error {
	if slices.ContainsFunc(d.operations, func(o *catalog.Operation) bool { return o.Name == name }) {
		return fmt.Errorf("a query cannot be named %s: a persisted operation has that name", name)
	}
	return nil
}
