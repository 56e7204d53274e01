// Package route plans how a selection is got from subgraphs and tables. A plan is data: it says for each object in
// an answer what further fetches that object calls for. Package gather follows it, and batches those of all objects.
package route

import (
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/query"
)

// Plan is immutable.
type Plan struct {
	*selection.Operation
	// Stages start from the root object, and each is finished before the next begins. Only a mutation has several.
	Stages []*Solution
	// Answers says how to read each subgraph's answers, and Names the data in them.
	Answers, Names []*Names
	// Errors are those of the fields that no subgraph can give any longer.
	Errors []*query.Error
	// Digest is equal for two plans of one operation only if they send the same requests.
	Digest string
	// Size estimates the bytes that it takes.
	Size int
}

// Solution says how to complete an object that has just come from some subgraph.
type Solution struct {
	ID       int32
	Branches []*Branch
	// Typed says that the object comes with its type, which chooses the branch. Otherwise there is only one.
	Typed bool
	// Assumed is the interface that stands for the object's type, where that need never be found.
	Assumed *compose.Type
	// Busy is false where nothing is left to do, here or further in.
	Busy bool

	byType map[int32]*Branch
	at     place
	estimate
	// left is what cannot be got from here, or nil. The parent object may get it from another subgraph.
	left    *selection.Set
	printed *text
}

// estimate is what a part of a plan takes.
type estimate struct {
	// cost counts fetches, and depth the waves of them that follow each other.
	cost, depth int
	// missing counts the fields that are left, and later those that come with a later fetch.
	missing, later int
}

// Branch is nil for a type of which nothing is wanted.
func (s *Solution) Branch(typeID int32) *Branch {
	if !s.Typed {
		return s.Branches[0]
	}
	return s.byType[typeID]
}

// Branch is the solution for objects of one type.
type Branch struct {
	Type *compose.Type
	// Picks come with the object, and Jumps fetch the rest.
	Picks  []*Pick
	Jumps  []*Jump
	Failed []Failure
}

// Pick is a field that is part of some fetch. Sub is nil for a scalar.
type Pick struct {
	Field *selection.Field
	Sub   *Solution

	from compose.Resolver
}

// Failure is a field that is null without being asked for, with an error or a notice.
type Failure struct {
	Key    int32
	Err    *query.Error
	Notice *query.Notice
}

// Kind says what a jump asks.
type Kind uint8

// The kinds of jump.
const (
	ToEntity Kind = iota // _entities, by a key of the object
	ToRoot               // root fields
	ToTables             // the root fields that the plan for the tables gives
	ToLookup             // an object of a service, by the key in a row
	ToRows               // rows of a table, by fields of the object
)

// Jump is a fetch of more fields for an object.
type Jump struct {
	Kind Kind
	// Wait is how many waves pass, after the object has come, before all that the jump needs is there.
	Wait int
	// Needs are sent for the object. The first KeyCount of them identify it.
	Needs    []*selection.Field
	KeyCount int
	// Then completes the object once the answer has been merged into it. Keys are the places that the answer fills.
	Then *Solution
	Keys []int32
	// Part is nil for tables.
	Part *Part
	// Link is the field that a ToLookup or a ToRows fills.
	Link *selection.Field
	// Names says how to read what tables answer.
	Names *Names
	// Apart are the jumps that were merged into this one, for an object that has only some of its needs.
	Apart []*Jump

	to *approach
	// feeds says that another jump needs some of the answer.
	feeds bool
}

// Part is what a jump adds to a request. Jumps that would send the same share one, and so its batch.
type Part struct {
	Subgraph int
	// Alias names its answer, and the variable of its representations, unless it is the first in a request.
	Alias string
	// Key is the place of that answer in the data.
	Key int32
	// Typename is the subgraph's name for the entities' type.
	Typename  string
	Selection string
	Variables []*Variable
	Fragments []*Fragment
	// Needs are the fields of a key that comes from a row.
	Needs []*selection.Field
	Via   *Via
}

// Via is a root field that finds objects by their keys.
type Via struct {
	Field     string
	Arguments []Parameter
	// List says that it takes a list of keys, and gives a list of objects. Otherwise it is called once for each key,
	// up to ViaBatch times in a request, under the aliases of ViaAlias.
	List bool
	Keys []int32
}

// ViaBatch bounds the calls in one request, since services bound the aliases and the cost of a query.
const ViaBatch = 50

// Parameter is an argument of a Via, with its type as the service spells that, and as the graph names it.
type Parameter struct{ Name, Type, Named string }

// Variable carries an argument. Declaration is "$name:Type".
type Variable struct {
	Name, Declaration string
	Argument          *selection.Argument
}

// Fragment is the definition of a selection that is spread in several places.
type Fragment struct{ Text string }

// The places of the two members of an answer.
const (
	DataKey   = 1
	ErrorsKey = 2
)

// EntitiesKey is the place in the data of the first part of a request.
const EntitiesKey = -1
