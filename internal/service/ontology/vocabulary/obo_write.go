package vocabulary

import (
	"fmt"
	"strings"
)

// escaper keeps a text within its tag, whatever it holds.
var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "!", `\!`, "{", `\{`, "}", `\}`, "\r\n", `\n`, "\r", `\n`, "\n", `\n`, "\t", `\t`)

// OBO writes terms as an OBO 1.4 file of a name.
func OBO(name string, terms []*Term) string {
	var text strings.Builder
	tag := func(tag string, values ...string) {
		for _, value := range values {
			fmt.Fprintf(&text, "%s: %s\n", tag, escaper.Replace(value))
		}
	}
	tag("format-version", "1.4")
	tag("ontology", name)
	for _, term := range terms {
		text.WriteString("\n[Term]\n")
		tag("id", term.ID)
		tag("name", term.Label)
		tag("alt_id", term.AltIDs...)
		if term.Definition != "" {
			fmt.Fprintf(&text, "def: \"%s\" []\n", escaper.Replace(term.Definition))
		}
		for _, synonym := range term.Synonyms {
			scope := "RELATED"
			if synonym.Exact {
				scope = "EXACT"
			}
			fmt.Fprintf(&text, "synonym: \"%s\" %s []\n", escaper.Replace(synonym.Text), scope)
		}
		tag("is_a", term.Parents...)
		if term.Obsolete {
			tag("is_obsolete", "true")
		}
		tag("replaced_by", term.ReplacedBy...)
		tag("consider", term.Consider...)
	}
	return text.String()
}
