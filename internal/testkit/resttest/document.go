package resttest

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"qis/catalog"
)

type object = map[string]any

var schemas = map[catalog.Kind]object{
	catalog.Int:           {"type": "integer", "format": "int32"},
	catalog.BigInt:        {"type": "integer", "format": "int64"},
	catalog.Decimal:       {"type": "number", "format": "decimal"},
	catalog.Float:         {"type": "number"},
	catalog.Boolean:       {"type": "boolean"},
	catalog.String:        {"type": "string"},
	catalog.Date:          {"type": "string", "format": "date"},
	catalog.Time:          {"type": "string", "format": "time-local"},
	catalog.LocalDateTime: {"type": "string", "format": "date-time-local"},
	catalog.DateTime:      {"type": "string", "format": "date-time"},
	catalog.UUID:          {"type": "string", "format": "uuid"},
	catalog.Bytes:         {"type": "string", "format": "byte"},
	catalog.JSON:          {},
}

func objectOf(properties object) object {
	required := []string{}
	for name := range properties {
		required = append(required, name)
	}
	slices.Sort(required)
	return object{"type": "object", "properties": properties, "required": required}
}

func get(answer, headers object, parameters ...object) object {
	response := object{"description": "", "headers": headers, "content": object{"application/json": object{"schema": answer}}}
	return object{"get": object{"parameters": parameters, "responses": object{"200": response}}}
}

func (s *Server) document() object {
	paths := object{}
	for name, table := range s.tables {
		properties := object{}
		var ordered []string
		for _, column := range table.Columns {
			properties[column.Name] = schemas[column.Kind]
			schema, _ := json.Marshal(schemas[column.Kind])
			ordered = append(ordered, quoted(column.Name)+":"+string(schema))
		}
		row := objectOf(properties)
		row["properties"] = json.RawMessage("{" + strings.Join(ordered, ",") + "}")
		path := "/" + url.PathEscape(name)
		paths[path] = s.list(row)
		if len(table.Key) == 1 {
			key := object{"name": table.Key[0], "in": "path", "required": true, "schema": properties[table.Key[0]]}
			paths[path+"/{"+table.Key[0]+"}"] = get(row, nil, key)
		}
	}
	return object{"openapi": "3.1.0", "info": object{"title": "Tables", "version": "1"}, "paths": paths}
}

func (s *Server) list(row object) object {
	text := schemas[catalog.String]
	number := schemas[catalog.Int]
	list := object{"type": "array", "items": row}
	parameter := func(name string, schema object) object { return object{"name": name, "in": "query", "schema": schema} }
	switch s.style {
	case Link:
		return get(list, object{"Link": object{"schema": text}})
	case Next:
		return get(objectOf(object{"count": number, "next": text, "results": list}), nil)
	case Cursor:
		return get(objectOf(object{"data": list, "meta": objectOf(object{"next_cursor": text})}), nil, parameter("after", text))
	case Offset:
		return get(objectOf(object{"items": list, "total_count": number}), nil, parameter("offset", number))
	}
	return get(list, nil, parameter("page", number))
}
