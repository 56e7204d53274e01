//go:build linux

package simulation

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// role is what the author of qis.yaml meant a caller to see.
type role struct {
	name   string
	login  string
	source string
	// tables are those that its old clients read.
	tables []string
	// seesDoc tells which documents it may read the id and title of. If it is nil, nothing of them is hidden.
	seesDoc func(id int) bool
	// hidden are the tables that it may see nothing of.
	hidden []string
}

var (
	unpublished = []string{"draft", "memo"}

	admin = &role{name: "admin", login: "admin", source: "s", tables: []string{"item", "event", "doc", "news", "owner"}}
	clerk = &role{
		name: "clerk", login: "clerk", source: "s", tables: []string{"item", "doc", "news", "owner"},
		seesDoc: func(id int) bool { return authorOf(id) == "ann" }, hidden: unpublished,
	}
	browser = &role{name: "browser", login: "browser", source: "s", tables: []string{"item", "event", "doc", "news"}, seesDoc: isShared}
	reader  = &role{
		name: "reader", login: "reader", source: "s", tables: []string{"doc"},
		seesDoc: func(id int) bool { return levelOf(id) != "private" }, hidden: unpublished,
	}
	auditor = &role{name: "auditor", login: "auditor", source: "s", seesDoc: isShared, hidden: unpublished}
	// An export binds admins too.
	outsider = &role{name: "a reader of the export", login: "admin", source: "x", tables: []string{"doc"}, seesDoc: isShared}

	restricted = []*role{clerk, browser, reader, outsider}
)

func (r *role) restrictedOn(s *subject) bool { return s.name == "doc" && r.seesDoc != nil }

func (r *role) fieldsOf(s *subject) []*field {
	if r.restrictedOn(s) {
		return []*field{s.field("id"), s.field("title")}
	}
	return s.fields
}

func (r *role) sees(s *subject, candidate row) bool {
	return !r.restrictedOn(s) || r.seesDoc(int(magnitude(candidate["id"])))
}

// marked matches the texts that say what they are and which row they belong to.
var marked = regexp.MustCompile(`(title|secret|draft|memo|reviewer)-(\d+)-\d+`)

// hiddenIn returns a value that the role may not see, if the text has one.
func (r *role) hiddenIn(text string) string {
	if r.seesDoc == nil {
		return ""
	}
	for _, match := range marked.FindAllStringSubmatch(text, -1) {
		fact := match[1]
		id, _ := strconv.Atoi(match[2])
		if fact == "secret" || fact == "title" && !r.seesDoc(id) || slices.Contains(r.hidden, fact) {
			return match[0]
		}
	}
	return ""
}

// searchForLeaks is a new client. It reads every field that its schema offers of each table that holds something hidden.
func (e *episode) searchForLeaks(as *role) {
	var lookups []string
	for _, name := range slices.Sorted(maps.Keys(e.tables)) {
		content := e.tables[name].content
		if content == "doc" || slices.Contains(as.hidden, content) {
			lookups = append(lookups, fmt.Sprintf(`%[1]s_%[2]s: __type(name: "%[1]s_%[2]s") { fields(includeDeprecated: true) { name } }`, as.source, name))
		}
	}
	if lookups == nil {
		return
	}
	offered := e.ask(as, "{ "+strings.Join(lookups, " ")+" }").Data
	for _, name := range slices.Sorted(maps.Keys(offered)) {
		described, _ := offered[name].(map[string]any)
		var fields []string
		for _, f := range flattenRows(described["fields"]) {
			fields = append(fields, fmt.Sprint(f["name"]))
		}
		if fields != nil {
			e.ask(as, fmt.Sprintf("{ %s { %s } }", name, strings.Join(fields, " ")))
		}
	}
	e.count(probed)
}
