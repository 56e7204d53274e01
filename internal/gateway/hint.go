package gateway

import (
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// hintAtPrefixes helps one who asks for a table by its bare name, which is too unlike its field for the validator to suggest.
func hintAtPrefixes(schema *ast.Schema, refused *Response) {
	const mostHints = 3
	for _, err := range refused.Errors {
		name := unknownRoot(err)
		if name == "" || !strings.HasSuffix(err.Message, `on type "Query".`) {
			continue
		}
		var meant []string
		for _, field := range schema.Query.Fields {
			if len(meant) < mostHints && strings.HasSuffix(strings.ToLower(field.Name), "_"+strings.ToLower(name)) {
				meant = append(meant, strconv.Quote(field.Name))
			}
		}
		if meant != nil {
			err.Message += " Did you mean " + strings.Join(meant, " or ") + "?"
		}
	}
}
