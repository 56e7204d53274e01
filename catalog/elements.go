package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// ID identifies a source, table or column for good, across all sources.
type ID int64

// Status says what an element's name means in its source today.
type Status string

// An element is a name that a source once had. It stands for the source's element of that
// name while there is one, and otherwise for the element that it was renamed to.
const (
	Live     Status = ""         // the source has an element of this name
	Renamed  Status = "renamed"  // an alias: Def describes the element that it was renamed to
	Removed  Status = "removed"  // Def describes the element as it last was
	Restored Status = "restored" // a removed column that a curator's expression computes
)

// Stamp is a catalog version and the time at which it was made.
type Stamp struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
}

// Element is what sources, tables and columns have in common.
type Element struct {
	ID     ID     `json:"id"`
	Status Status `json:"status,omitempty"`
	// Added is the catalog version that first held the element.
	Added int `json:"added"`
	// Version is the catalog version in which the element, or one inside it, last changed.
	Version int `json:"version"`
	// Left is when the element last stopped being Live.
	Left Stamp `json:"left,omitzero"`
	// Returned is the version in which the element last became Live again, or 0.
	Returned int `json:"returned,omitempty"`
	// Retired is the version in which a curator took the element out of the schema, or 0.
	Retired int `json:"retired,omitempty"`
	// Expired equals Retired where qis, and no curator, retired the element, since nothing used it.
	Expired int `json:"expired,omitempty"`
	// Withheld marks a table or column that its source does not export. Only the export's own row rules may read it.
	Withheld bool `json:"withheld,omitempty"`
	// Deprecation is a curator's reason to deprecate an element that still works.
	Deprecation string       `json:"deprecation,omitempty"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// HasExpired reports whether qis has retired the element by itself.
func (e *Element) HasExpired() bool { return e.Retired != 0 && e.Expired == e.Retired }

// Bound reports whether an element stands for something that the source has now.
func (e *Element) Bound() bool { return e.Status == Live || e.Status == Renamed }

// Annotation is a curator's note on an element, on one value of a column, or on a delta.
type Annotation struct {
	Value   *string   `json:"value,omitempty"`
	Caption string    `json:"caption,omitempty"`
	Text    string    `json:"text,omitempty"`
	Links   []string  `json:"links,omitempty"`
	Author  string    `json:"author,omitempty"`
	At      time.Time `json:"at,omitzero"`
	// First is the revision that an edited note had when it was written.
	First string `json:"first,omitempty"`
}

// ID names a note for good, through edits and renames.
func (a Annotation) ID() string { return cmp.Or(a.First, a.Revision()) }

// Revision differs after each edit.
func (a Annotation) Revision() string {
	return RevisionOf(a.Value, a.Caption, a.Text, strings.Join(a.Links, " "), a.Author, a.At.UnixMicro())
}

// Markdown is the note as one paragraph of a description.
func (a Annotation) Markdown() string {
	parts := slices.Concat([]string{a.Caption, a.Text}, a.Links)
	if a.Caption != "" {
		parts[0] = "**" + a.Caption + "**"
	}
	if a.Value != nil {
		parts[0] = strings.TrimSpace("Value `" + *a.Value + "`: " + parts[0])
	}
	return strings.ReplaceAll(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "), "\n\n", " ")
}

// Source is a source that has been captured at least once.
type Source struct {
	Element
	Name  string `json:"name"`
	Epoch string `json:"epoch,omitempty"`
	// AllNullable and CodePoint are `nullable: all` and `collation: binary` in qis.yaml.
	AllNullable bool `json:"allNullable,omitempty"`
	CodePoint   bool `json:"codePoint,omitempty"`
	// Writable is `writable` in qis.yaml.
	Writable bool `json:"writable,omitempty"`
	// ReadsClaims marks a source that is told its caller's claims, and so may answer each caller in another way.
	ReadsClaims bool `json:"readsClaims,omitempty"`
	// Detached marks a source that is no longer configured. It is not served, and keeps its history.
	Detached  bool      `json:"detached,omitempty"`
	Overrides Overrides `json:"overrides,omitzero"`
	// Unreadable lists the tables that the source has, but that could never yet be captured.
	Unreadable []TableName `json:"unreadable,omitempty"`
	Tables     []*Table    `json:"-"`
	// Export is all that may leave the source, or nil for everything.
	Export []Share `json:"export,omitempty"`
	// RuleBaselines holds the catalog version that each row rule of qis.yaml's roles was first bound to.
	RuleBaselines map[string]int `json:"ruleBaselines,omitempty"`
	// Mappings are those of its last capture.
	Mappings []Mapping `json:"mappings,omitempty"`
	// Answers are those that curators have given to the questions of its files, oldest first.
	Answers []Answer `json:"answers,omitempty"`
	// Service is set on a GraphQL service.
	Service *Service `json:"service,omitempty"`
	// Functions are those of qis.yaml. Only the ViewSource has any.
	Functions map[string]Function `json:"functions,omitempty"`
}

// Overrides is what qis.yaml said of a source's names, types and keys at its last capture.
type Overrides struct {
	Prefix string              `json:"prefix,omitempty"`
	Names  map[string]string   `json:"names,omitempty"`
	Types  map[string]Type     `json:"types,omitempty"`
	Keys   map[string][]string `json:"keys,omitempty"`
}

// Table is a table name that a source has or had.
type Table struct {
	Element
	Name TableName `json:"name"`
	Def  TableDef  `json:"def"`
	// Published is the name of the table's GraphQL type and list field.
	Published string `json:"published"`
	// Derived holds, by suffix, the names that could not simply be Published plus that suffix.
	Derived   map[string]string `json:"derived,omitempty"`
	Columns   []*Column         `json:"columns"`
	Relations []*Relation       `json:"relations,omitempty"`
	Shortcuts []Shortcut        `json:"shortcuts,omitempty"`
	Arbiters  []Arbiter         `json:"arbiters,omitempty"`
	Arguments []Argument        `json:"arguments,omitempty"`
	// ServiceLinks lead from its rows to objects of GraphQL services.
	ServiceLinks []ServiceLink `json:"serviceLinks,omitempty"`
	// Key is the key that `_by_pk` was published with. KeyLost is when it stopped being unique.
	Key     []KeyPart `json:"key,omitempty"`
	KeyLost Stamp     `json:"keyLost,omitzero"`
	// KeyHidden is set, in a Part, on a table whose key has a column that the part lacks.
	KeyHidden bool `json:"-"`
	// ColumnsHidden is set, in a Part, on a table that has any column that the part lacks.
	ColumnsHidden bool `json:"-"`
	// RowsHidden is set, in a Part, on a table that is under a row rule.
	RowsHidden bool `json:"-"`
	// Definition is set on the tables of the ViewSource.
	Definition *View `json:"definition,omitempty"`

	// RenameAccepted is the version in which a curator let writes use an alias, or 0.
	// RenameConfirmed says that the curator also made the alias, since the source could not prove the rename.
	RenameAccepted  int  `json:"renameAccepted,omitempty"`
	RenameConfirmed bool `json:"renameConfirmed,omitempty"`
	// Via is the name that an alias was first renamed to, where that has been renamed again.
	// If another table takes that name, as in a swap, the alias goes with it.
	Via TableName `json:"via,omitzero"`
	// Takeover is set once the name has gone to another table, or the table has come from another name.
	Takeover *Takeover `json:"takeover,omitempty"`
	// Admitted is the version in which an admin let patterns grant the table, or 0.
	Admitted int `json:"admitted,omitempty"`
	// Unruled is the version in which a routine stopped returning a table's rows, and so left that table's rules, or 0.
	Unruled int `json:"unruled,omitempty"`
	// Inherited is the FirstSeen of a former name that no longer leads to the table, or 0.
	Inherited int `json:"inherited,omitempty"`
}

// KeyPart is one argument of `_by_pk`: a column, under the name and type of one of its fields.
type KeyPart struct {
	Column ID     `json:"column"`
	Name   string `json:"name"`
	Type   Type   `json:"type"`
}

// Column is a column name that a table has or had.
type Column struct {
	Element
	Name string    `json:"name"`
	Def  ColumnDef `json:"def"`
	// Position is the place of Def among the source table's columns, from 0.
	Position int `json:"position,omitempty"`
	// Fields is the history of the types that the column was served as; the last is current.
	// A type that returns repeats its earlier name.
	Fields []Field `json:"fields"`
	// Relabelings is the history of its enum's labels, oldest first.
	Relabelings []Relabeling `json:"relabelings,omitempty"`
	// Expression is the SQL that computes a Restored column. It was written at ExpressionAt.
	Expression   string `json:"expression,omitempty"`
	ExpressionAt int    `json:"expressionAt,omitempty"`
	// InputLost marks a Restored column whose Expression reads a column that has since been removed.
	InputLost bool `json:"inputLost,omitempty"`

	// Original is the source's name for the column where another element had that Name first:
	// after a change of meaning, price_v2 stands for the source's price.
	Original string    `json:"original,omitempty"`
	Change   *Change   `json:"change,omitempty"`
	Takeover *Takeover `json:"takeover,omitempty"`
}

// Field is a column as published in GraphQL under one type.
type Field struct {
	Name  string `json:"name"`
	Type  Type   `json:"type"`
	Since Stamp  `json:"since"`
	// GraphQL is the type of a service's member. That of an input is the least strict that it has had.
	GraphQL string `json:"graphql,omitempty"`
	// Retired is set on a superseded field that a curator took out of the schema.
	Retired bool `json:"retired,omitempty"`
}

// Relation is one direction of a foreign key or link, as a field of the table that holds it.
type Relation struct {
	Name string `json:"name"`
	// Aggregate is the name of the aggregate field beside a to-many relation.
	Aggregate     string `json:"aggregate,omitempty"`
	Many          bool   `json:"many,omitempty"`
	Columns       []ID   `json:"columns"`
	Target        ID     `json:"target"`
	TargetColumns []ID   `json:"targetColumns"`
	// KeyTypes are the types in which the keys were compared when the relation was published.
	// Both sides are converted to them where Cast is set, or where their types have drifted apart.
	KeyTypes []Type `json:"keyTypes"`
	Cast     bool   `json:"cast,omitempty"`
	// Link marks a relation that no foreign key declares. It comes from qis.yaml, unless it is Curated.
	Link    bool `json:"link,omitempty"`
	Curated bool `json:"curated,omitempty"`
	// Enforced marks a to-one relation whose foreign key the source enforces.
	Enforced bool `json:"enforced,omitempty"`
	// Moved is when the columns of a Lost key came to refer to something else. The relation then cannot be followed.
	Moved Stamp `json:"moved,omitzero"`
	// Followed lists the columns that a Lost key went on referring to, when others took their names.
	Followed []ID `json:"followed,omitempty"`
	// Lost is when the foreign key was dropped. Unless it has Moved, the relation still joins on its columns.
	Lost    Stamp `json:"lost,omitzero"`
	Retired bool  `json:"retired,omitempty"`
}

// Shortcut is a field that stands for a to-many relation of its table, First, and so is served just as long as that is.
type Shortcut struct {
	Name  string `json:"name"`
	First string `json:"first"`
	// Then is the to-one relation that leads on from a table which only joins two others.
	// Without it, First has at most one row, and the field gives that.
	Then string `json:"then,omitempty"`
}

// Relation finds a relation of the table by its name.
func (t *Table) Relation(name string) *Relation {
	return find(t.Relations, func(r *Relation) bool { return r.Name == name })
}

// Table finds the table element of a name.
func (s *Source) Table(name TableName) *Table {
	return find(s.Tables, func(t *Table) bool { return t.Name == name })
}

// Column finds the column element that users call by a name. For a name in the source, see Holder.
func (t *Table) Column(name string) *Column {
	return find(t.Columns, func(c *Column) bool { return c.Name == name })
}

// ColumnByID finds a column element of the table.
func (t *Table) ColumnByID(id ID) *Column {
	return find(t.Columns, func(c *Column) bool { return c.ID == id })
}

// SourceNames gives the names that some columns of the table have in their source.
func (t *Table) SourceNames(columns []ID) []string {
	names := make([]string, len(columns))
	for i, id := range columns {
		names[i] = t.ColumnByID(id).Def.Name
	}
	return names
}

// Current is the field that serves the column as it is now.
func (c *Column) Current() Field { return c.Fields[len(c.Fields)-1] }

// FieldAt is the field that was current at a catalog version, or the first if the column came later.
func (c *Column) FieldAt(version int) Field {
	for _, field := range slices.Backward(c.Fields) {
		if field.Since.Version <= version {
			return field
		}
	}
	return c.Fields[0]
}

// NonNull reports whether reading the column as a type is sure to give a value.
func (c *Column) NonNull(as Type) bool {
	present := c.Status == Live || c.Status == Renamed
	lossless := as == c.Def.Type || (as.Is(BigInt, Decimal) && c.Def.Type.Integer())
	return present && lossless && as == c.Current().Type && c.Def.NotNull && !c.Def.Lossy
}

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}
