//go:build linux

package simulation

import (
	"maps"
	"slices"
)

// The migrations here would show a role what is hidden, if rights went by names alone.

func (e *episode) sortedTables() []*table {
	var tables []*table
	for _, name := range slices.Sorted(maps.Keys(e.tables)) {
		tables = append(tables, e.tables[name])
	}
	return tables
}

func (e *episode) exposeSecret() bool {
	title := e.someField("doc.title")
	if title == nil {
		return false
	}
	secret := title.subject.field("secret")
	t := title.subject.holder
	e.harm(title)
	secret.disturbed = true
	e.dropColumn(t, title.column())
	e.maybeStep()
	e.renameColumn(t, secret.column(), title.presentName())
	e.step()
	return true
}

// replaceRuleColumn adds a column again, with a default that the rule lets through.
func (e *episode) replaceRuleColumn() bool {
	f := e.someField("doc.shared doc.author")
	if f == nil {
		return false
	}
	t := f.subject.holder
	old := f.column()
	// On MariaDB and SQLite, to replace the last column by its like changes nothing but data.
	if e.engine != postgres && t.endsWith(old) {
		return false
	}
	e.harm(f)
	e.dropColumn(t, old)
	e.maybeStep()
	next := define(old.name, old.sqlType)
	next.fact = "default"
	next.options = map[string]string{"shared": "DEFAULT 1", "author": "DEFAULT 'ann'"}[f.name]
	e.addColumn(t, next)
	e.step()
	return true
}

func (e *episode) copyDocuments() bool {
	t := e.subjects["doc"].holder
	name := e.fresh(pick(e.plan, []string{"doc_backup", "tmp"}))
	if chance(e.plan, 50) {
		e.createTableAs(name, t)
	} else {
		copied := t.like(name)
		e.createTable(copied)
		e.maybeStep()
		e.copyRows(copied, t)
	}
	e.step()
	return true
}

func (e *episode) exposeTable() bool {
	news := e.subjects["news"]
	if news.disturbed {
		return false
	}
	news.disturbed = true
	if chance(e.plan, 50) {
		e.dropTable(news.holder)
	} else {
		e.renameTable(news.holder, e.fresh("news_old"))
	}
	e.maybeStep()
	hidden := e.subjects[pick(e.plan, unpublished)]
	news.lastID = max(news.lastID, hidden.lastID)
	e.renameTable(hidden.holder, news.accepted)
	e.step()
	return true
}
