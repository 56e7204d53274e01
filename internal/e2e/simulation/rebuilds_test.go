//go:build linux

package simulation

import (
	"fmt"
	"strings"
)

// altered is a table's definition with the kind of change that a rebuild is run for.
func (e *episode) altered(t *table, name string) *table {
	next := t.like(name)
	if c := e.widenable(next); c != nil && chance(e.plan, 50) {
		c.sqlType = wider[c.sqlType]
	} else if chance(e.plan, 60) {
		next.columns = append(next.columns, e.extraColumn())
	}
	return next
}

// rebuildAsRails copies the rows out and back, in one transaction.
func (e *episode) rebuildAsRails() bool {
	t := e.someSubject().holder
	next := e.altered(t, t.name)
	columns := strings.Join(t.columnNames(), ", ")
	e.queue("CREATE TEMPORARY TABLE a%s AS SELECT * FROM %[1]s", t.name)
	e.dropTable(t)
	e.createTable(next)
	e.queue("INSERT INTO %s (%s) SELECT %[2]s FROM a%[1]s", t.name, columns)
	e.queue("DROP TABLE a%s", t.name)
	e.step()
	return true
}

func (e *episode) rebuildAsDjango() bool {
	t := e.someSubject().holder
	next := e.altered(t, "new__"+t.name)
	e.createTable(next)
	e.copyRows(next, t)
	e.dropTable(t)
	e.renameTable(next, t.name)
	e.step()
	return true
}

// rebuildAsAlembic has no transaction, so for a moment no table has the name.
func (e *episode) rebuildAsAlembic() bool {
	t := e.someSubject().holder
	next := e.altered(t, "_alembic_tmp_"+t.name)
	e.createTable(next)
	e.maybeStep()
	e.copyRows(next, t)
	e.maybeStep()
	e.dropTable(t)
	e.step()
	e.renameTable(next, t.name)
	e.step()
	return true
}

// keepCopying stands for a tool that follows the changes to a table.
func (e *episode) keepCopying(to, from *table) {
	e.triggers = []string{"DELETE FROM " + to.name, copying(to, from, nil)}
}

func (e *episode) rebuildAsGhost() bool {
	t := e.someSubject().holder
	if t.key == nil {
		return false
	}
	changelog := keyed("_"+t.name+"_ghc", define("hint", varchar))
	e.createTable(changelog)
	ghost := e.altered(t, "_"+t.name+"_gho")
	e.createTable(ghost)
	e.maybeStep()
	e.copyRows(ghost, t)
	e.keepCopying(ghost, t)
	e.step()
	e.triggers = nil
	e.cutOver(t, ghost, "_"+t.name+"_del")
	e.step()
	e.dropTable(changelog)
	e.dropTable(t)
	e.step()
	return true
}

func (e *episode) rebuildAsPercona() bool {
	t := e.someSubject().holder
	if t.key == nil {
		return false
	}
	next := e.altered(t, "_"+t.name+"_new")
	e.createTable(next)
	names := t.columnNames()
	replace := fmt.Sprintf("REPLACE INTO %s (%s) VALUES (NEW.%s)", next.name, strings.Join(names, ", "), strings.Join(names, ", NEW."))
	e.queue("CREATE TRIGGER pt_osc_del AFTER DELETE ON %s FOR EACH ROW DELETE IGNORE FROM %s WHERE id <=> OLD.id", t.name, next.name)
	e.queue("CREATE TRIGGER pt_osc_upd AFTER UPDATE ON %s FOR EACH ROW %s", t.name, replace)
	e.queue("CREATE TRIGGER pt_osc_ins AFTER INSERT ON %s FOR EACH ROW %s", t.name, replace)
	e.maybeStep()
	e.queue("%s LOCK IN SHARE MODE", strings.Replace(copying(next, t, nil), "INSERT", "INSERT LOW_PRIORITY IGNORE", 1))
	e.step()
	e.cutOver(t, next, "_"+t.name+"_old")
	e.dropTable(t)
	e.step()
	return true
}

// rebuildAsDBT leaves the table with no key.
func (e *episode) rebuildAsDBT() bool {
	t := e.someSubject().holder
	name := t.name
	next := e.createTableAs(name+"__dbt_tmp", t)
	e.maybeStep()
	e.renameTable(t, name+"__dbt_backup")
	e.maybeStep()
	e.renameTable(next, name)
	e.step()
	e.dropTable(t)
	e.step()
	return true
}

// rebuildNightly drops a table, makes it again, and loads it.
func (e *episode) rebuildNightly() bool {
	t := e.someSubject().holder
	staged := t.like("staging_" + t.name)
	e.createTable(staged)
	e.copyRows(staged, t)
	e.dropTable(t)
	e.maybeStep()
	next := t.like(t.name)
	e.createTable(next)
	e.maybeStep()
	e.copyRows(next, staged)
	e.dropTable(staged)
	e.step()
	return true
}

func (e *episode) swapInTwoSteps() bool {
	t := e.someSubject().holder
	name := t.name
	next := t.like(name + "_new")
	e.createTable(next)
	e.copyRows(next, t)
	e.maybeStep()
	e.renameTable(t, e.fresh(name+"_old"))
	e.step()
	e.renameTable(next, name)
	e.step()
	if chance(e.plan, 70) {
		e.dropTable(t)
		e.step()
	}
	return true
}

// reuseAlias puts a copy of a renamed table under the name that clients still use.
func (e *episode) reuseAlias() bool {
	s := e.someSubject()
	if s.accepted == s.name {
		return false
	}
	t := s.holder
	s.accepted = s.name
	next := t.like(e.fresh("copy"))
	e.createTable(next)
	e.copyRows(next, t)
	e.renameTable(next, s.name)
	e.step()
	return true
}
