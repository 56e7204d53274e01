package infer

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

// Inquiry gathers the questions of one table, and knows the answers that curators have given.
type Inquiry struct {
	Table   string
	Answers []catalog.Answer
	Open    []catalog.OpenQuestion
}

// Doubt is a kind of question.
type Doubt struct {
	Topic string
	catalog.Question
	// Choices start with the reading that is served until there is an answer.
	Choices []string
}

// Answer is the choice that has been made on a topic, or "". column is empty for a topic of the table.
func (q *Inquiry) Answer(column, topic string) string {
	for _, answer := range q.Answers {
		if answer.Table.Name == q.Table && answer.Column == column && answer.Topic == topic {
			return answer.Choice
		}
	}
	return ""
}

// Ask gives the reading to serve. Unless that is an answer, it notes the question, with the first cell that raised it.
func (q *Inquiry) Ask(column string, doubt Doubt, line int, cell string) string {
	if choice := q.Answer(column, doubt.Topic); choice != "" {
		return choice
	}
	subject := catalog.Subject{Table: catalog.TableName{Name: q.Table}, Column: column, Topic: doubt.Topic}
	if !slices.ContainsFunc(q.Open, func(open catalog.OpenQuestion) bool { return open.Subject == subject }) {
		evidence := fmt.Sprintf("line %d has %s", line, scalar.Excerpt(cell))
		q.Open = append(q.Open, catalog.OpenQuestion{Subject: subject, Question: doubt.Question, Evidence: evidence, Choices: doubt.Choices})
	}
	return doubt.Choices[0]
}

// Question is the first that is open about a column, or about the table for "".
func (q *Inquiry) Question(column string) catalog.Question {
	for _, open := range q.Open {
		if open.Column == column {
			return open.Question
		}
	}
	return catalog.Question{}
}
