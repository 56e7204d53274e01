package published

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/versioning/repair"
)

// history is the elements that one type of the API has had, in all services.
type history struct {
	kind   ast.DefinitionKind
	tables elements
	// members has the elements of each member by the API's name, and order those names.
	members map[string]elements
	order   []string
	// arguments has the names of each field's arguments.
	arguments map[string][]string
}

// elements stand for one type or member, each in its own service.
type elements []repair.Use

func historiesOf(services []*catalog.Source) (names []string, histories map[string]*history) {
	histories = map[string]*history{}
	for _, source := range services {
		for _, table := range source.Tables {
			h := histories[table.Published]
			kind := ast.DefinitionKind(table.Def.Kind)
			if h == nil {
				names = append(names, table.Published)
			}
			// A name that has come to mean another kind of type starts afresh.
			if h == nil || h.kind != kind && table.Bound() {
				h = &history{kind: kind, members: map[string]elements{}, arguments: map[string][]string{}}
				histories[table.Published] = h
			}
			if h.kind == kind {
				h.add(source, table)
			}
		}
	}
	return names, histories
}

func (h *history) add(source *catalog.Source, table *catalog.Table) {
	h.tables = append(h.tables, repair.Use{Source: source, Table: table, Role: repair.Read})
	for _, column := range table.Columns {
		name := source.Service.MemberName(table.Name.Name, column.Name)
		switch field, argument, isArgument := strings.Cut(name, "("); {
		case h.members[name] != nil:
		case isArgument:
			h.arguments[field] = append(h.arguments[field], strings.TrimSuffix(argument, ":)"))
		default:
			h.order = append(h.order, name)
		}
		use := repair.Use{Source: source, Table: table, Column: column, As: column.Current().Type, Role: repair.Output}
		h.members[name] = append(h.members[name], use)
	}
}

func elementOf(use repair.Use) *catalog.Element {
	if use.Column == nil {
		return &use.Table.Element
	}
	return &use.Column.Element
}

// current keeps the elements that their services still have or, if there are none, all.
func (e elements) current() elements {
	if live := slices.DeleteFunc(slices.Clone(e), func(use repair.Use) bool { return use.Lost() || elementOf(use).Status != catalog.Live }); len(live) > 0 {
		return live
	}
	return e
}

// retired reports whether curators have taken it out of the API: in any service that has it, or in all that once had.
func (e elements) retired() bool {
	isRetired := func(use repair.Use) bool { return elementOf(use).Retired != 0 }
	current := e.current()
	if !current[0].Lost() && elementOf(current[0]).Status == catalog.Live {
		return slices.ContainsFunc(current, isRetired)
	}
	return !slices.ContainsFunc(e, func(use repair.Use) bool { return !isRetired(use) })
}

// versions lists each name under which the member is served, oldest first, with its latest type.
func (e elements) versions() (versions []catalog.Field) {
	for _, use := range slices.Concat(e, e.current()) {
		for _, field := range use.Column.Fields {
			if i := slices.IndexFunc(versions, func(f catalog.Field) bool { return f.Name == field.Name }); i >= 0 {
				versions[i] = field
			} else {
				versions = append(versions, field)
			}
		}
	}
	return slices.DeleteFunc(versions, func(f catalog.Field) bool { return f.Retired })
}

// renamedTo is the API's name for what a curator has said that the member became, or empty.
func (e elements) renamedTo() string {
	for _, use := range e {
		if use.Column.Def.Name != use.Column.Name {
			return use.Source.Service.MemberName(use.Table.Name.Name, use.Column.Def.Name)
		}
	}
	return ""
}

// departure words when, and from where, the last of the elements went.
func (e elements) departure() string {
	var left catalog.Stamp
	source := e[0].Source.Name
	for _, use := range e {
		stamp := elementOf(use).Left
		if use.Table.Status == catalog.Removed && elementOf(use).Bound() {
			stamp = use.Table.Left
		}
		if stamp.Version > left.Version {
			left, source = stamp, use.Source.Name
		}
	}
	return "source " + source + " " + on(left)
}

func on(stamp catalog.Stamp) string {
	return fmt.Sprintf("on %s (version %d)", stamp.At.UTC().Format(time.DateOnly), stamp.Version)
}

// curated adds the curators' notes to a description, and gives their reason to deprecate, if they have one.
func (e elements) curated(description string) (_, deprecation string) {
	for _, use := range e {
		for _, note := range elementOf(use).Annotations {
			description = strings.TrimSpace(description + "\n\n" + note.Markdown())
		}
		if reason := elementOf(use).Deprecation; reason != "" {
			deprecation = reason
		}
	}
	return description, deprecation
}

// parseType reads a type as catalog.Field has it.
func parseType(text string) *ast.Type {
	bare, nonNull := strings.CutSuffix(text, "!")
	if inner, isList := strings.CutPrefix(bare, "["); isList {
		return &ast.Type{Elem: parseType(strings.TrimSuffix(inner, "]")), NonNull: nonNull}
	}
	return &ast.Type{NamedType: bare, NonNull: nonNull}
}

func nullable(t *ast.Type) *ast.Type { return &ast.Type{NamedType: t.NamedType, Elem: t.Elem} }

// deprecated gives some directives a reason to deprecate in place of their own, unless that is empty.
func deprecated(directives ast.DirectiveList, reason string) ast.DirectiveList {
	if reason == "" {
		return directives
	}
	others := slices.DeleteFunc(slices.Clone(directives), func(d *ast.Directive) bool { return d.Name == "deprecated" })
	value := &ast.Value{Kind: ast.StringValue, Raw: reason}
	return append(others, &ast.Directive{Name: "deprecated", Arguments: ast.ArgumentList{{Name: "reason", Value: value}}})
}
