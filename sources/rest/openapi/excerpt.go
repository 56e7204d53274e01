package openapi

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// excerpter copies from a document only what some GETs need. Of a large one that is a small part,
// which the library loads in a fraction of the time and memory, and without the mistakes in the rest.
type excerpter struct {
	whole, part object
	copied      map[string]bool
}

func excerpt(whole object, paths []string) object {
	items := object{}
	e := &excerpter{whole: whole, part: object{"info": object{"title": "", "version": ""}, "paths": items}, copied: map[string]bool{}}
	if whole["swagger"] != nil {
		e.part["swagger"] = "2.0"
	} else {
		e.part["openapi"] = fmt.Sprint(whole["openapi"])
	}
	for _, path := range paths {
		items[path] = getOf(whole["paths"].(object)[path].(object))
	}
	for _, path := range paths {
		e.follow(items[path])
	}
	return e.part
}

func getOf(item object) object {
	kept := only(item, "$ref", "parameters")
	get, _ := item["get"].(object)
	if get == nil {
		return kept
	}
	responses, _ := get["responses"].(object)
	answers := object{}
	if i := slices.IndexFunc(successes, func(status string) bool { return responses[status] != nil }); i >= 0 {
		answers = only(responses, successes[i])
	}
	operation := only(get, "summary", "description", "parameters")
	operation["responses"] = answers
	kept["get"] = operation
	return kept
}

func only(from object, keys ...string) object {
	kept := maps.Clone(from)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	if kept == nil {
		return object{}
	}
	return kept
}

// follow copies what a value refers to, and drops its examples.
func (e *excerpter) follow(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			e.follow(item)
		}
	case object:
		for key, member := range value {
			e.followMember(value, key, member)
		}
	}
}

func (e *excerpter) followMember(parent object, key string, member any) {
	switch key {
	case "example", "examples", "links", "callbacks", "discriminator":
		delete(parent, key)
	case "$ref":
		ref, _ := member.(string)
		e.copy(ref)
	case "properties", "headers": // their keys are names, and may be any of those above
		named, _ := member.(object)
		for _, value := range named {
			e.follow(value)
		}
	default:
		e.follow(member)
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// copy takes over the whole component or path that a reference leads into. The library reports one that leads nowhere.
func (e *excerpter) copy(ref string) {
	pointer, local := strings.CutPrefix(ref, "#/")
	pointer, err := url.PathUnescape(pointer)
	steps := strings.Split(pointer, "/")
	length := 2
	if steps[0] == "components" {
		length = 3
	}
	if !local || err != nil || len(steps) < length {
		return
	}
	steps = steps[:length]
	unit := strings.Join(steps, "/")
	if e.copied[unit] {
		return
	}
	e.copied[unit] = true
	from := e.whole
	to := e.part
	for _, step := range steps[:length-1] {
		from, _ = from[step].(object)
		if _, made := to[step].(object); !made {
			to[step] = object{}
		}
		to = to[step].(object)
	}
	name := pointerEscapes.Replace(steps[length-1])
	if value, found := from[name]; found {
		to[name] = value
		e.follow(value)
	}
}
