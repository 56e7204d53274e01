package catalog

// Mapping says that a table, one of its columns, or one value of that, stands for a concept.
type Mapping struct {
	Table TableName `json:"table"`
	// Column is empty for the table itself.
	Column string  `json:"column,omitempty"`
	Value  *string `json:"value,omitempty"`
	// Concept is an id such as CL:0000598.
	Concept string `json:"concept"`
}
