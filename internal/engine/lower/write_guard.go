package lower

import (
	"qis/query"
)

// chosen lowers the `where` of a write. It refuses one that would choose all rows, or more than were meant, through something left out.
func (r *rows) chosen(where input) query.Expr {
	r.choosing = !r.variables.placeholders
	condition := r.condition(where)
	r.choosing = false
	if _, constant := foregone(condition); constant {
		r.failOfValue(refuse(where.at, "`where` says nothing about the rows: give a condition, or to mean every row, test a key with _is_null: false"))
	}
	r.requireGiven(where)
	return condition
}

func (l *lowerer) requireGiven(where input) {
	for _, item := range where.items {
		if !item.given {
			l.failOfValue(refuse(item.at, "`where` has a variable that was not given, and so would choose other rows than it names"))
		}
		l.requireGiven(item)
	}
}

// requireContent refuses an empty part of a write's `where`, which is what JSON leaves of one whose value is undefined.
func (l *lowerer) requireContent(name string, part input) {
	if l.choosing && len(part.items) == 0 {
		l.fail(refuse(part.at, "`where` says nothing under %s: give a condition, or to mean any row, test a key with _is_null: false", name))
	}
}

// foregone gives the value of a condition that has one whatever the row, as its empty parts can make it.
func foregone(condition query.Expr) (value, constant bool) {
	switch condition := condition.(type) {
	case *query.Const:
		return condition.Value.IsTrue(), true
	case *query.Call:
		if condition.Op == query.OpNot {
			value, constant = foregone(condition.Args[0])
			return !value, constant
		}
		if condition.Op != query.OpAnd && condition.Op != query.OpOr {
			break
		}
		decisive, all := condition.Op == query.OpOr, true
		for _, part := range condition.Args {
			value, constant = foregone(part)
			if constant && value == decisive {
				return decisive, true
			}
			all = all && constant
		}
		return !decisive, all
	}
	return false, false
}
