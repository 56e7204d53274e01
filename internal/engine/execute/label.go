package execute

import (
	"qis/query"
	"qis/query/scalar"
)

// label is OpLabel. A refusal stands only once the sources have been checked, since the label may have just been added.
func label(call *query.Call) function {
	return func(f *frame, args []scalar.Value) (scalar.Value, error) {
		spelled, refusal := call.Labels.Spell(args[0], call.Of.List)
		if refusal == nil {
			return spelled, nil
		}
		for _, source := range call.Labels.Sources {
			f.drifted(source)
		}
		return nil, refusal
	}
}
