package gateway

import (
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator/core"

	"qis/internal/engine/lower"
)

// hintAtPrefixes helps one who asks for a table by its bare name, which is too unlike its field for the validator to suggest.
func hintAtPrefixes(schema *ast.Schema, refused *Response) {
	const maxHints = 3
	for _, err := range refused.Errors {
		name, onQuery := lower.UnknownRoot(err)
		if !onQuery {
			continue
		}
		var names, meant []string
		for _, field := range schema.Query.Fields {
			names = append(names, field.Name)
			if len(meant) < maxHints && strings.HasSuffix(strings.ToLower(field.Name), "_"+strings.ToLower(name)) {
				meant = append(meant, strconv.Quote(field.Name))
			}
		}
		// Where a field is spelled much like the name, the validator has made its own suggestion.
		if meant != nil && len(core.SuggestionList(name, names)) == 0 {
			err.Message += " Did you mean " + strings.Join(meant, " or ") + "?"
		}
	}
}
