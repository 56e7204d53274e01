// Package endpoint works out, from qis.yaml and a document, which lists a service has and how each is asked for.
package endpoint

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

// Declared is an entry of endpoints in qis.yaml.
type Declared struct {
	Name string
	// Path may have a query, and {inputs} in both.
	Path string
	// Rows is the dotted path of the list in an answer, or Top. If it is empty, the list is looked for.
	Rows string
	Key  []string
	// ByKey is the path that gives one row.
	ByKey   string
	Filters map[string]Filter
	Paging  *paging.Paging
	// Example has a value for each input, with which the columns are learned.
	Example map[string]string
}

// Top is the place of a list that is the whole answer.
const Top = "."

// Filter is a query parameter that keeps at least the rows in which a column has its value.
type Filter struct {
	Parameter string
	// Most is how many values one request can have. Separator joins them; without one, the parameter is repeated.
	Most      int
	Separator string
	// Labels, unless it is nil, are the only values that the parameter takes.
	Labels []string
}

// DefaultBatch is the Most of a parameter that takes a list.
const DefaultBatch = 50

// Input is a parameter that a reader of the table must give.
type Input struct {
	Name string
	Type catalog.Type
	// Parameter is its name in the query. It is empty for a part of the path.
	Parameter string
	// Separator is as for a Filter.
	Separator string
}

// Lookup is how one row is asked for.
type Lookup struct {
	Path string
	// Holes has the name in Path of each part of the key.
	Holes []string
	// Shape is the row as a document has it, or nil.
	Shape *shape.Shape
}

// Endpoint is one list.
type Endpoint struct {
	// Name is empty unless qis.yaml gives it.
	Name, Comment string
	// Path has no query. Fixed is the part of that which no input fills.
	Path   string
	Fixed  url.Values
	Inputs []Input
	// Rows is nil where the answers must show where the list is.
	Rows *paging.Rows
	// Shape is that of a row. It is nil where the answers must show it.
	Shape   *shape.Shape
	Key     []string
	Lookup  *Lookup
	Filters map[string]Filter
	Paging  paging.Paging
	Example map[string]string
	// Unlisted is set where the service has only the Lookup.
	Unlisted bool
	// Refusal says why the endpoint cannot be served.
	Refusal error
}

var hole = regexp.MustCompile(`\{([^{}]+)\}`)

func holesOf(path string) []string {
	var names []string
	for _, match := range hole.FindAllStringSubmatch(path, -1) {
		names = append(names, match[1])
	}
	return names
}

// pattern is the same for two paths that differ only in the names of their holes.
func pattern(path string) string { return strings.TrimSuffix(hole.ReplaceAllString(path, "{}"), "/") }

// Origin identifies an endpoint from one capture to the next. It shows nothing of the query, which may hold a secret.
func (e *Endpoint) Origin() string {
	rest := e.Fixed.Encode()
	for _, input := range e.Inputs {
		if input.Parameter != "" && e.Name != "" {
			rest += "&" + input.Parameter
		}
	}
	if e.Name != "" && e.Rows != nil && e.Shape == nil {
		rest += "#" + e.Rows.Place
	}
	if rest == "" {
		return cmp.Or(pattern(e.Path), "/")
	}
	return fmt.Sprintf("%s?%.4x", pattern(e.Path), sha256.Sum256([]byte(rest)))
}

func (e *Endpoint) input(name string) *Input {
	i := slices.IndexFunc(e.Inputs, func(input Input) bool { return input.Name == name })
	if i < 0 {
		return nil
	}
	return &e.Inputs[i]
}

// Endpoint reads the entry, as if there were no document.
func (d Declared) Endpoint() (*Endpoint, error) {
	path, rawQuery, _ := strings.Cut(d.Path, "?")
	e := &Endpoint{Name: d.Name, Path: path, Key: d.Key, Filters: maps.Clone(d.Filters), Example: d.Example}
	if err := checkPath("path", path); err != nil {
		return nil, err
	}
	if len(slices.Compact(slices.Sorted(slices.Values(d.Key)))) < len(d.Key) {
		return nil, errors.New("key names a column twice")
	}
	for _, name := range holesOf(path) {
		if e.input(name) == nil {
			e.Inputs = append(e.Inputs, Input{Name: name, Type: catalog.String.Type()})
		}
	}
	if err := e.readQuery(rawQuery); err != nil {
		return nil, err
	}
	if d.Rows != "" {
		e.Rows = &paging.Rows{Place: strings.TrimPrefix(d.Rows, Top)}
	}
	if d.Paging != nil {
		e.Paging = *d.Paging
	}
	if d.ByKey != "" {
		if err := e.readByKey(d.ByKey); err != nil {
			return nil, err
		}
	}
	return e, e.Paging.Check()
}

