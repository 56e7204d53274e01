//go:build linux

package simulation

import (
	"fmt"
	"slices"
	"strings"
)

// editable are the facts that an application changes after it has made a row.
var editable = strings.Fields("name price weight lat lon status kind stage sold_at note amount place title headline tier")

// insertion is the statement that adds rows to a subject's table.
func (e *episode) insertion(s *subject, count int) string {
	t := s.holder
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return strings.Contains(c.options, "DEFAULT") })
	var names, rows []string
	for _, c := range columns {
		names = append(names, c.name)
	}
	for range count {
		s.lastID++
		e.clock += 60
		var cells []string
		for _, c := range columns {
			cells = append(cells, sqlLiteral(c.encode(e.cell(e.rows, t, c.fact, s.lastID))))
		}
		rows = append(rows, "("+strings.Join(cells, ", ")+")")
	}
	return fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", t.name, strings.Join(names, ", "), strings.Join(rows, ", "))
}

// someRow returns the id of a row that a subject has or had, and a condition that finds it.
func (e *episode) someRow(s *subject) (id int, condition string) {
	id = 1 + e.rows.IntN(s.lastID)
	anchor := s.anchor()
	return id, anchor.name + " = " + sqlLiteral(e.cell(e.rows, s.holder, anchor.fact, id))
}

// touching is the assignment that keeps updated_at, if the table has one, with a comma before it.
func (e *episode) touching(t *table) string {
	c := t.holding("updated_at")
	if c == nil {
		return ""
	}
	e.clock += 60
	return fmt.Sprintf(", %s = %s", c.name, sqlLiteral(e.clock))
}

// churn changes rows as the owner's application does, which always knows the present schema.
func (e *episode) churn() {
	for _, name := range []string{"item", "event", "doc", "news", "owner"} {
		s := e.subjects[name]
		if !s.holder.dropped && (name == "item" || chance(e.rows, 50)) {
			e.churnTable(s)
		}
	}
	e.runTriggers()
}

func (e *episode) churnTable(s *subject) {
	t := s.holder
	if counter := t.holding("hits"); counter != nil {
		e.queueRows("UPDATE %s SET %[2]s = %[2]s + 1 + id %% %d", t.name, counter.name, 1+e.rows.IntN(7))
	}
	for range 3 {
		c := pick(e.rows, t.columns)
		if slices.Contains(editable, c.fact) {
			id, condition := e.someRow(s)
			next := sqlLiteral(c.encode(e.cell(e.rows, t, c.fact, id)))
			e.queueRows("UPDATE %s SET %s = %s%s WHERE %s", t.name, c.name, next, e.touching(t), condition)
		}
	}
	if chance(e.rows, 50) {
		e.queueRows("%s", e.insertion(s, 1))
	}
	if s.name != "owner" && chance(e.rows, 40) {
		_, condition := e.someRow(s)
		e.queueRows("DELETE FROM %s WHERE %s", t.name, condition)
	}
}

// runTriggers commits, with what a migration tool does to keep its copy up to date.
func (e *episode) runTriggers() {
	for _, statement := range e.triggers {
		e.queueRows("%s", statement)
	}
	e.commit()
}
