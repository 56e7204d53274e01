//go:build linux

package simulation

import (
	"fmt"
	"slices"
	"strings"
)

// read is a request of an old client, with the means to work out its answer.
type read struct {
	as *role
	// root is the one root field, with its arguments and selection.
	root     string
	subjects []*subject
	// listed is the subject whose rows a related read lists.
	listed *subject
	shown  []*field
	// deciding fields say which rows come back.
	deciding []*field
	// summed says that the shown fields are totals.
	summed  bool
	ordered bool
	// related says that it follows the foreign key from item to owner.
	related bool
	// answer takes the rows that the role sees of each subject.
	answer func(tables ...[]row) []row
}

func (r *read) document() string { return "{ rows: " + r.root + " }" }

func selection(fields []*field) string {
	var names []string
	for _, f := range fields {
		names = append(names, f.name)
	}
	return strings.Join(names, " ")
}

func (s *subject) some(names string) []*field {
	var fields []*field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, s.field(name))
	}
	return fields
}

func rootOf(as *role, s *subject) string { return as.source + "_" + s.name }

func listing(as *role, s *subject, shown []*field) *read {
	return &read{
		as: as, subjects: []*subject{s}, shown: shown,
		root:   fmt.Sprintf("%s { %s }", rootOf(as, s), selection(shown)),
		answer: func(tables ...[]row) []row { return tables[0] },
	}
}

func matching(rows []row, name, operator string, operand value) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		switch cell := r[name]; {
		case cell == nil:
			return true
		case operator == "_eq":
			return cell != operand
		case operator == "_neq":
			return cell == operand
		default:
			return compareValues(cell, operand) < 0
		}
	})
}

// filtering takes the operators _eq, _neq and _gte.
func filtering(as *role, shown []*field, by *field, operator string, operand value) *read {
	r := listing(as, by.subject, shown)
	r.root = fmt.Sprintf("%s(where: {%s: {%s: %s}}) { %s }", rootOf(as, by.subject), by.name, operator, graphqlLiteral(operand), selection(shown))
	r.deciding = []*field{by}
	r.answer = func(tables ...[]row) []row { return matching(tables[0], by.name, operator, operand) }
	return r
}

func byKey(as *role, s *subject, shown []*field, id value) *read {
	r := filtering(as, shown, s.anchor(), "_eq", id)
	r.root = fmt.Sprintf("%s_by_pk(id: %s) { %s }", rootOf(as, s), graphqlLiteral(id), selection(shown))
	return r
}

func greatest(as *role, shown []*field, by *field) *read {
	const limit = 7
	r := listing(as, by.subject, shown)
	r.root = fmt.Sprintf("%s(order_by: [{%s: desc_nulls_last}, {id: asc}], limit: %d) { %s }", rootOf(as, by.subject), by.name, limit, selection(shown))
	r.deciding = []*field{by, by.subject.anchor()}
	r.ordered = true
	r.answer = func(tables ...[]row) []row {
		// The rows come in the order of their ids.
		rows := slices.DeleteFunc(slices.Clone(tables[0]), func(r row) bool { return r[by.name] == nil })
		slices.SortStableFunc(rows, func(a, b row) int { return compareValues(b[by.name], a[by.name]) })
		for _, candidate := range tables[0] {
			if candidate[by.name] == nil {
				rows = append(rows, candidate)
			}
		}
		return rows[:min(limit, len(rows))]
	}
	return r
}

func total(rows []row, of *field) row {
	var sum value
	for _, r := range rows {
		switch cell := r[of.name].(type) {
		case nil:
		case float64:
			sum = rounded(magnitude(sum) + cell)
		default:
			return row{"count": float64(len(rows)), of.name: lost{}}
		}
	}
	return row{"count": float64(len(rows)), of.name: sum}
}

func summing(as *role, of *field) *read {
	r := listing(as, of.subject, []*field{of})
	r.root = fmt.Sprintf("%s_aggregate { aggregate { count sum { %s } } }", rootOf(as, of.subject), of.name)
	r.summed = true
	r.answer = func(tables ...[]row) []row { return []row{total(tables[0], of)} }
	return r
}

func groupBy(rows []row, name string) map[value][]row {
	groups := map[value][]row{}
	for _, r := range rows {
		groups[r[name]] = append(groups[r[name]], r)
	}
	return groups
}

func grouping(as *role, by, of *field) *read {
	r := summing(as, of)
	r.root = fmt.Sprintf("%s_groups(by: [%[2]s]) { key { %[2]s } aggregate { count sum { %s } } }", rootOf(as, by.subject), by.name, of.name)
	r.shown = []*field{by, of}
	r.deciding = []*field{by}
	r.answer = func(tables ...[]row) []row {
		var rows []row
		for key, members := range groupBy(tables[0], by.name) {
			group := total(members, of)
			group[by.name] = key
			rows = append(rows, group)
		}
		return rows
	}
	return r
}

func (e *episode) relating(as *role, root string) *read {
	item := e.subjects["item"]
	owner := e.subjects["owner"]
	return &read{
		as: as, root: root, subjects: []*subject{item, owner}, related: true,
		deciding: []*field{item.field("owner_id"), owner.anchor()},
	}
}