func checkPath(key, path string) error {
	filled := hole.ReplaceAllString(path, "x")
	if _, err := url.Parse(filled); err != nil || !strings.HasPrefix(path, "/") || strings.ContainsAny(filled, "{}#?") {
		return fmt.Errorf("%s must be like /owners/{owner}/pets, with its special characters percent-encoded", key)
	}
	return nil
}

func (e *Endpoint) readQuery(rawQuery string) error {
	fixed, err := url.ParseQuery(rawQuery)
	if err != nil {
		return errors.New("the query of path is not valid: percent-encode its special characters")
	}
	for _, parameter := range slices.Sorted(maps.Keys(fixed)) {
		value := fixed.Get(parameter)
		names := holesOf(value)
		switch {
		case names == nil:
			continue
		case value != "{"+names[0]+"}" || e.input(names[0]) != nil:
			return fmt.Errorf("the parameter %s must be one {input} that is used nowhere else, or have none", parameter)
		}
		e.Inputs = append(e.Inputs, Input{Name: names[0], Type: catalog.String.Type(), Parameter: parameter})
		fixed.Del(parameter)
	}
	e.Fixed = fixed
	return nil
}

func (e *Endpoint) readByKey(path string) error {
	if err := checkPath("by_key", path); err != nil {
		return err
	}
	holes := slices.DeleteFunc(holesOf(path), func(name string) bool { return e.input(name) != nil })
	switch {
	case len(e.Key) == 0:
		return errors.New("by_key needs key")
	case len(e.Key) == 1 && len(holes) == 1:
	case slices.Equal(slices.Sorted(slices.Values(holes)), slices.Sorted(slices.Values(e.Key))):
		holes = e.Key
	default:
		return errors.New("by_key must have {NAME} for each column of the key, and otherwise only the inputs of path")
	}
	e.Lookup = &Lookup{Path: path, Holes: holes}
	return nil
}

// Arguments holds the texts of each input. Only a list has other than one.
type Arguments map[string][]string

// Spell writes a value as a URL has it, before any escapes.
func Spell(t catalog.Type, value scalar.Value) []string {
	items := []scalar.Value{value}
	if t.List {
		items = scalar.Leaves(value)
	}
	texts := make([]string, 0, len(items))
	for _, item := range items {
		if item == nil {
			continue
		}
		text, _ := scalar.EncoderFor(t.Kind.Type())(nil, item)
		if text[0] == '"' {
			text = shape.Unquote(text)
		}
		texts = append(texts, string(text))
	}
	return texts
}

// ErrNotInPath is for a value that no escape keeps from changing a path.
var ErrNotInPath = errors.New(`cannot be empty, "." or "..", nor have one of those between slashes, since it is part of a path`)

// Fill puts the arguments into a path, escaped.
func (a Arguments) Fill(path string) (filled string, err error) {
	filled = hole.ReplaceAllStringFunc(path, func(braced string) string {
		name := braced[1 : len(braced)-1]
		text := strings.Join(a[name], ",")
		// Some proxies unescape a slash, and then resolve the dots.
		steps := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
		if len(steps) == 0 || slices.Contains(steps, ".") || slices.Contains(steps, "..") {
			err = fmt.Errorf("%s %w", name, ErrNotInPath)
		}
		return url.PathEscape(text)
	})
	return filled, err
}

// Query is the parameters of a request for the list.
func (e *Endpoint) Query(arguments Arguments) (url.Values, error) {
	parameters := url.Values{}
	maps.Copy(parameters, e.Fixed)
	for _, input := range e.Inputs {
		texts := arguments[input.Name]
		switch {
		case len(texts) == 0:
			return nil, fmt.Errorf("%s needs a value", input.Name)
		case input.Type.List && !CanJoin(texts, input.Separator):
			return nil, fmt.Errorf("no item of %s can hold %q, which the service takes for the end of one", input.Name, input.Separator)
		case input.Parameter != "":
			parameters[input.Parameter] = Join(texts, input.Separator)
		}
	}
	return parameters, nil
}

// CanJoin reports whether a service would split the joined texts into the same.
func CanJoin(texts []string, separator string) bool {
	return separator == "" || !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, separator) })
}

// Join gives the values of a parameter that takes a list.
func Join(texts []string, separator string) []string {
	if separator == "" {
		return texts
	}
	return []string{strings.Join(texts, separator)}
}

// Fixes reports whether every request for the list has a query parameter already.
func (e *Endpoint) Fixes(parameter string) bool {
	return e.Fixed.Has(parameter) || parameter == e.Paging.Parameter || parameter == e.Paging.Size ||
		slices.ContainsFunc(e.Inputs, func(input Input) bool { return input.Parameter == parameter })
}
