package versioning

import (
	"slices"

	"qis/catalog"
)

// Decision is something that a curator has settled about a table or column.
type Decision string

// The decisions, in the order in which Undo takes them back.
const (
	DecidedRetirement Decision = "RETIREMENT"
	DecidedExpression Decision = "EXPRESSION"
	DecidedAcceptance Decision = "ACCEPTANCE"
	DecidedRename     Decision = "RENAME"
	DecidedAnswer     Decision = "ANSWER"
)

// DecisionOn is what Undo would take back of a column, or for nil of the table. It is empty if there is nothing.
func DecisionOn(source *catalog.Source, table *catalog.Table, column *catalog.Column) Decision {
	element := &table.Element
	decision := tableDecision(source, table)
	if column != nil {
		element = &column.Element
		decision = columnDecision(column)
	}
	switch {
	case element.Retired != 0:
		return DecidedRetirement
	case decision == "" && lastAnswer(source, table, column) >= 0:
		return DecidedAnswer
	}
	return decision
}

func columnDecision(column *catalog.Column) Decision {
	switch {
	case column.Status == catalog.Restored:
		return DecidedExpression
	case column.Change != nil && column.Change.Accepted != 0, column.Takeover != nil && !column.Takeover.Open():
		return DecidedAcceptance
	case column.Status == catalog.Renamed:
		return DecidedRename
	}
	return ""
}

func tableDecision(source *catalog.Source, table *catalog.Table) Decision {
	switch {
	case table.Status == catalog.Renamed && (table.RenameConfirmed || source.Epoch == "" && table.RenameAccepted == 0):
		return DecidedRename
	case table.Status == catalog.Renamed && table.RenameAccepted != 0, table.Status == catalog.Live && table.Admitted != 0:
		return DecidedAcceptance
	}
	return ""
}

// lastAnswer is the place among a source's Answers of the last one about a column or table, or -1.
func lastAnswer(source *catalog.Source, table *catalog.Table, column *catalog.Column) int {
	name := ""
	if column != nil {
		name = column.Def.Name
	}
	for i, answer := range slices.Backward(source.Answers) {
		if answer.Table == table.Def.Name && answer.Column == name {
			return i
		}
	}
	return -1
}

// RevisionOf changes with each decision about a column, or for nil about the table, and with what a decision rests on. Notes leave it alone.
func RevisionOf(source *catalog.Source, table *catalog.Table, column *catalog.Column) string {
	decision := DecisionOn(source, table, column)
	answer := ""
	if i := lastAnswer(source, table, column); i >= 0 {
		answer = source.Answers[i].Choice
	}
	if column == nil {
		return catalog.RevisionOf(decision, answer, table.Status, table.Deprecation, table.Def.Name, table.Takeover)
	}
	return catalog.RevisionOf(decision, answer, column.Status, column.Deprecation, column.Def.Name, column.Def.Type, column.Expression, column.Takeover)
}
