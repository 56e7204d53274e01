package wire

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"qis/catalog"
)

// Schema is one source of a site, as one key may see it. It is immutable.
type Schema struct {
	About
	// Tables are in order of ID.
	Tables   []*Table          `json:"tables,omitempty"`
	Mappings []catalog.Mapping `json:"mappings,omitempty"`
}

// About is what a Schema says of the source itself.
type About struct {
	Source string `json:"source"`
	// Epoch is the lifetime of the origins, as in a catalog.Schema.
	Epoch string `json:"epoch,omitempty"`
	Notes
}

// Notes are what the site's curators say of an element.
type Notes struct {
	Deprecation string       `json:"deprecation,omitempty"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// Annotation is a catalog.Annotation, less who wrote it and when.
type Annotation struct {
	Value   *string  `json:"value,omitempty"`
	Caption string   `json:"caption,omitempty"`
	Text    string   `json:"text,omitempty"`
	Links   []string `json:"links,omitempty"`
}

// Table is a table, with its columns in the source's order.
type Table struct {
	ID catalog.ID `json:"id"`
	Heading
	Columns []Column `json:"columns,omitempty"`
}

// Heading is all of a table but its columns.
type Heading struct {
	catalog.TableDef
	Notes
	// Formerly lists its earlier names, by renames that the source has proved or a curator confirmed.
	Formerly []catalog.TableName `json:"formerly,omitempty"`
	// Ruled says that it may have rows which the key does not see.
	Ruled bool `json:"ruled,omitempty"`
}

// Column is a column. Its definition has no Reading and no Sample.
type Column struct {
	ID catalog.ID `json:"id"`
	catalog.ColumnDef
	Notes
	Formerly []string `json:"formerly,omitempty"`
}

// Version is a hash of the content. It so holds across restarts and replicas, and changes with nothing that the key cannot see.
func (s *Schema) Version() string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(s) // it holds only strings and numbers
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// EnumDigest stands for an enum's labels in a tree, so that a site can refuse one that was made for others.
func EnumDigest(enum catalog.Enum) catalog.Enum {
	if enum == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(enum))
	return catalog.Enum(hex.EncodeToString(sum[:12]))
}

// SchemaAnswer has the whole Schema of a Version, the Delta from the version that was asked about, or neither if that is the same.
type SchemaAnswer struct {
	Version string  `json:"version"`
	Schema  *Schema `json:"schema,omitempty"`
	Delta   *Delta  `json:"delta,omitempty"`
}
