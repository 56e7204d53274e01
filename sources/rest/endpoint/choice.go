package endpoint

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"qis/sources/rest/openapi"
	"qis/sources/rest/paging"
)

// Choice is all that qis.yaml says of a source's endpoints.
type Choice struct {
	Declared []Declared
	// Include has patterns of paths. With none, all of a document's lists are served.
	Include []string
	// Paging is for each list that has none of its own, unless a document shows that it has no pages.
	Paging *paging.Paging
	// Supplied reports whether every request has a parameter or a header of the name.
	Supplied func(name string) bool
}

// Check reports the mistakes that need no document to be seen.
func (c Choice) Check() error {
	var mistakes []error
	if c.Paging != nil {
		mistakes = append(mistakes, c.Paging.Check())
	}
	for _, declared := range c.Declared {
		if _, err := declared.Endpoint(); err != nil {
			mistakes = append(mistakes, fmt.Errorf("endpoint %s: %w", declared.Name, err))
		}
	}
	return errors.Join(mistakes...)
}

// matches takes * for any text. A pattern with no slash or * at its start is for the last fixed segment.
func matches(include, path string) bool {
	subject := pattern(path)
	if !strings.HasPrefix(include, "/") && !strings.HasPrefix(include, "*") {
		subject = Names(path)[0]
	}
	quoted := strings.ReplaceAll(regexp.QuoteMeta(pattern(include)), `\*`, ".*")
	matched, _ := regexp.MatchString("^"+quoted+"$", subject)
	return matched
}

func (c Choice) includes(path string) bool {
	return len(c.Include) == 0 || slices.ContainsFunc(c.Include, func(include string) bool { return matches(include, path) })
}

func (c Choice) declares(path string) bool {
	return slices.ContainsFunc(c.Declared, func(d Declared) bool { return d.isAt(path) })
}

func (d Declared) isAt(path string) bool {
	own, _, _ := strings.Cut(d.Path, "?")
	return pattern(own) == pattern(path)
}

// Wants reports whether a document's path is needed, as a list or to look up the rows of one.
func (c Choice) Wants(path string) bool {
	parent, isLookup := parentOf(path)
	return c.includes(path) || c.declares(path) || isLookup && (c.includes(parent) || c.declares(parent))
}

var lastHole = regexp.MustCompile(`^(.*)/\{[^{}]+\}(\.json)?/?$`)

// parentOf gives /pets for /pets/{id}.
func parentOf(path string) (string, bool) {
	match := lastHole.FindStringSubmatch(path)
	if match == nil {
		return "", false
	}
	return match[1] + match[2], true
}

// Endpoints lists the declared endpoints, and then those of a document's operations. unused lists the patterns that have chosen none.
func (c Choice) Endpoints(operations []openapi.Operation) (endpoints []*Endpoint, unused []string) {
	lookups := map[string]*openapi.Operation{}
	for i, operation := range operations {
		if parent, isLookup := parentOf(operation.Path); isLookup {
			lookups[pattern(parent)] = &operations[i]
		}
	}
	for _, declared := range c.Declared {
		endpoints = append(endpoints, c.declared(declared, operations, lookups))
	}
	for i, operation := range operations {
		if !c.includes(operation.Path) || c.declares(operation.Path) {
			continue
		}
		if e := c.documented(&operations[i], operations, lookups); e != nil {
			endpoints = append(endpoints, e)
		}
	}
	for _, include := range c.Include {
		chosen := func(e *Endpoint) bool {
			return matches(include, e.Path) || e.Lookup != nil && matches(include, e.Lookup.Path)
		}
		if !slices.ContainsFunc(endpoints, chosen) {
			unused = append(unused, include)
		}
	}
	return endpoints, unused
}

func (c Choice) declared(declared Declared, operations []openapi.Operation, lookups map[string]*openapi.Operation) *Endpoint {
	e, _ := declared.Endpoint() // Check has passed
	i := slices.IndexFunc(operations, func(o openapi.Operation) bool { return declared.isAt(o.Path) && o.Answer != nil })
	if i >= 0 {
		e.Refusal = c.describe(e, &operations[i], lookups[pattern(e.Path)], declared.Paging != nil)
	} else if declared.Paging == nil && c.Paging != nil {
		e.Paging = *c.Paging
	}
	if errors.Is(e.Refusal, errNoList) {
		e.Refusal = nil // the document says too little, and the answers will tell
	}
	lacking := slices.IndexFunc(e.Inputs, func(input Input) bool { return e.Example[input.Name] == "" })
	if e.Refusal == nil && e.Shape == nil && lacking >= 0 {
		e.Refusal = fmt.Errorf("its columns must come from an answer: give a value of %s under example", e.Inputs[lacking].Name)
	}
	return e
}

// documented is nil for an operation that is no table.
func (c Choice) documented(operation *openapi.Operation, operations []openapi.Operation, lookups map[string]*openapi.Operation) *Endpoint {
	e, err := Declared{Path: operation.Path}.Endpoint()
	switch {
	case err != nil || operation.Err != nil:
		return &Endpoint{Path: operation.Path, Refusal: fmt.Errorf("the document cannot be read here: %.300w", errors.Join(err, operation.Err))}
	case operation.Answer == nil:
		return nil
	}
	e.Refusal = c.describe(e, operation, lookups[pattern(e.Path)], false)
	if !errors.Is(e.Refusal, errNoList) {
		return e
	}
	parent, isLookup := parentOf(operation.Path)
	hasParent := slices.ContainsFunc(operations, func(o openapi.Operation) bool { return pattern(o.Path) == pattern(parent) })
	if !isLookup || hasParent || c.declares(parent) {
		return nil
	}
	return c.unlisted(parent, operation)
}

// Names lists what a path's table could be called, best first: its last fixed segment, then with those before it, then with its holes.
func Names(path string) []string {
	var fixed []string
	for segment := range strings.SplitSeq(path, "/") {
		word, err := url.PathUnescape(strings.TrimSuffix(segment, ".json"))
		if err == nil && word != "" && !hole.MatchString(segment) {
			fixed = append(fixed, word)
		}
	}
	if fixed == nil {
		fixed = []string{"root"}
	}
	var names []string
	for i := range slices.Backward(fixed) {
		names = append(names, strings.Join(fixed[i:], "_"))
	}
	if holes := holesOf(path); holes != nil {
		names = append(names, names[len(names)-1]+"_by_"+holes[len(holes)-1])
	}
	return names
}
