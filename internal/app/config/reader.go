package config

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"qis/catalog"
)

// reader turns values into settings. It goes on after a mistake, so that one run reports them all.
type reader struct {
	file     string
	anchors  map[string]value
	mistakes []error
	// added marks the reading of a source from the API, which has no lines.
	added bool
	// natives wait for all sources to be read.
	natives []native
}

func (r *reader) place(line int) string {
	if r.added {
		return ""
	}
	return fmt.Sprintf("%s:%d", r.file, line)
}

func (r *reader) fail(line int, format string, args ...any) {
	mistake := fmt.Errorf(format, args...)
	if !r.added {
		mistake = fmt.Errorf("%s: %w", r.place(line), mistake)
	}
	r.mistakes = append(r.mistakes, mistake)
}

var harmless = regexp.MustCompile(`^[\pL\pN_.,\[\] -]{0,40}$`)

// show quotes what was typed, unless it could be a URL in the wrong place, and so hold a password.
func show(typed string) string {
	if harmless.MatchString(typed) {
		return strconv.Quote(typed)
	}
	return "(not shown)"
}

// reject reports a wrong value as it was typed, never as the environment filled it in.
func (r *reader) reject(e entry, wanted string) {
	switch {
	case e.empty():
		r.fail(e.line, "%s has no value: it must be %s", e.key, wanted)
	case e.scalar() && harmless.MatchString(e.text):
		r.fail(e.line, "%s must be %s, not %s", e.key, wanted, show(e.text))
	default:
		r.fail(e.line, "%s must be %s", e.key, wanted)
	}
}

func (r *reader) entries(what string, v value) []entry {
	if v.shape != mapping && !v.empty() {
		r.fail(v.line, "%s must be a map of `key: value`, with a space after each colon", what)
	}
	return v.entries
}

// fields says what to do with each key of a map.
type fields map[string]func(entry)

func (r *reader) object(what string, v value, known fields, required ...string) {
	before := len(r.mistakes)
	for _, e := range r.entries(what, v) {
		if read, ok := known[e.key]; ok {
			read(e)
		} else {
			r.failUnknown(what, e, known)
		}
	}
	if len(r.mistakes) > before {
		return // What seems to be missing is most likely what was mistyped.
	}
	for _, key := range required {
		if v.find(key) < 0 {
			r.fail(v.line, "%s needs the key %s", what, key)
		}
	}
}

func (r *reader) failUnknown(what string, e entry, known fields) {
	if key, _, glued := strings.Cut(e.key, ":"); glued && known[key] != nil {
		r.fail(e.line, "put a space after the colon of %s:", key)
		return
	}
	keys := slices.Sorted(maps.Keys(known))
	hint := didYouMean(e.key, keys)
	if hint == "" {
		hint = "; the keys are " + strings.Join(keys, ", ")
	}
	r.fail(e.line, "unknown key %s in %s%s", show(e.key), what, hint)
}

func didYouMean(typed string, choices []string) string {
	hint, least := "", max(2, len(typed)/3)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(choice)); distance < least {
			hint, least = fmt.Sprintf("; did you mean %q?", choice), distance
		}
	}
	return hint
}

var (
	reference    = regexp.MustCompile(`\$?\$\{[^}]*\}?`)
	variableName = regexp.MustCompile(`^\$\{([A-Za-z_][A-Za-z0-9_]*)\}$`)
)

// expand fills in each ${VAR}. It comes after parsing, so that a variable's content is never read as YAML.
func (r *reader) expand(v value) (text string, ok bool) {
	before := len(r.mistakes)
	text = reference.ReplaceAllStringFunc(v.text, func(typed string) string {
		if strings.HasPrefix(typed, "$$") {
			return typed[1:]
		}
		name := variableName.FindStringSubmatch(typed)
		if name == nil {
			r.fail(v.line, "write an environment variable as ${NAME}, with no default, and a literal ${ as $${")
			return ""
		}
		content, set := os.LookupEnv(name[1])
		if !set {
			r.fail(v.line, "the environment variable %s is not set", name[1])
		}
		return content
	})
	return text, len(r.mistakes) == before
}

