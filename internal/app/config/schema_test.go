package config

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

type jsonObject = map[string]any

// schemaWalk asks the reader for the keys of each map that the schema describes, by giving it one that it cannot know.
type schemaWalk struct {
	*testing.T
	definitions jsonObject
	asked       int
}

func (w *schemaWalk) visit(schema any, within func(any) any) {
	node, _ := schema.(jsonObject)
	if target, ok := node["$ref"].(string); ok {
		w.visit(w.definitions[strings.TrimPrefix(target, "#/$defs/")], within)
	}
	if forms, ok := node["anyOf"].([]any); ok {
		// A pivot may stand under any key of eav, and is asked about under one of its own.
		for _, form := range slices.DeleteFunc(slices.Clone(forms), func(form any) bool { return form.(jsonObject)["$ref"] == "#/$defs/pivot" }) {
			w.visit(form, within)
		}
	}
	under := func(key string) func(any) any { return func(v any) any { return within(jsonObject{key: v}) } }
	if node["items"] != nil {
		w.visit(node["items"], func(v any) any { return within([]any{v}) })
	}
	if each, ok := node["additionalProperties"].(jsonObject); ok {
		w.visit(each, under("any"))
	}
	properties, _ := node["properties"].(jsonObject)
	for key, property := range properties {
		w.visit(property, under(key))
	}
	if node["additionalProperties"] == false {
		w.compare(within, slices.Sorted(maps.Keys(properties)))
	}
}

func (w *schemaWalk) compare(within func(any) any, keys []string) {
	probe := jsonObject{"qqqqqqqqqqqq": 1}
	if slices.Contains(keys, "sha256") {
		probe["key"] = "without this, no key of an API key is quoted"
	}
	text, _ := json.Marshal(within(probe))
	r := &reader{anchors: map[string]value{}}
	r.config(r.parse(text))
	if w.asked++; !slices.ContainsFunc(r.mistakes, func(err error) bool { return strings.HasSuffix(err.Error(), "the keys are "+strings.Join(keys, ", ")) }) {
		w.Errorf("qis.schema.json has the keys %v at %s, and the reader says %v", keys, text, r.mistakes)
	}
}

func TestSchemaHasTheReadersKeys(t *testing.T) {
	var root jsonObject
	if err := json.Unmarshal([]byte(JSONSchema), &root); err != nil {
		t.Fatal(err)
	}
	w := &schemaWalk{T: t, definitions: root["$defs"].(jsonObject)}
	if w.visit(root, func(v any) any { return v }); w.asked < 30 {
		t.Errorf("only %d maps were compared", w.asked)
	}
}

func TestSchemaTakesTheExamples(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("qis.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		encoded, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			return err
		}
		decoded, err := jsonschema.UnmarshalJSON(strings.NewReader(string(encoded)))
		if err != nil {
			return err
		}
		return schema.Validate(decoded)
	}
	for _, wrong := range []string{"source: {}", "sources: {a: {}}", "sources: {a: {url: x, writable: 2}}", "timeout: 5", "links: {from: a}"} {
		if validate(wrong) == nil {
			t.Errorf("the schema takes %s", wrong)
		}
	}
	for _, pattern := range []string{"../../../docs/*.md", "../../cli/demo/data/*.yaml", "../../../examples/*/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			examples := [][]string{{"", string(text)}}
			if filepath.Ext(path) == ".md" {
				examples = regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(text), -1)
			}
			for _, example := range examples {
				// Other examples are fragments, or another program's.
				first, _, _ := strings.Cut(example[1], ":")
				if err := validate(example[1]); err != nil && (schema.Properties[first] != nil || example[0] == "") {
					t.Errorf("%s: %v", path, err)
				}
			}
		}
	}
}
