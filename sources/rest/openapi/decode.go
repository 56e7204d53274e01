package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

type object = map[string]any

// orderKey is an extension that decode gives each schema: the names of its properties in their order, which maps lose.
const orderKey = "x-qis-order"

// decode reads JSON or YAML. It is nil for anything but an object.
func decode(text []byte) (object, error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\xef\xbb\xbf")))
	if bytes.HasPrefix(text, []byte("{")) { // many times quicker than as YAML
		decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if root, _, err := decodeJSON(decoder, false); err == nil {
			return root.(object), nil
		}
	}
	var node yaml.Node
	var value any
	err := yaml.Unmarshal(text, &node)
	if err == nil {
		err = node.Decode(&value) // it refuses aliases that would multiply without bound
	}
	if err != nil {
		return nil, fmt.Errorf("it is neither JSON nor YAML: %.200w", err)
	}
	root, _ := withTextKeys(value).(object)
	for _, content := range node.Content {
		noteOrder(content, root, false)
	}
	return root, nil
}

// decodeJSON gives a value, and for the properties of a schema their names.
func decodeJSON(decoder *jsontext.Decoder, isProperties bool) (value any, names []any, err error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, nil, err
	}
	switch token.Kind() {
	case '{':
		return decodeObject(decoder, isProperties)
	case '[':
		items := []any{}
		for decoder.PeekKind() != ']' {
			item, _, err := decodeJSON(decoder, false)
			if err != nil {
				return nil, nil, err
			}
			items = append(items, item)
		}
		_, err = decoder.ReadToken()
		return items, nil, err
	case '"':
		return token.String(), nil, nil
	case '0':
		return json.Number(token.String()), nil, nil
	case 'n':
		return nil, nil, nil
	}
	return token.Bool(), nil, nil
}

func decodeObject(decoder *jsontext.Decoder, isProperties bool) (value any, names []any, err error) {
	members := object{}
	for decoder.PeekKind() != '}' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, nil, err
		}
		name := token.String()
		member, order, err := decodeJSON(decoder, !isProperties && name == "properties")
		if err != nil {
			return nil, nil, err
		}
		members[name] = member
		if order != nil {
			members[orderKey] = order
		}
		if isProperties {
			names = append(names, name)
		}
	}
	_, err = decoder.ReadToken()
	return members, names, err
}

// noteOrder gives the schemas in a value the order that they have in its node.
func noteOrder(node *yaml.Node, value any, isProperties bool) (names []any) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch value := value.(type) {
	case []any:
		for i, item := range node.Content[:min(len(node.Content), len(value))] {
			noteOrder(item, value[i], false)
		}
	case object:
		for pair := range slices.Chunk(node.Content, 2) {
			name := pair[0].Value
			order := noteOrder(pair[len(pair)-1], value[name], !isProperties && name == "properties")
			if order != nil {
				value[orderKey] = order
			}
			if isProperties {
				names = append(names, name)
			}
		}
	}
	return names
}

// withTextKeys makes text of the keys that YAML reads as something else, such as a status.
func withTextKeys(value any) any {
	switch value := value.(type) {
	case map[any]any:
		converted := make(object, len(value))
		for key, member := range value {
			converted[fmt.Sprint(key)] = withTextKeys(member)
		}
		return converted
	case object:
		for key, member := range value {
			value[key] = withTextKeys(member)
		}
	case []any:
		for i, item := range value {
			value[i] = withTextKeys(item)
		}
	}
	return value
}
