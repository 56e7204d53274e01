package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Schema is what one capture found in one source. It has no history and no published names.
type Schema struct {
	// Fingerprint is the connector's fingerprint of the state that was captured.
	Fingerprint string
	// Epoch names the lifetime of the Origin values: they prove a rename only between
	// captures of one non-empty epoch. A dump and restore starts a new one.
	Epoch    string
	Tables   []*CapturedTable
	Problems []Problem
	// Service is set, in place of Tables, by a GraphQL service.
	Service *ServiceSchema
	// Questions are those that the tables and columns are marked with.
	Questions []OpenQuestion
	// Answers is set only in the previous schema that a capture is given.
	Answers []Answer
	// PassedOver says of each file in a folder that is not served why not.
	PassedOver []PassedFile
	// Copied is set where statements read a copy, and so go on answering while the source cannot be read.
	Copied bool
	// Costly is set where reading even a few rows of a table may scan it, so that qis takes no samples.
	Costly bool
	// Mappings are those that the source makes itself, as a source server does. Fingerprint covers them.
	Mappings []Mapping
}

// Problem is a part of a source that exists but cannot be served.
type Problem struct {
	// Table is the table concerned, if any. If it was published before, it stays as it was.
	Table   TableName
	Message string
	// Denied lists the columns that were captured before, and still are, though they may no longer be read.
	Denied []string
	// Stale is set where the table is still served, from an earlier version.
	Stale bool
}

// PassedFile is a file of a folder that holds no table, as far as qis can tell.
type PassedFile struct {
	// Table is the name that its table would have.
	Name, Table, Reason string
}

// CapturedTable is a table or view with its columns, in the source's order.
type CapturedTable struct {
	TableDef
	Columns []ColumnDef
	// Formerly and RenamedColumns, from old name to new, are the renames that a source itself knows of, as a source server does.
	Formerly       []TableName       `json:",omitempty"`
	RenamedColumns map[string]string `json:",omitempty"`
	// Revision changes whenever the table is altered or made anew, even into the same columns and types,
	// and not when only its rows change. It is empty where the source cannot tell.
	Revision string `json:"-"`
	// KeyOrdered says that the source reads the rows in the order of Key from an index, with no sort.
	KeyOrdered bool `json:"-"`
	// Conventions says, by column, how the cells of a file were read where there is more than one way.
	Conventions map[string]string `json:"-"`
}

// Table finds a table by its name. It is nil if there is none.
func (s *Schema) Table(name TableName) *CapturedTable {
	return find(s.Tables, func(t *CapturedTable) bool { return t.Name == name })
}

// Report adds a problem. table is empty for one of the whole source.
func (s *Schema) Report(table TableName, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{Table: table, Message: fmt.Sprintf(format, args...)})
}

// Column finds a column by its exact name. It is nil if there is none.
func (t *CapturedTable) Column(name string) *ColumnDef {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return &t.Columns[i]
		}
	}
	return nil
}

// TableName is a table's name within its source. Schema is empty for the source's first schema.
type TableName struct {
	Schema string `json:"schema,omitempty"`
	Name   string `json:"name"`
}

func (n TableName) String() string {
	if n.Schema == "" {
		return QuoteName(n.Name)
	}
	return QuoteName(n.Schema) + "." + QuoteName(n.Name)
}

