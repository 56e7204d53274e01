package repair

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// expr repairs the uses of labels in an expression, and describes its value if that is a label or null.
// baseline is that of the call around it, or 0.
func (r relabeler) expr(e query.Expr, baseline int) (query.Expr, *labelled) {
	switch e := e.(type) {
	case query.Ref:
		value := r.values[e.Slot]
		if value == nil {
			r.checkComputed(e, cmp.Or(baseline, r.labels.baselines[e.Slot]))
		}
		return e, value
	case *query.Const:
		if e.Value == nil && !e.IsSet {
			return e, &labelled{}
		}
	case *query.Exists:
		repaired := &query.Exists{Query: r.tree(e.Query)}
		if value, ok := repaired.Value(); ok {
			return repaired, r.values[value.Slot]
		}
		return repaired, nil
	case *query.Call:
		return r.call(e)
	}
	return e, nil
}

func (r relabeler) call(written *query.Call) (query.Expr, *labelled) {
	call := new(*written)
	call.Args = make([]query.Expr, len(written.Args))
	values := make([]*labelled, len(written.Args))
	for i, arg := range written.Args {
		call.Args[i], values[i] = r.expr(arg, call.Baseline)
		if call.Baseline != 0 {
			values[i] = values[i].at(call.Baseline)
		}
	}
	switch call.Op {
	case query.OpIsNull, query.OpCardinality:
	case query.OpOpaque:
		return call, values[0]
	case query.OpCast:
		if call.IsAsText() {
			return call, values[0]
		}
		r.asText(call, values)
	case query.OpEq, query.OpNe, query.OpNotDistinct, query.OpIn, query.OpContains, query.OpOverlaps, query.OpAmong:
		half := len(call.Args) / 2
		for i := range half {
			r.equate(call.Args, values, i, half+i)
		}
	case query.OpLt, query.OpLe, query.OpGt, query.OpGe:
		if slices.ContainsFunc(call.Args, isAsText) {
			r.asText(call, values)
			break
		}
		r.checkOrder(values[0])
		r.checkOrder(values[1])
		r.equate(call.Args, values, 0, 1)
	case query.OpNullIf:
		if r.equate(call.Args, values, 0, 1) {
			return call, values[0]
		}
	case query.OpCoalesce, query.OpCase, query.OpGreatest, query.OpLeast:
		return call, r.choose(call, values)
	default:
		r.asText(call, values)
	}
	return call, nil
}

func isAsText(e query.Expr) bool {
	call, ok := e.(*query.Call)
	return ok && call.IsAsText()
}

// asText repairs a call that works on the spelling of labels.
func (r relabeler) asText(call *query.Call, values []*labelled) {
	for i := range call.Args {
		call.Args[i] = r.asWritten(call.Args[i], values[i])
	}
}

// equate repairs two operands that are compared. It reports whether labels among them keep today's spelling.
func (r relabeler) equate(args []query.Expr, values []*labelled, i, j int) bool {
	if !values[i].isEnum() {
		i, j = j, i
	}
	switch {
	case !values[i].isEnum(), values[j].isNull(), values[j].isEnum() && values[i].alike(values[j]):
		return true
	case len(query.Reads(args[j])) == 0 && len(query.Subqueries(args[j])) == 0:
		args[j] = r.operand(args[j], values[i])
		return true
	}
	for _, k := range []int{i, j} {
		// Nothing tells whether the values of the other column were changed along with the label.
		if r.inCondition && values[k].isEnum() && len(values[k].renamed()) > 0 {
			r.refuseUse(values[k].columns[0], "renamed", "is compared with another column")
		}
		args[k] = r.asWritten(args[k], values[k])
	}
	return false
}

// choose repairs a call such as coalesce or CASE, whose result is a label if every result is.
func (r relabeler) choose(call *query.Call, values []*labelled) *labelled {
	var results []*labelled
	var literals []int
	for i, arg := range call.Args {
		switch _, literal := arg.(*query.Const); {
		case !passesOn(call, i):
		case literal && values[i] == nil && !query.IsGiven(arg):
			literals = append(literals, i)
		default:
			results = append(results, values[i])
		}
	}
	mixed := mix(results)
	if mixed != nil && len(literals) == 0 {
		return mixed
	}
	if mixed.isEnum() && r.areLabels(call.Args, literals, mixed) {
		for _, i := range literals {
			call.Args[i] = r.operand(call.Args[i], mixed)
		}
		return mixed
	}
	r.asText(call, values)
	return nil
}

func (r relabeler) areLabels(args []query.Expr, literals []int, column *labelled) bool {
	labels := column.spellings(r.refusal(column))
	return !slices.ContainsFunc(literals, func(i int) bool {
		_, known := labels.Today[string(args[i].(*query.Const).Value)]
		return !known
	})
}

// refusal is the code of the error for a label that an enum lacks, which depends on who wrote the label.
func (r relabeler) refusal(column *labelled) query.Code {
	switch {
	case r.inRule:
		return query.Forbidden
	case versionOf(column.baseline) == catalog.Present:
		return query.BadUserInput
	}
	return query.QueryObsolete
}

