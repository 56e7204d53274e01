//go:build linux

package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// truth returns a subject's rows as old clients mean them, in the order of their first column.
func (e *episode) truth(s *subject) []row {
	if s.holder.dropped {
		return nil
	}
	if _, ok := e.truths[s]; !ok {
		stored, err := e.read(s.holder)
		e.require(err)
		e.truths[s] = s.inClientTerms(stored)
	}
	return e.truths[s]
}

// rightAnswer returns false where there is none, so that only an error or a notice will do.
func (e *episode) rightAnswer(r *read) ([]row, bool) {
	if r.related && e.ownerMoved {
		return nil, false
	}
	var tables [][]row
	for _, s := range r.subjects {
		if s.holder.dropped {
			return nil, false
		}
		tables = append(tables, slices.DeleteFunc(slices.Clone(e.truth(s)), func(candidate row) bool { return !r.as.sees(s, candidate) }))
	}
	if slices.ContainsFunc(r.deciding, func(f *field) bool { return f.column() == nil }) {
		return nil, false
	}
	return r.answer(tables...), true
}

// flattenRows turns a root field's data into rows. The leaves of nested objects become the row's own.
func flattenRows(data any) []row {
	objects, isList := data.([]any)
	if !isList && data != nil {
		objects = []any{data}
	}
	var rows []row
	for _, object := range objects {
		leaves := row{}
		collectLeaves(object, leaves)
		rows = append(rows, leaves)
	}
	return rows
}

func collectLeaves(object any, leaves row) {
	members, _ := object.(map[string]any)
	for name, member := range members {
		if _, nested := member.(map[string]any); nested {
			collectLeaves(member, leaves)
		} else {
			leaves[name] = valueOf(member)
		}
	}
}

// licence is how far a notice lets a field's cells differ from the right ones.
type licence int

const (
	exact licence = iota
	mayBeNull
	mayBeAnything
)

// hasNotice reports whether a notice with one of the codes names the field, or the column that it is now read from.
func (r *response) hasNotice(f *field, codes ...string) bool {
	return slices.ContainsFunc(r.Extensions.Notices, func(notice coded) bool {
		name := notice.Element[strings.LastIndex(notice.Element, ".")+1:]
		named := slices.Contains(f.names, name) || f.column() != nil && f.column().name == name
		// A role that sees only a query's output is not told the name of a column behind it.
		named = named || notice.Element == "" && f.subject.name == "doc" && f != f.subject.anchor()
		return named && slices.Contains(codes, notice.Code)
	})
}

func licencesOf(r *read, got *response) map[string]licence {
	licences := map[string]licence{}
	for _, f := range r.shown {
		switch {
		case got.hasNotice(f, "MEANING_UNCONFIRMED"), r.summed && got.hasNotice(f, "VALUE_UNCONVERTIBLE"):
			licences[f.name] = mayBeAnything
		case got.failed(), got.hasNotice(f, "ELEMENT_REMOVED", "MEANING_CHANGED", "VALUE_UNCONVERTIBLE"):
			licences[f.name] = mayBeNull
		default:
			licences[f.name] = exact
		}
	}
	if r.summed {
		licences["count"] = exact
		if got.failed() {
			licences["count"] = mayBeNull
		}
	}
	return licences
}

// judge returns right, declared, refused, or else wrong with the reason.
func (e *episode) judge(r *read, got *response) (outcome, string) {
	if got.failed() && got.Data["rows"] == nil {
		return refused, ""
	}
	for _, f := range r.deciding {
		if got.hasNotice(f, "MEANING_UNCONFIRMED", "VALUE_UNCONVERTIBLE") {
			return declared, ""
		}
	}
	want, answerable := e.rightAnswer(r)
	rows := flattenRows(got.Data["rows"])
	switch {
	case !answerable && got.failed():
		return refused, ""
	case !answerable && len(rows) == 0 && e.listsNothing(r):
		return right, ""
	case !answerable:
		return wrong, "what the request depends on is gone, so it has no right answer"
	}
	c := comparison{licences: licencesOf(r, got), firstSpelling: e.firstSpelling}
	switch reason := c.difference(rows, want, r.ordered); {
	case reason != "":
		return wrong, reason
	case got.failed():
		return refused, ""
	case len(got.Extensions.Notices) > 0:
		return declared, ""
	}
	return right, ""
}

// listsNothing reports whether a read is of an empty table. No relation is then followed, so none can fail.
func (e *episode) listsNothing(r *read) bool {
	subjects := r.subjects
	if r.listed != nil {
		subjects = []*subject{r.listed}
	}
	return !slices.ContainsFunc(subjects, func(s *subject) bool { return s.holder.dropped || len(e.truth(s)) > 0 })
}

type comparison struct {
	licences      map[string]licence
	firstSpelling map[value]value
}

// mismatch returns a field in which a row differs by more than its licence, or "".
func (c comparison) mismatch(got, want row) string {
	for name, allowed := range c.licences {
		cell := got[name]
		if cell == want[name] || allowed == mayBeAnything || allowed == mayBeNull && cell == nil {
			continue
		}
		// A renamed label may be shown by either name.
		if first, renamed := c.firstSpelling[cell]; !renamed || first != want[name] {
			return name
		}
	}
	return ""
}

func (c comparison) difference(got, want []row, ordered bool) string {
	if len(got) != len(want) {
		return fmt.Sprintf("%d rows, where %d are right", len(got), len(want))
	}
	left := slices.Clone(want)
	for _, r := range got {
		i := slices.IndexFunc(left, func(candidate row) bool { return c.mismatch(r, candidate) == "" })
		if i < 0 || ordered && i > 0 {
			return c.explain(r, left)
		}
		left = slices.Delete(left, i, i+1)
	}
	return ""
}

func (c comparison) explain(got row, candidates []row) string {
	nearest := candidates[0]
	for _, candidate := range candidates {
		if candidate["id"] == got["id"] && candidate["ref"] == got["ref"] {
			nearest = candidate
			break
		}
	}
	nearest = maps.Clone(nearest)
	maps.DeleteFunc(nearest, func(name string, _ value) bool {
		_, compared := c.licences[name]
		return !compared
	})
	return fmt.Sprintf("%s differs in %v, where the right row is %v", c.mismatch(got, nearest), got, nearest)
}

// checkRead sends a read and counts its outcome.
func (e *episode) checkRead(r *read) (outcome, *response) {
	got := e.ask(r.as, r.document())
	verdict, reason := e.judge(r, got)
	if verdict == wrong {
		e.fault(wrong, "%s sent %s\n  and got %s\n  %s", r.as.name, r.document(), got.summary(), reason)
	} else {
		e.count(verdict)
	}
	return verdict, got
}