func (e *episode) itemsWithOwners(as *role) *read {
	r := e.relating(as, "s_item { id owner { handle } }")
	r.listed = r.subjects[0]
	r.shown = []*field{r.subjects[0].anchor(), r.subjects[1].field("handle")}
	r.answer = func(tables ...[]row) []row {
		byID := groupBy(tables[1], "id")
		var rows []row
		for _, item := range tables[0] {
			joined := row{"id": item["id"]}
			switch parents := byID[item["owner_id"]]; len(parents) {
			case 0:
			case 1:
				joined["handle"] = parents[0]["handle"]
			default:
				joined["handle"] = lost{}
			}
			rows = append(rows, joined)
		}
		return rows
	}
	return r
}

func (e *episode) ownersWithTotals(as *role) *read {
	r := e.relating(as, "s_owner { id items_aggregate { aggregate { count sum { price } } } }")
	r.listed = r.subjects[1]
	price := r.subjects[0].field("price")
	r.shown = []*field{r.subjects[1].anchor(), price}
	r.summed = true
	r.answer = func(tables ...[]row) []row {
		byOwner := groupBy(tables[0], "owner_id")
		var rows []row
		for _, owner := range tables[1] {
			figures := total(byOwner[owner["id"]], price)
			figures["id"] = owner["id"]
			rows = append(rows, figures)
		}
		return rows
	}
	return r
}

// storedQueries are those of qis.yaml, each as the generated field that means the same.
func (e *episode) storedQueries() []*read {
	item := e.subjects["item"]
	event := e.subjects["event"]
	doc := e.subjects["doc"]
	stored := func(call string, r *read) *read {
		fields := selection(r.shown)
		if r.summed {
			fields += " count"
		}
		r.root = call + " { " + fields + " }"
		return r
	}
	return []*read{
		stored("dearItems(least: 150)", filtering(admin, item.some("id name price"), item.field("price"), "_gte", 150.0)),
		stored("paidItems", filtering(admin, item.some("id sold_at weight"), item.field("stage"), "_eq", "paid")),
		stored("firstKind", filtering(admin, item.some("id lat lon status"), item.field("kind"), "_eq", 1.0)),
		stored("takings", grouping(admin, event.field("place"), event.field("amount"))),
		stored("sharedTitles", listing(auditor, doc, doc.some("id title"))),
	}
}

// randomReads read all of each table that migrations change, and some parts of them in other ways.
func (e *episode) randomReads() []*read {
	var reads []*read
	for _, name := range []string{"item", "event"} {
		reads = append(reads, listing(admin, e.subjects[name], e.subjects[name].fields))
	}
	for _, as := range restricted {
		doc := e.subjects["doc"]
		reads = append(reads, listing(as, doc, as.fieldsOf(doc)))
	}
	news := e.subjects["news"]
	reads = append(reads, listing(clerk, news, news.fields), pick(e.clients, e.storedQueries()))
	reads = append(reads, pick(e.clients, []*read{e.itemsWithOwners(clerk), e.ownersWithTotals(admin)}))
	for range 4 {
		as := pick(e.clients, []*role{admin, admin, clerk, browser})
		reads = append(reads, e.randomRead(as, pick(e.clients, as.fieldsOf(e.subjects[pick(e.clients, as.tables)]))))
	}
	for _, f := range e.harmed {
		reads = append(reads, e.randomRead(admin, f), e.randomRead(admin, f))
	}
	return reads
}

// randomRead filters, sorts, groups or sums by a field.
func (e *episode) randomRead(as *role, f *field) *read {
	s := f.subject
	shown := []*field{s.anchor()}
	for _, other := range as.fieldsOf(s)[1:] {
		if chance(e.clients, 30) {
			shown = append(shown, other)
		}
	}
	choices := []*read{listing(as, s, append([]*field{f}, shown...))}
	operand := e.operand(f)
	if f.fits(operand) {
		choices = append(choices, filtering(as, shown, f, "_eq", operand), filtering(as, shown, f, "_neq", operand))
	}
	ranked := f.fits(operand) && (f.sqlType.numeric() || f.sqlType == timestamp)
	if ranked {
		choices = append(choices, filtering(as, shown, f, "_gte", operand))
	}
	if ranked && s.name == "item" && f != s.anchor() {
		choices = append(choices, greatest(as, shown, f))
	}
	if f.sqlType.numeric() {
		choices = append(choices, summing(as, f))
	}
	if slices.Contains([]string{"status", "kind", "stage"}, f.name) {
		choices = append(choices, grouping(as, f, s.field("price")))
	}
	if s.anchor().name == "id" {
		choices = append(choices, byKey(as, s, shown, float64(1+e.clients.IntN(owners))))
	}
	return pick(e.clients, choices)
}

// operand is a value to compare a field with: one that some row has, if there is any.
func (e *episode) operand(f *field) value {
	if rows := e.truth(f.subject); len(rows) > 0 {
		if v := pick(e.clients, rows)[f.name]; f.fits(v) {
			return v
		}
	}
	return e.cell(e.clients, f.subject.holder, f.name, 1)
}