// operand gives today's spelling to a value or a set that reads no row, and that stands for labels of a column.
func (r relabeler) operand(e query.Expr, column *labelled) query.Expr {
	if column.baseline == query.Verbatim {
		return e
	}
	if query.IsGiven(e) && !r.inRule && column.baseline > 0 {
		column = column.at(0) // the argument of a stored query comes from a client, who is shown today's labels
	}
	if literal, ok := e.(*query.Const); ok {
		return r.literal(literal, column)
	}
	call, _ := e.(*query.Call)
	switch {
	case call != nil && call.Op == query.OpMapped:
		// The mapping of a label that has gone matches no row, and is no fault of the request.
		return spelled(e, column.at(query.Unchecked).spellings(""))
	case call != nil && (call.Op == query.OpSet || call.Op == query.OpList) && !slices.ContainsFunc(call.Args, query.IsSet):
		return call.MapArgs(func(item query.Expr) query.Expr { return r.operand(item, column) })
	}
	return spelled(e, column.spellings(r.refusal(column)))
}

// literal is operand for a constant, which is checked now, so that it counts in the grade.
func (r relabeler) literal(written *query.Const, column *labelled) query.Expr {
	labels := column.spellings(r.refusal(column))
	spell := func(value scalar.Value) scalar.Value {
		today, refusal := labels.Spell(value, written.Of.List)
		if refusal != nil {
			r.refuseLabel(column, refusal)
			return value
		}
		if string(today) != string(value) {
			r.noteRename(column, string(value), string(today))
		}
		return today
	}
	literal := &query.Const{Of: written.Of, IsSet: written.IsSet}
	literal.Value = spell(written.Value)
	for _, member := range written.Set {
		literal.Set = append(literal.Set, spell(member))
	}
	return literal
}

func (r relabeler) refuseLabel(column *labelled, refusal *query.Error) {
	for _, use := range column.columns {
		use.Role = Filter
		use.Doubted = true
		r.report.Uses = addUses(r.report.Uses, use)
	}
	if refusal.Code == query.QueryObsolete {
		refusal.Element = column.columns[0].Element() // disclosure takes it out for a role that may not know it
	}
	if r.broken == nil {
		r.broken = refusal
	}
}

// asWritten gives a value, if it is a label, the spelling that it had at its baseline.
func (r relabeler) asWritten(e query.Expr, value *labelled) query.Expr {
	if !value.isEnum() {
		return e
	}
	r.checkDropped(value.columns, value.baseline)
	renamed := value.renamed()
	if len(renamed) == 0 {
		return e
	}
	if r.inRule || e.Type().List {
		r.refuseUse(value.columns[0], "renamed", "is used as text")
		return e
	}
	var branches []query.Expr
	for _, now := range slices.Sorted(maps.Keys(renamed)) {
		isRenamed := query.Test(query.OpEq, e, query.Literal(e.Type(), now))
		branches = append(branches, isRenamed, query.Literal(e.Type(), renamed[now]))
	}
	return query.Apply(query.OpCase, e.Type(), append(branches, e)...)
}

// checkDropped refuses a condition on the text of labels if one has gone, since its rows may now have another.
func (r relabeler) checkDropped(columns []Use, baseline int) {
	if !r.inCondition && !r.inRule {
		return
	}
	for _, use := range columns {
		if use.Column == nil {
			continue
		}
		if label, dropped := use.Column.DroppedSince(versionOf(baseline)); dropped {
			r.refuseUse(use, fmt.Sprintf("dropped (%q)", label), "is used as text")
		}
	}
}

// checkOrder refuses a rule on a range of labels once they have another order, since the range may now hold others.
func (r relabeler) checkOrder(value *labelled) {
	if !r.inRule || !value.isEnum() {
		return
	}
	for _, use := range value.columns {
		if use.Column.ReorderedSince(versionOf(value.baseline)) {
			r.refuseUse(use, "moved", "is compared by its order")
		}
	}
}

// checkComputed is for a slot that holds no label, but may have been computed from one.
func (r relabeler) checkComputed(ref query.Ref, baseline int) {
	columns := r.provenance[ref.Slot]
	if r.inRule || ref.Of.Kind == catalog.String {
		r.checkDropped(columns, baseline)
	}
	for _, use := range columns {
		if r.inRule && use.Column != nil && len(use.Column.RenamedSince(versionOf(baseline))) > 0 {
			r.refuseUse(use, "renamed", "is used as text")
		}
	}
}

func (r relabeler) refuseUse(column Use, happened, how string) {
	cause := fmt.Errorf("column %s has had a label %s, and %s: edit the SQL to confirm it", column.Element(), happened, how)
	if r.inRule && r.broken == nil {
		r.broken = &query.Error{Code: query.Forbidden, Message: "the rows are denied", Cause: cause}
	}
	r.fail(column.Element(), cause, false)
}
