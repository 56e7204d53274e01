package execute

import (
	"qis/query"
	"qis/query/scalar"
)

// atTimeZone loads the zone once, for all rows.
func atTimeZone(call *query.Call) function {
	from := call.Args[0].Type().Kind
	zone, err := scalar.Zone(string(call.Args[1].(*query.Const).Value))
	return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
		if err != nil {
			return nil, err
		}
		return scalar.AtTimeZone(from, args[0], zone)
	}
}
