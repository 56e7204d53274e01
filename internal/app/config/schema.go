package config

import _ "embed" // for JSONSchema

// JSONSchema describes qis.yaml to editors. Load is the stricter of the two.
//
//go:embed qis.schema.json
var JSONSchema string
