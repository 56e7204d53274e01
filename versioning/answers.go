package versioning

import (
	"fmt"
	"slices"

	"qis/catalog"
)

// Answer settles a question of a file. The source's next capture reads the file as it says.
func (d *Draft) Answer(source string, answer catalog.Answer) error {
	s, err := d.subject(source, answer.Element())
	if err != nil {
		return err
	}
	s.source.Answers = slices.DeleteFunc(slices.Clone(s.source.Answers), func(a catalog.Answer) bool { return a.Subject == answer.Subject })
	s.source.Answers = append(s.source.Answers, answer)
	s.decide(Delta{Kind: Accepted, To: answer.Choice, Message: fmt.Sprintf("A curator answered the question of %s with %q.", s, answer.Choice)})
	return nil
}

// withdrawAnswer takes back the last answer about the element. It is false if there is none.
func (s subject) withdrawAnswer() bool {
	i := lastAnswer(s.source, s.named, s.column)
	if i >= 0 {
		s.source.Answers = slices.Concat(s.source.Answers[:i], s.source.Answers[i+1:])
	}
	return i >= 0
}

// takeFirstType gives a column that had never held a value the type of its first ones, under the name that it has.
func takeFirstType(table *catalog.Table, column *catalog.Column, found catalog.Type) {
	if column.Def.Inference != catalog.FromNothing || len(column.Fields) != 1 || column.Fields[0].Type != column.Def.Type {
		return
	}
	column.Fields = slices.Clone(column.Fields)
	column.Fields[0].Type = found
	table.Key = slices.Clone(table.Key)
	for i := range table.Key {
		if table.Key[i].Column == column.ID {
			table.Key[i].Type = found
		}
	}
}
