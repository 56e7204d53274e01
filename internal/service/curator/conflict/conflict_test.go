package conflict

import (
	"strings"
	"testing"
)

func TestProposals(t *testing.T) {
	for _, c := range []struct {
		pairs    string
		numeric  bool
		count    int
		proposal string
	}{
		{"1.0=1.00|2=2", true, 0, ""},
		{"18.72=10.00|37.44=20.00|6.23=3.33", true, 3, "A constant factor: a.x = b.x * 1.872."},
		{"0=0|1000=1|3000=3", true, 2, "A constant factor: a.x = b.x * 1000."},
		{"20=293.15|0=273.15", true, 2, "A constant offset: a.x = b.x - 273.15."},
		{"4=2", true, 1, ""},
		{"1=2|5=7|9=3", true, 3, ""},
		{"Ab=AB|c=c", false, 1, "a.x and b.x differ only in case: apply lower() to both."},
		{"a b= a  b", false, 1, "a.x and b.x differ only in spacing: apply trim() or replace() to both."},
		{"M=male|F=female|M=male", false, 3, "A one-to-one code table: a.x = CASE b.x WHEN 'female' THEN 'F' WHEN 'male' THEN 'M' END."},
		{"M=male|F=male|M=male", false, 3, ""},
		{"a=b|c=d", false, 2, ""},
		{"a=a|a=a|b=c", false, 1, ""},
	} {
		rows := []Row{{Values: []*string{nil, new("7")}}}
		for text := range strings.SplitSeq(c.pairs, "|") {
			first, second, _ := strings.Cut(text, "=")
			rows = append(rows, Row{Values: []*string{&first, &second}})
		}
		found := Find("x", c.numeric, []string{"a", "b"}, rows)
		if found == nil {
			found = &Conflict{}
		}
		if found.Count != c.count || found.Proposal != c.proposal {
			t.Errorf("%s: got %d, %q; want %d, %q", c.pairs, found.Count, found.Proposal, c.count, c.proposal)
		}
	}
}
