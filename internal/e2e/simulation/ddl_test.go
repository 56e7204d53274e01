//go:build linux

package simulation

import (
	"fmt"
	"slices"
	"strings"
)

// Each function here changes the model, and queues the statements that make the same change at the next commit.

func (e *episode) fresh(prefix string) string {
	e.serial++
	return fmt.Sprintf("%s_%d", prefix, e.serial)
}

func quoted(labels []string) string { return "'" + strings.Join(labels, "', '") + "'" }

func (e *episode) typeOf(c *column) string {
	switch {
	case c.sqlType == enum && e.engine == postgres:
		return c.enumType
	case c.sqlType == enum && e.engine == mariadb:
		return "enum(" + quoted(c.labels) + ")"
	case c.sqlType == enum:
		return "text"
	case c.sqlType == timestamp && e.engine != postgres:
		return "datetime"
	}
	return string(c.sqlType)
}

func (e *episode) definition(c *column) string {
	return strings.TrimSpace(c.name + " " + e.typeOf(c) + " " + c.options)
}

func (e *episode) createEnum(c *column) {
	if e.engine == postgres {
		e.queue("CREATE TYPE %s AS ENUM (%s)", c.enumType, quoted(c.labels))
	}
}

func (e *episode) newForeignKey(t *table) string {
	t.foreignKey = e.fresh("fk")
	return fmt.Sprintf("CONSTRAINT %s FOREIGN KEY (owner_id) REFERENCES %s (id)", t.foreignKey, t.parent.holder.name)
}

func (e *episode) newPrimaryKey(t *table) string {
	t.keyName = e.fresh("pk")
	return fmt.Sprintf("CONSTRAINT %s PRIMARY KEY (%s)", t.keyName, strings.Join(t.key, ", "))
}

// register makes a table the holder of its name.
func (e *episode) register(t *table) {
	e.tables[t.name] = t
	for _, s := range e.subjects {
		if s.accepted == t.name {
			s.holder = t
		}
	}
}

func (e *episode) createTable(t *table) {
	var parts []string
	for _, c := range t.columns {
		parts = append(parts, e.definition(c))
	}
	if t.key != nil {
		parts = append(parts, e.newPrimaryKey(t))
	}
	if t.parent != nil {
		parts = append(parts, e.newForeignKey(t))
	}
	e.queue("CREATE TABLE %s (%s)", t.name, strings.Join(parts, ", "))
	e.register(t)
}

// createTableAs copies columns and rows, but no constraint.
func (e *episode) createTableAs(name string, from *table) *table {
	t := from.like(name)
	t.key = nil
	t.parent = nil
	for _, c := range t.columns {
		if e.engine != mariadb { // which alone copies NOT NULL and defaults
			c.options = ""
		}
	}
	e.queue("CREATE TABLE %s AS SELECT * FROM %s", name, from.name)
	e.register(t)
	return t
}

func (e *episode) dropTable(t *table) {
	e.queue("DROP TABLE %s", t.name)
	delete(e.tables, t.name)
	t.dropped = true
}

func (e *episode) moveInModel(t *table, name string) {
	delete(e.tables, t.name)
	t.name = name
	e.register(t)
}

func (e *episode) renameTable(t *table, name string) {
	e.queue("ALTER TABLE %s RENAME TO %s", t.name, name)
	e.moveInModel(t, name)
}

// cutOver is MariaDB's atomic swap.
func (e *episode) cutOver(old, next *table, retiredName string) {
	name := old.name
	e.queue("RENAME TABLE %s TO %s, %s TO %s", name, retiredName, next.name, name)
	e.moveInModel(old, retiredName)
	e.moveInModel(next, name)
}

// copying is the statement that fills one table from another. A column is copied by name unless it has an expression.
func copying(to, from *table, expressions map[string]string) string {
	var names, values []string
	for _, c := range to.columns {
		if from.named(c.name) == nil {
			continue
		}
		names = append(names, c.name)
		expression, ok := expressions[c.name]
		if !ok {
			expression = c.name
		}
		values = append(values, expression)
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", to.name, strings.Join(names, ", "), strings.Join(values, ", "), from.name)
}

func (e *episode) copyRows(to, from *table) { e.queue("%s", copying(to, from, nil)) }

// remake is how SQLite changes a column or a constraint.
func (e *episode) remake(t *table, expressions map[string]string) {
	next := t.like("new__" + t.name)
	e.createTable(next)
	e.queue("%s", copying(next, t, expressions))
	e.dropTable(t)
	e.renameTable(next, t.name)
}

func (e *episode) addColumn(t *table, c *column) {
	e.queue("ALTER TABLE %s ADD COLUMN %s", t.name, e.definition(c))
	t.columns = append(t.columns, c)
}

func (e *episode) dropColumn(t *table, c *column) {
	e.queue("ALTER TABLE %s DROP COLUMN %s", t.name, c.name)
	t.columns = slices.DeleteFunc(t.columns, func(other *column) bool { return other == c })
}

func (e *episode) renameColumn(t *table, c *column, name string) {
	e.queue("ALTER TABLE %s RENAME COLUMN %s TO %s", t.name, c.name, name)
	c.name = name
}

// retype gives a column another type. MariaDB can only keep the values, so there the expression is the column's name.
func (e *episode) retype(t *table, c *column, to sqlType, expression string) {
	c.sqlType = to
	switch e.engine {
	case postgres:
		e.queue("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %s", t.name, c.name, e.typeOf(c), expression)
	case mariadb:
		e.queue("ALTER TABLE %s MODIFY %s", t.name, e.definition(c))
	case sqlite:
		e.remake(t, map[string]string{c.name: expression})
	}
}

func (e *episode) dropForeignKey(t *table) {
	if t.parent == nil {
		return
	}
	t.parent = nil
	if e.engine == sqlite {
		e.remake(t, nil)
		return
	}
	e.queue("ALTER TABLE %s DROP CONSTRAINT %s", t.name, t.foreignKey)
}
