package config

import (
	"strings"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/query"
)

func (r *reader) role(named entry) access.Role {
	role := access.Role{Name: named.key, Declared: true, Place: r.place(named.line)}
	grants := func(e entry) {
		for _, table := range r.shares(e) {
			role.Tables = append(role.Tables, r.grant(table))
		}
	}
	r.object("role "+show(named.key), named.value, fields{
		"description":    func(e entry) { role.Description = r.remark(e) },
		"inherits":       func(e entry) { role.Inherits = r.anyNames(e) },
		"tables":         grants,
		"views":          grants,
		"fields":         func(e entry) { role.Fields = r.anyNames(e) },
		"queries":        func(e entry) { role.Queries = r.anyNames(e) },
		"routines":       func(e entry) { role.Routines = r.anyNames(e) },
		"operations":     func(e entry) { role.Operations = r.names(e) },
		"features":       func(e entry) { role.Features = r.features(e) },
		"persisted_only": func(e entry) { role.PersistedOnly = new(r.boolean(e)) },
	})
	return role
}

func (r *reader) features(e entry) (features []access.Feature) {
	var names []string
	for _, feature := range access.AllFeatures {
		names = append(names, string(feature))
	}
	for _, item := range e.oneOrMore() {
		name := r.choice(entry{e.key, item.line, item}, names...)
		features = append(features, access.Feature(name))
	}
	return features
}

// anyNames is names for a list that may be empty.
func (r *reader) anyNames(e entry) []string {
	if len(e.oneOrMore()) == 0 {
		return nil
	}
	return r.names(e)
}

// shares reads a map of tables, or a list of those that are shared whole.
func (r *reader) shares(e entry) (tables []entry) {
	if e.shape == mapping {
		return e.entries
	}
	for _, item := range e.oneOrMore() {
		tables = append(tables, entry{key: r.nonEmpty(entry{e.key, item.line, item}), line: item.line})
	}
	return tables
}

func (r *reader) shareFields(share *catalog.Share) fields {
	return fields{
		"columns": func(e entry) { share.Columns = r.columns(e) },
		"rows":    func(e entry) { share.Rows = r.condition(e) },
	}
}

// columns is nil for "*". An empty list is refused, since it could be meant as all or as none.
func (r *reader) columns(e entry) []string {
	if columns := r.names(e); len(columns) != 1 || columns[0] != "*" {
		return columns
	}
	return nil
}

// condition is SQL, which is stored and shown, so the environment is never written into it.
func (r *reader) condition(e entry) string {
	if !e.scalar() || strings.TrimSpace(e.text) == "" {
		r.reject(e, `a SQL condition, such as "owner = :sub"`)
	} else if strings.Contains(e.text, "${") {
		r.fail(e.line, "a row rule cannot read the environment: write the value out, or use a claim such as :sub")
	}
	return strings.TrimSpace(e.text)
}

func (r *reader) export(e entry) (export []catalog.Share) {
	for _, table := range r.shares(e) {
		share := catalog.Share{Table: table.key}
		r.object("the export of "+show(table.key), table.value, r.shareFields(&share))
		export = append(export, share)
	}
	if export == nil {
		r.fail(e.line, "export names no table: list those that may leave the source, or take it out to export all")
	}
	return export
}

func (r *reader) grant(table entry) access.Grant {
	grant := access.Grant{Share: catalog.Share{Table: table.key}, Place: r.place(table.line)}
	known := r.shareFields(&grant.Share)
	known["write"] = func(e entry) { r.write(e, &grant) }
	r.object("table "+show(table.key), table.value, known)
	return grant
}

// write reads a list of operations, or a map from each to its columns.
func (r *reader) write(e entry, grant *access.Grant) {
	grant.Write = map[query.WriteKind][]string{}
	if e.shape != mapping {
		for _, item := range e.oneOrMore() {
			operation := r.choice(entry{e.key, item.line, item}, string(query.Insert), string(query.Update), string(query.Delete))
			grant.Write[query.WriteKind(operation)] = nil
		}
		return
	}
	operation := func(e entry) {
		switch word := strings.ToLower(e.text); {
		case e.shape == plain && word == "false":
		case e.shape == plain && word == "true", e.shape == mapping && len(e.entries) == 0:
			grant.Write[query.WriteKind(e.key)] = nil
		case e.empty() || e.key == string(query.Delete):
			r.reject(e, "true or false, or for insert and update a list of columns")
		default:
			grant.Write[query.WriteKind(e.key)] = r.columns(e)
		}
	}
	r.object(e.key, e.value, fields{
		string(query.Insert): operation, string(query.Update): operation, string(query.Delete): operation,
		"rows": func(e entry) { grant.WriteRows = r.condition(e) },
		"set":  func(e entry) { grant.Set = mapOf(r, e, r.preset) },
	})
}

// preset is the SQL of a value, which is stored and shown as a rule is.
func (r *reader) preset(e entry) string {
	if strings.Contains(e.text, "${") {
		r.fail(e.line, "set cannot read the environment: write the value out, or use a claim such as :sub")
	}
	return strings.TrimSpace(r.verbatim(e, `a SQL value, such as ":sub", "now()" or "'web'"`))
}
