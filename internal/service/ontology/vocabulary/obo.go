package vocabulary

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"qis/query/scalar"
)

// oboReader reads OBO 1.0 to 1.4, and passes over the tags that qis has no use for.
type oboReader struct {
	*builder
	// stanza is "term" or "typedef", say, or empty in the header.
	stanza, id string
	// early are the tags of a stanza that came before its id.
	early [][2]string
	// continued is the start of a line that ended in a backslash.
	continued string
}

func (b *builder) readOBO(text io.Reader) error {
	r := &oboReader{builder: b}
	if err := eachLine(text, r.line); err != nil {
		return err
	}
	if err := r.line(""); err != nil {
		return fmt.Errorf("at the end: %w", err)
	}
	if len(r.early) > 0 {
		return errors.New("the last stanza has no id")
	}
	return nil
}

func (r *oboReader) line(line string) error {
	line, r.continued = strings.TrimSpace(r.continued+line), ""
	switch {
	case line == "" || line[0] == '!' || line[0] == '#':
		return nil
	case (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1:
		r.continued = line[:len(line)-1]
		return nil
	case line[0] == '[':
		name, _, closed := strings.Cut(line[1:], "]")
		if !closed {
			return fmt.Errorf("%s lacks its ]", scalar.Excerpt(line))
		}
		if len(r.early) > 0 {
			return errors.New("the stanza before this one has no id")
		}
		r.stanza, r.id = strings.ToLower(strings.TrimSpace(name)), ""
		return nil
	}
	tag, value, tagged := strings.Cut(line, ":")
	tag = strings.ToLower(strings.TrimSpace(tag))
	if !tagged || strings.ContainsFunc(tag, strayInTag) {
		return fmt.Errorf("%s is not `tag: value`", scalar.Excerpt(line))
	}
	return r.tag(tag, strings.TrimSpace(value))
}

// strayInTag finds what would otherwise make a known tag pass for an unknown one.
func strayInTag(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }

func (r *oboReader) tag(tag, value string) error {
	switch {
	case tag == "id":
		return r.begin(value)
	case r.stanza == "":
		if fields := strings.Fields(value); tag == "idspace" && len(fields) > 1 {
			r.Prefixes[fields[0]] = fields[1]
		} else if tag == "data-version" {
			r.Version = unquoted(value)
		}
	case r.id == "":
		r.early = append(r.early, [2]string{tag, value})
	case r.stanza == "term":
		return r.termTag(r.term(r.id), tag, value)
	case r.stanza == "typedef" && tag == "name":
		r.relationNames[r.id] = unquoted(value)
	}
	return nil
}

func (r *oboReader) begin(value string) (err error) {
	if r.id != "" || r.stanza == "" {
		return errors.New("this id starts no stanza: put [Term] on the line above it")
	}
	if r.id, err = oboID("id", value); err != nil {
		return err
	}
	if r.stanza == "term" {
		r.term(r.id)
	}
	for _, early := range r.early {
		err = errors.Join(err, r.tag(early[0], early[1]))
	}
	r.early = nil
	return err
}

func (r *oboReader) termTag(term *Term, tag, value string) error {
	add := func(ids *[]string) error {
		id, err := oboID(tag, value)
		*ids = append(*ids, id)
		return err
	}
	switch tag {
	case "name":
		if name := unquoted(value); term.Label == "" {
			term.Label = name
		} else {
			term.addSynonym(name, true)
		}
	case "def":
		text, _, err := quoted(tag, value)
		term.Definition = text
		return err
	case "synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym":
		text, rest, err := quoted(tag, value)
		term.addSynonym(text, tag == "exact_synonym" || strings.HasPrefix(strings.ToUpper(rest), "EXACT"))
		return err
	case "is_a":
		return add(&term.Parents)
	case "alt_id":
		return add(&term.AltIDs)
	case "replaced_by":
		return add(&term.ReplacedBy)
	case "consider", "use_term":
		return add(&term.Consider)
	case "is_obsolete":
		flag := unquoted(value)
		term.Obsolete = strings.EqualFold(flag, "true")
		if !term.Obsolete && !strings.EqualFold(flag, "false") {
			return fmt.Errorf("is_obsolete must be true or false, not %s", scalar.Excerpt(flag))
		}
	case "relationship":
		fields := strings.Fields(unquoted(value))
		if len(fields) < 2 {
			return errors.New("relationship needs a relation and an id")
		}
		r.relate(term.ID, Compact(fields[0]), Compact(fields[1]))
	}
	return nil
}

// oboID is the id at the start of a value, which only modifiers or a comment may follow.
func oboID(tag, value string) (string, error) {
	end := 0
	for ; end < len(value) && !strings.ContainsRune(" \t!{", rune(value[end])); end++ {
		if value[end] == '\\' && end+1 < len(value) {
			end++
		}
	}
	id, rest := strings.TrimSpace(unescape(value[:end])), strings.TrimSpace(value[end:])
	if id == "" || strings.ContainsFunc(id, unicode.IsSpace) || rest != "" && rest[0] != '!' && rest[0] != '{' {
		return "", fmt.Errorf("%s needs one id, not %s", tag, scalar.Excerpt(value))
	}
	return Compact(id), nil
}

// modifiers hold an =, which the braces of a chemical's name do not.
var modifiers = regexp.MustCompile(`\s\{\s*[^\s={}]+\s*=.*\}\s*$`)

// unquoted is a value less its comment and its trailing modifiers.
func unquoted(value string) string {
	for i, inQuotes := 0, false; i < len(value); i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			inQuotes = !inQuotes && strings.Contains(value[i+1:], `"`)
		case c == '!' && !inQuotes && (i == 0 || value[i-1] == ' ' || value[i-1] == '\t'):
			value = strings.TrimSpace(value[:i])
		}
	}
	if strings.HasSuffix(value, "}") {
		value = modifiers.ReplaceAllString(value, "")
	}
	return unescape(strings.TrimSpace(value))
}

func quoted(tag, value string) (text, rest string, err error) {
	if strings.HasPrefix(value, `"`) {
		for i := 1; i < len(value); i++ {
			switch value[i] {
			case '\\':
				i++
			case '"':
				rest = strings.TrimSpace(value[i+1:])
				if tag == "def" && rest != "" && !strings.ContainsAny(rest[:1], "[{!") {
					return "", "", errors.New(`def goes on after its closing quote: write a quote within it as \"`)
				}
				return unescape(value[1:i]), rest, nil
			}
		}
	}
	return "", "", fmt.Errorf(`%s needs its text in straight double quotes, as in %[1]s: "text" []`, tag)
}

var oboEscapes = map[byte]byte{'n': '\n', 't': '\t', 'W': ' '}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			i++
			c = text[i]
			if oboEscapes[c] != 0 {
				c = oboEscapes[c]
			}
		}
		plain = append(plain, c)
	}
	return string(plain)
}
