package config

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/sources"
)

// native is a stored query in the SQL of one source.
type native struct {
	sources.Native
	source string
	// columns has the types that are declared for its result.
	columns map[string]catalog.Type
	line    int
}

// call is the stored SQL that stands for it: the source serves it as a table with inputs.
// The digest makes an edit of the text a new revision, which is bound to the new columns.
func (n native) call() string {
	var arguments []string
	for _, name := range n.Parameters() {
		arguments = append(arguments, sqltext.Spell(name)+" => :"+name)
	}
	table := sqltext.Spell(n.source, catalog.NativeSchema, n.Name)
	digest := crc32.ChecksumIEEE(fmt.Append(nil, n.SQL, n.columns))
	return fmt.Sprintf("SELECT * FROM %s(%s) /* %08x */", table, strings.Join(arguments, ", "), digest)
}

// nativeQuery gives a stored query the SQL that calls its native text.
func (r *reader) nativeQuery(query *declare.Query, n native) {
	if query.SQL != "" || n.source == "" || n.SQL == "" {
		r.fail(n.line, "query %s needs either sql, or both source and native", show(query.Name))
		return
	}
	n.Types = map[string]catalog.Type{}
	for name, param := range query.Params {
		if param.Type != (catalog.Type{}) {
			n.Types[name] = param.Type
		}
	}
	query.SQL = n.call()
	r.natives = append(r.natives, n)
}

// placeNatives hands each native query to its source.
func (r *reader) placeNatives(declared []Source) {
	for _, n := range r.natives {
		i := slices.IndexFunc(declared, func(source Source) bool { return source.Name == n.source })
		if i < 0 {
			r.fail(n.line, "query %s is of the source %s, which this file does not declare", show(n.Name), show(n.source))
			continue
		}
		source := &declared[i]
		source.Programs.Natives = append(source.Programs.Natives, n.Native)
		if source.Options.Types == nil && n.columns != nil {
			source.Options.Types = map[string]catalog.Type{}
		}
		for column, t := range n.columns {
			source.Options.Types[query.ElementName(n.Table(), column)] = t
		}
	}
}

func (r *reader) routineKind(e entry) catalog.RoutineKind {
	return catalog.RoutineKind(r.choice(e, string(catalog.QueryRoutine), string(catalog.MutationRoutine), string(catalog.FieldRoutine)))
}

// customSetting has a dot, as none of PostgreSQL's own does. So claims can never become a role or a search path.
var customSetting = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$`)

func (r *reader) settingName(e entry) string {
	return scalarAs(r, e, "a name with a dot, such as request.jwt.claims", func(text string) (string, bool) { return text, customSetting.MatchString(text) })
}
