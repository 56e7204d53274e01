package execute

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"qis/query"
)

// apartIfNull makes a key with a null in it differ from those of all groups so far, since it merges with nothing.
func apartIfNull(f *frame, columns []query.Ref, key []byte, groups int) []byte {
	if slices.ContainsFunc(columns, func(column query.Ref) bool { return f.slots[column.Slot] == nil }) {
		return binary.BigEndian.AppendUint64(key, uint64(groups))
	}
	return key
}

// repeatedKey is the error for a merge's input that has given the current row's key twice. A call
// with no Element leaves that to a later step.
func repeatedKey(f *frame, n *query.Aggregate, states []accumulator) error {
	for i, call := range n.Calls {
		if call.Func != query.Once || call.Element == "" || states[i].count < 2 {
			continue
		}
		values := make([]string, len(n.Keys))
		for j, column := range n.Keys {
			values[j] = string(f.slots[column.Slot])
		}
		input := string(states[i].value)
		return &query.Error{
			Code: query.DataError, Element: input, Message: fmt.Sprintf("%s is not unique in %s", call.Element, input),
			Cause: fmt.Errorf("more than one row has (%s)", strings.Join(values, ", ")),
		}
	}
	return nil
}
