package sources

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
)

// Programs are the code in a source that its operator has chosen to serve.
type Programs struct {
	// Routines has the kind of each, by its name, which may have a schema.
	Routines map[string]catalog.RoutineKind
	Natives  []Native
}

// Native is a query in a source's own SQL, in which :name is a parameter.
type Native struct {
	Name, SQL string
	// Types has those that are declared for its parameters.
	Types map[string]catalog.Type
}

// Programmable is a Connector that can serve Programs, each as a table with inputs.
type Programmable interface {
	// Serve must be called before the first capture. It refuses a kind of program that the source cannot have.
	Serve(Programs) error
}

// Table is the name of the table that stands for the query.
func (n Native) Table() catalog.TableName {
	return catalog.TableName{Schema: catalog.NativeSchema, Name: n.Name}
}

// nativeToken finds a parameter, and the strings, names, comments and casts in which a colon starts none.
var nativeToken = regexp.MustCompile(`(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|` + "`[^`]*`" + `|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/|::+|:[A-Za-z_]\w*`)

// FillParameters writes a native query as a subquery, with each parameter replaced.
func FillParameters(text string, fill func(name string) string) string {
	filled := nativeToken.ReplaceAllStringFunc(strings.TrimRight(text, "; \t\r\n"), func(token string) string {
		if token[0] != ':' || token[1] == ':' {
			return token
		}
		return fill(token[1:])
	})
	return "(" + filled + "\n)" // the text may end in a comment
}

// BareCode is a native query without its strings, quoted names and comments.
func BareCode(text string) string {
	return nativeToken.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == ':' {
			return token
		}
		return " "
	})
}

// Parameters lists the names of the query's parameters, once each.
func (n Native) Parameters() (names []string) {
	FillParameters(n.SQL, func(name string) string {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		return ""
	})
	return names
}

// Def describes the query's table. A parameter that has no declared type is a String.
func (n Native) Def() catalog.TableDef {
	def := catalog.TableDef{Name: n.Table(), Routine: catalog.Routine{Kind: catalog.NativeQuery, Reading: n.SQL}}
	for _, name := range n.Parameters() {
		input := catalog.Input{Name: name, Type: catalog.String.Type()}
		if declared, found := n.Types[name]; found {
			input.Type = declared
		}
		def.Inputs = append(def.Inputs, input)
	}
	return def
}

// ReportProgram says why a routine or a native query cannot be served. One that was served before then counts as dropped,
// where a table that cannot be read would stay as it was.
func ReportProgram(schema, previous *catalog.Schema, name catalog.TableName, cause error) {
	what := "the routine " + name.String()
	if name.Schema == catalog.NativeSchema {
		what = "the native query " + name.Name
	}
	if schema.Table(name) != nil || previous != nil && previous.Table(name) != nil {
		name = catalog.TableName{}
	}
	schema.Report(name, "%s cannot be served: %v", what, cause)
}

// RoutineName reads the name of a routine as qis.yaml has it.
func RoutineName(dotted, firstSchema string) catalog.TableName {
	parts := catalog.SplitName(dotted)
	name := catalog.TableName{Name: parts[len(parts)-1]}
	if len(parts) > 1 && parts[0] != firstSchema {
		name.Schema = parts[0]
	}
	return name
}

// Done is the one column of a routine that returns nothing.
const Done = "done"

// ClaimsOf gives the claims of the caller of some work, as a JSON object.
type ClaimsOf func(context.Context) []byte
