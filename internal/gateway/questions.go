package gateway

import (
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/query"
	"qis/versioning/repair"
)

// ambiguity is an open question that a plan's answer depends on.
type ambiguity struct {
	use repair.Use
	// witness is the source that has the cell behind it. It is nil unless the role may see every row.
	witness *upstream.Source
}

func ambiguities(view *generation.View, questioned []repair.Use) []ambiguity {
	return query.Map(questioned, func(use repair.Use) ambiguity {
		if !view.Curates() || use.Source.Export != nil {
			return ambiguity{use: use}
		}
		return ambiguity{use, view.Sources.Find(use.Source.Name)}
	})
}

func (a ambiguity) notice() query.Notice {
	notice := a.use.Ambiguity()
	if a.witness == nil {
		return notice
	}
	if open, found := a.witness.Health().Question(a.use.Subject()); found {
		notice.Message += " (" + open.Evidence + ")"
	}
	return notice
}