// TableDef describes a table as its source has it.
type TableDef struct {
	Name    TableName `json:"name"`
	View    bool      `json:"view,omitempty"`
	Comment string    `json:"comment,omitempty"`
	// Kind is set on a type of a GraphQL service, as introspection spells it.
	Kind string `json:"kind,omitempty"`
	// Origin is the source's own id for the table, where it has one that survives a rename.
	Origin string `json:"origin,omitempty"`
	// Key is the primary key. KeyAssumed marks one that qis.yaml declares and nothing enforces.
	Key         []string     `json:"key,omitempty"`
	KeyAssumed  bool         `json:"keyAssumed,omitempty"`
	Uniques     [][]string   `json:"uniques,omitempty"`
	ForeignKeys []ForeignKey `json:"foreignKeys,omitempty"`
	// Constraints name those above, and the table's other rules.
	Constraints []Constraint `json:"constraints,omitempty"`
	// Takes is set on a view that the source can write through.
	Takes ViewWrites `json:"takes,omitzero"`
	// WholeJSON is set where a JSON value can only be replaced, and not edited.
	WholeJSON bool `json:"wholeJSON,omitempty"`
	// Searched lists the columns of a full-text index that stands for the whole row.
	Searched []string `json:"searched,omitempty"`
	// RanksByAllRows is set where the relevance of a row depends on what the other rows hold.
	RanksByAllRows bool     `json:"ranksByAllRows,omitempty"`
	Inputs         []Input  `json:"inputs,omitempty"`
	Routine        Routine  `json:"routine,omitzero"`
	Question       Question `json:"question,omitzero"`
	// Access is set where the rows come from a service, at the price of requests.
	Access Access `json:"access,omitempty"`
	// Reading is the connector's own note of what it has learned of the table.
	Reading string `json:"reading,omitempty"`
}

// Access is how a service gives a table's rows.
type Access string

// The kinds of access.
const (
	// InPages rows come in the service's own order. Unless a request asks for it, qis neither sorts nor counts them.
	InPages Access = "pages"
	// ByKey rows can only be looked up.
	ByKey Access = "key"
)

// Unique reports whether the source guarantees that no two rows agree, without nulls, on all the columns.
func (t *TableDef) Unique(columns []string) bool {
	covered := func(key []string) bool {
		return len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(columns, name) })
	}
	return (!t.KeyAssumed && covered(t.Key)) || slices.ContainsFunc(t.Uniques, covered)
}

// ForeignKey refers to unique columns of a table in the same source.
type ForeignKey struct {
	Columns       []string  `json:"columns"`
	Target        TableName `json:"target"`
	TargetColumns []string  `json:"targetColumns"`
	// Enforced is set where every row without nulls in Columns is sure to find its target.
	Enforced bool `json:"enforced,omitempty"`
	// Period is set where the last column is a range of time, which must lie within that of the target.
	Period bool `json:"period,omitempty"`
}

// ColumnDef describes a column as its source has it.
type ColumnDef struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
	// Native is the source's name for the type, with its length or precision: "numeric(10,2)".
	Native  string `json:"native,omitempty"`
	NotNull bool   `json:"notNull,omitempty"`
	// Lossy is set where the column can hold a value that Type cannot show, which is read as null.
	Lossy   bool   `json:"lossy,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Origin is the source's own id for the column within its table, where it survives a rename.
	Origin string `json:"origin,omitempty"`
	// Reading is the connector's own note of how to read the column exactly.
	Reading string `json:"reading,omitempty"`
	// Generated marks a column that takes no value from a write.
	Generated bool `json:"generated,omitempty"`
	// Routine names the function that computes the column from its row, if the table does not store it.
	Routine TableName `json:"routine,omitzero"`
	// Search is the connector's own note of how to search the column for words. It is empty where it cannot.
	Search string `json:"search,omitempty"`
	Comparison
	// Enum is set where the column holds the labels of an enum.
	Enum Enum `json:"enum,omitempty"`
	// Sample is a fingerprint of some values, from NewSample. It is evidence for a proposed
	// rename in a source that cannot prove one, and a change in it is no change of schema.
	Sample    Sample    `json:"sample,omitempty"`
	Inference Inference `json:"inference,omitempty"`
	Question  Question  `json:"question,omitzero"`
}

// QuoteName writes one part of a dotted name, in double quotes where it needs them.
func QuoteName(name string) string {
	if name != "" && !strings.ContainsAny(name, `."`) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// SplitName splits a dotted name into its parts. Double quotes protect a dot, and "" is a quote within them.
func SplitName(dotted string) []string {
	var parts []string
	var part strings.Builder
	quoted := false
	for i := 0; i < len(dotted); i++ {
		switch c := dotted[i]; {
		case quoted && strings.HasPrefix(dotted[i:], `""`):
			part.WriteByte('"')
			i++
		case c == '"':
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	return append(parts, part.String())
}
