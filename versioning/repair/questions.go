package repair

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// Question is the open question of the table or column, if it has one.
func (u Use) Question() catalog.Question {
	if u.Column != nil {
		return u.Column.Def.Question
	}
	return u.Table.Def.Question
}

// Subject is what Question is about, as the source names it. It has no topic.
func (u Use) Subject() catalog.Subject {
	subject := catalog.Subject{Table: u.Table.Def.Name}
	if u.Column != nil {
		subject.Column = u.Column.Def.Name
	}
	return subject
}

// Ambiguity is the notice for an answer that depends on the Question.
func (u Use) Ambiguity() query.Notice {
	kind := "table "
	if u.Column != nil {
		kind = "column "
	}
	return query.Notice{Code: query.DataAmbiguous, Element: u.sourceElement(), Message: kind + u.sourceElement() + " " + u.Question().Message}
}

// ask records that the answer depends on an element, and on its order too if ordered is set.
func (r *repairer) ask(use Use, ordered bool) {
	// A view only repeats the questions of what it reads, for its description.
	if use.merged != nil || use.Lost() || use.Source.HoldsViews() || r.ruling > 0 {
		return
	}
	question := use.Question()
	if question.Message == "" || question.OfOrder && !ordered {
		return
	}
	if !slices.ContainsFunc(r.report.Questioned, func(asked Use) bool { return asked.ID() == use.ID() }) {
		r.report.Questioned = append(r.report.Questioned, use)
	}
}

// askOfOrder is ask for the columns behind expressions that are ranked as text.
func (r *repairer) askOfOrder(exprs ...query.Expr) {
	for _, e := range exprs {
		if !e.Type().Is(catalog.String) {
			continue
		}
		for _, use := range r.provenance.of(e) {
			r.ask(use, true)
		}
	}
}
