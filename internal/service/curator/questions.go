package curator

import (
	"context"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/versioning"
	"qis/versioning/repair"
)

// Question is an open question of a file.
type Question struct {
	Source, Element, Message string
	// Choices is empty where the file is a source server's, whose own curators must answer.
	Choices []string

	subject catalog.Subject
}

// Questions lists those of every table and column that the caller sees.
func (s *Service) Questions(ctx context.Context) (all []Question) {
	for _, source := range s.gateway.Catalog(ctx).Sources {
		if source.Detached || source.HoldsViews() {
			continue
		}
		for _, table := range source.Tables {
			if table.Status != catalog.Live {
				continue
			}
			all = s.appendQuestion(all, repair.Use{Source: source, Table: table})
			for _, column := range table.Columns {
				if column.Status == catalog.Live {
					all = s.appendQuestion(all, repair.Use{Source: source, Table: table, Column: column})
				}
			}
		}
	}
	return all
}

func (s *Service) appendQuestion(all []Question, use repair.Use) []Question {
	if use.Question().Message == "" {
		return all
	}
	question := Question{Source: use.Source.Name, Element: use.Element(), Message: use.Ambiguity().Message}
	source := s.gateway.Current().Sources.Find(use.Source.Name)
	if source == nil {
		return append(all, question)
	}
	if open, found := source.Health().Question(use.Subject()); found {
		question.Choices = open.Choices
		question.subject = open.Subject
		if use.Source.Export == nil { // or the cell may be in a row that must not leave the source
			question.Message += " (" + open.Evidence + ")"
		}
	}
	return append(all, question)
}

// AnswerQuestion settles the open question of a table or column, and reads the file again.
func (s *Service) AnswerQuestion(ctx context.Context, source, element, choice string) (*catalog.Source, error) {
	s.catchUpWith(ctx, source)
	answer, err := s.answerTo(ctx, source, element, choice)
	if err != nil {
		return nil, err
	}
	_, err = s.curateSource(ctx, "answer question", source, element, func(draft *versioning.Draft) error { return draft.Answer(source, answer) })
	if err != nil {
		return nil, err
	}
	return s.gateway.Capture(ctx, source)
}

func (s *Service) answerTo(ctx context.Context, source, element, choice string) (catalog.Answer, error) {
	c := s.gateway.Catalog(ctx)
	table, column, err := versioning.Resolve(c, source, element)
	if err != nil {
		return catalog.Answer{}, query.BadInput("%v", err)
	}
	if table == nil {
		return catalog.Answer{}, query.BadInput("name the table or column of %s whose question this answers", source)
	}
	// An answer changes rows and values, and so what a row rule lets through.
	if !isAdmin(ctx) && (c.Source(source).Export != nil || s.gateway.Current().Policies.Restricts(table.ID)) {
		return catalog.Answer{}, query.Errorf(query.Forbidden, "only an admin may answer this, since a row rule or an export may read the table")
	}
	open := s.appendQuestion(nil, repair.Use{Source: c.Source(source), Table: table, Column: column})
	switch {
	case len(open) == 0:
		return catalog.Answer{}, query.BadInput("%s has no open question", element)
	case len(open[0].Choices) == 0:
		return catalog.Answer{}, query.BadInput("the question of %s is to be answered where its file is read", element)
	case !slices.Contains(open[0].Choices, choice):
		return catalog.Answer{}, query.BadInput("%q is no answer to the question of %s: the choices are %s", choice, element, strings.Join(open[0].Choices, ", "))
	}
	return catalog.Answer{Subject: open[0].subject, Choice: choice}, nil
}