// scalarAs reads a scalar with parse, and says what was wanted if that fails.
func scalarAs[T any](r *reader, e entry, wanted string, parse func(string) (T, bool)) (result T) {
	if !e.scalar() {
		r.reject(e, wanted)
	} else if text, ok := r.expand(e.value); ok {
		if result, ok = parse(text); !ok {
			r.reject(e, wanted)
		}
	}
	return result
}

func (r *reader) text(e entry) string {
	return scalarAs(r, e, `text ("" for none)`, func(text string) (string, bool) { return text, true })
}

func (r *reader) nonEmpty(e entry) string {
	return scalarAs(r, e, "text that is not empty", func(text string) (string, bool) { return text, text != "" })
}

func (r *reader) names(e entry) []string {
	var names []string
	for _, item := range e.oneOrMore() {
		names = append(names, r.nonEmpty(entry{e.key, item.line, item}))
	}
	if len(names) == 0 {
		r.reject(e, "a name or a list of names")
	}
	return names
}

func (r *reader) boolean(e entry) bool {
	return scalarAs(r, e, "true or false", func(text string) (bool, bool) {
		yes := strings.EqualFold(text, "true")
		return yes, yes || strings.EqualFold(text, "false")
	})
}

func (r *reader) duration(e entry) time.Duration {
	return scalarAs(r, e, "a duration above zero with its unit, such as 30s or 2m", func(text string) (time.Duration, bool) {
		duration, err := time.ParseDuration(text)
		return duration, err == nil && duration > 0
	})
}

func (r *reader) choice(e entry, choices ...string) string {
	return scalarAs(r, e, strings.Join(choices, " or "), func(text string) (string, bool) {
		return strings.ToLower(text), slices.Contains(choices, strings.ToLower(text))
	})
}

func (r *reader) scalarType(e entry) catalog.Type {
	// Unquoted, [Int] is a YAML list.
	if e.shape == list && len(e.items) == 1 && e.items[0].scalar() {
		e.value = value{shape: plain, line: e.line, text: "[" + e.items[0].text + "]"}
	}
	var names []string
	for _, kind := range catalog.Kinds() {
		names = append(names, kind.String())
	}
	parsed, err := catalog.ParseType(r.nonEmpty(e))
	if err != nil && e.scalar() {
		r.fail(e.line, "unknown type %s: the types are %s%s", show(e.text), strings.Join(names, ", "), didYouMean(e.text, names))
	}
	return parsed
}

func mapOf[T any](r *reader, e entry, read func(entry) T) map[string]T {
	result := map[string]T{}
	for _, item := range r.entries(e.key, e.value) {
		result[item.key] = read(item)
	}
	return result
}

func listOf[T any](r *reader, e entry, read func(value) T) []T {
	if e.shape != list && !e.empty() {
		r.fail(e.line, "%s must be a list: start each item with `- `", e.key)
	}
	var result []T
	for _, item := range e.items {
		result = append(result, read(item))
	}
	return result
}

// namedOf reads the entries of a map into a list, which keeps their order.
func namedOf[T any](r *reader, e entry, read func(entry) T) (result []T) {
	for _, named := range r.entries(e.key, e.value) {
		result = append(result, read(named))
	}
	return result
}

// keyed reads a map, and places a missing key at the line of the map's own.
func (r *reader) keyed(what string, e entry, known fields, required ...string) {
	e.value.line = e.line
	r.object(what, e.value, known, required...)
}

// verbatim is text that is stored and shown, so that the environment is never written into it.
func (r *reader) verbatim(e entry, wanted string) string {
	if !e.scalar() || strings.TrimSpace(e.text) == "" {
		r.reject(e, wanted)
	}
	return e.text
}

// into reads text that is not empty into a variable.
func (r *reader) into(name *string) func(entry) { return func(e entry) { *name = r.nonEmpty(e) } }
