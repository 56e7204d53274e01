package lower_test

import (
	"strings"
	"testing"

	"qis/internal/engine/lower"
	"qis/internal/limits"
	"qis/query"
)

func TestUnknownRoot(t *testing.T) {
	api := library(t)
	for _, c := range []struct {
		text, name string
		onQuery    bool
	}{
		{`{ version crm_lead { id } }`, "crm_lead", true},
		{`{ alias: bok { id } }`, "bok", true},
		{`{ ...root } fragment root on Query { crm_lead }`, "crm_lead", true},
		{`mutation { insert_crm_lead }`, "insert_crm_lead", false},
		{`subscription { crm_lead }`, "crm_lead", false},
		{`query($w: crm_bool_exp) { version }`, "crm_bool_exp", false},
		{`{ book { ... on crm_lead { id } } }`, "crm_lead", false},
		{`{ book { ...lead } } fragment lead on crm_lead { id }`, "crm_lead", false},
		{`{ version book { colour } }`, "", false},
		{`{ book(colour: 1) { id } }`, "", false},
		{`{ book {`, "", false},
	} {
		_, errs := lower.Parse(api.Schema, c.text)
		if len(errs) == 0 {
			t.Errorf("%s is valid", c.text)
		}
		var name string
		var onQuery bool
		for i := 0; i < len(errs) && name == ""; i++ {
			name, onQuery = lower.UnknownRoot(errs[i])
		}
		if name != c.name || onQuery != c.onQuery {
			t.Errorf("%s: got %q and %v, want %q and %v", c.text, name, onQuery, c.name, c.onQuery)
		}
	}
}

func TestDocumentsAreMeasured(t *testing.T) {
	api := library(t)
	for _, c := range []struct {
		limit      string
		set        func(*limits.Limits)
		fits, over string
	}{
		{"deep", func(l *limits.Limits) { l.Depth = 2 }, `{ book { author { id } } }`, `{ book { author { books { id } } } }`},
		{"aliases", func(l *limits.Limits) { l.Aliases = 1 }, `{ book { a: id } }`, `{ book { a: id b: id } }`},
		{"times", func(l *limits.Limits) { l.Repeats = 2 }, `{ book { id id } }`, `{ book { id id ... { id } } }`},
		{"tokens", func(l *limits.Limits) { l.Tokens = 6 }, `{ book { id } }`, `{ book { id pages } }`},
		{"selections", func(l *limits.Limits) { l.Selections = 5 }, `{ book { ...f } } fragment f on book { id }`, `{ a: book { ...f } b: book { ...f } } fragment f on book { id }`},
	} {
		most := limits.Default
		c.set(&most)
		if _, errs := lower.ParseWithin(api.Schema, c.fits, &most); errs != nil {
			t.Errorf("%s: %v", c.fits, errs)
		}
		_, errs := lower.ParseWithin(api.Schema, c.over, &most)
		if len(errs) != 1 || errs[0].Extensions["code"] != query.LimitExceeded || !strings.Contains(errs[0].Message, c.limit) {
			t.Errorf("%s: got %v, want an error with %q", c.over, errs, c.limit)
		}
	}
}

func TestValidationStopsAfterTwentyErrors(t *testing.T) {
	var fields string
	for letter := 'a'; letter <= 'z'; letter++ {
		fields += " no_" + string(letter)
	}
	if _, errs := lower.Parse(library(t).Schema, "{"+fields+"}"); len(errs) != 20 {
		t.Errorf("got %d errors", len(errs))
	}
}
