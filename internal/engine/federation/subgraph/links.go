package subgraph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// links is what a schema's @link directives say of the names in it.
type links struct {
	version2 bool
	// imported has each imported directive's name in its specification, by its name in the schema.
	imported map[string]string
	// importedTypes and namespaces name what belongs to some specification. Apollo's namespaces are true.
	importedTypes map[string]bool
	namespaces    map[string]bool
	// own marks the directives that the schema defines for itself.
	own map[string]bool
}

const apolloSpecs = "https://specs.apollo.dev/"

func readLinks(parsed *ast.SchemaDocument) *links {
	l := &links{imported: map[string]string{}, importedTypes: map[string]bool{}, own: map[string]bool{},
		namespaces: map[string]bool{"link": true, "federation": true, "join": true, "core": true}}
	for _, schema := range slices.Concat(parsed.Schema, parsed.SchemaExtension) {
		for _, directive := range schema.Directives {
			if address := cmp.Or(text(directive, "url"), text(directive, "feature")); address != "" {
				l.link(address, directive)
			}
		}
	}
	for _, directive := range parsed.Directives {
		l.own[directive.Name] = l.version2
	}
	return l
}

func (l *links) link(address string, directive *ast.Directive) {
	rest, isApollos := strings.CutPrefix(address, apolloSpecs)
	spec, _, _ := strings.Cut(rest, "/")
	if isApollos {
		namespace := cmp.Or(text(directive, "as"), spec)
		l.namespaces[namespace] = true
		l.imported[namespace] = spec // a specification may have a directive of its own name
		l.version2 = l.version2 || spec == "federation"
	}
	imports := directive.Arguments.ForName("import")
	if imports == nil {
		return
	}
	for _, item := range items(imports.Value) {
		name, local := item.Raw, item.Raw
		if given := item.Children.ForName("name"); given != nil {
			name = given.Raw
			local = cmp.Or(item.Children.ForName("as"), given).Raw
		}
		switch {
		case !isApollos:
		case strings.HasPrefix(name, "@"):
			l.imported[strings.TrimPrefix(local, "@")] = name[1:]
		default:
			l.importedTypes[local] = true
		}
	}
}

// meaning is the name that a directive has in Apollo's specifications, or empty for one of the schema's own.
// A name that was not imported counts too, since to overlook a restriction would be a leak.
func (l *links) meaning(local string) string {
	if name := l.imported[local]; name != "" {
		return name
	}
	if namespace, name, found := strings.Cut(local, "__"); found && l.namespaces[namespace] {
		return name
	}
	if l.own[local] {
		return ""
	}
	return local
}

// findAll lists the directives that have a meaning.
func (l *links) findAll(directives ast.DirectiveList, meaning string) ast.DirectiveList {
	return slices.DeleteFunc(slices.Clone(directives), func(d *ast.Directive) bool { return l.meaning(d.Name) != meaning })
}

// find is the first of findAll, or nil.
func (l *links) find(directives ast.DirectiveList, meaning string) *ast.Directive {
	if i := slices.IndexFunc(directives, func(d *ast.Directive) bool { return l.meaning(d.Name) == meaning }); i >= 0 {
		return directives[i]
	}
	return nil
}

// isMachinery reports whether a type is one of federation's own.
func (l *links) isMachinery(name string) bool {
	namespace, _, found := strings.Cut(name, "__")
	return found && (namespace == "" || l.namespaces[namespace]) || l.importedTypes[name] ||
		slices.Contains([]string{"_Service", "_Entity", "_Any", "_FieldSet"}, name)
}
