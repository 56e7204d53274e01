package openapi

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
)

// Document is the text of one, with where it came from.
type Document struct {
	Text     []byte
	Location *url.URL
	// Read gives the text of another file that a $ref names, or refuses to.
	Read func(*url.URL) ([]byte, error)
}

// Operations lists the GETs of the wanted paths, in the order of those. One that cannot be read spoils no other.
func (d Document) Operations(wanted func(path string) bool) ([]Operation, error) {
	root, err := decode(d.Text)
	if err != nil {
		return nil, err
	}
	items, _ := root["paths"].(object)
	if items == nil || root["openapi"] == nil && root["swagger"] == nil {
		return nil, errors.New("it is not an OpenAPI or Swagger document with paths")
	}
	var paths []string
	for _, path := range slices.Sorted(maps.Keys(items)) {
		item, _ := items[path].(object)
		if strings.HasPrefix(path, "/") && (item["get"] != nil || item["$ref"] != nil) && wanted(path) {
			paths = append(paths, path)
		}
	}
	return d.load(root, paths), nil
}

// load halves the paths until those that the library refuses are alone.
func (d Document) load(root object, paths []string) []Operation {
	if len(paths) == 0 {
		return nil
	}
	loaded, err := d.parse(excerpt(root, paths))
	switch {
	case err != nil && len(paths) == 1:
		return []Operation{{Path: paths[0], Err: err}}
	case err != nil:
		return slices.Concat(d.load(root, paths[:len(paths)/2]), d.load(root, paths[len(paths)/2:]))
	}
	var operations []Operation
	for _, path := range paths {
		if item := loaded.Paths.Value(path); item != nil && item.Get != nil {
			operations = append(operations, operationOf(path, item))
		}
	}
	return operations
}

func (d Document) parse(root object) (*openapi3.T, error) {
	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	loader := openapi3.NewLoader()
	loader.ReadFromURIFunc = func(_ *openapi3.Loader, location *url.URL) ([]byte, error) {
		text, err := d.Read(location)
		if err != nil {
			return nil, err
		}
		referred, err := decode(text)
		if err != nil {
			return nil, err
		}
		return json.Marshal(referred)
	}
	if root["swagger"] == nil {
		return loader.LoadFromDataWithPath(text, d.Location)
	}
	var swagger openapi2.T
	if err := json.Unmarshal(text, &swagger); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3WithLoader(&swagger, loader, d.Location)
}
