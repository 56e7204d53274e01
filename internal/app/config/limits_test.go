package config_test

import (
	"strings"
	"testing"
	"time"

	"qis/internal/limits"
)

func TestARolesLimitsStartFromEveryones(t *testing.T) {
	got, err := load(t, `limits:
  roles:
    visitor: {depth: 3, rate: 600 / min, timeout: 2s}
    admin: {rate: none}
  rows: 20,000
  body: 1.5 MiB
  result: 64kb
  rate: 50/10s
sources:
  a: {url: a.db, timeout: 5s, statements: 4}
`)
	if err != nil {
		t.Fatal(err)
	}
	all := limits.Default
	all.Rows, all.Body, all.Result, all.Rate = 20_000, 3<<19, 64_000, limits.Rate{Count: 50, Per: 10 * time.Second}
	visitor, admin := all, all
	visitor.Depth, visitor.Rate, visitor.Timeout, admin.Rate = 3, limits.Rate{Count: 600, Per: time.Minute}, 2*time.Second, limits.Rate{}
	for role, want := range map[string]limits.Limits{"doctor": all, "visitor": visitor, "admin": admin} {
		if own := *got.Limits.Of(role); own != want {
			t.Errorf("%s:\n got %+v\nwant %+v", role, own, want)
		}
	}
	if own := got.Sources[0].Limits; own != (limits.Source{Timeout: 5 * time.Second, Statements: 4}) {
		t.Errorf("the source has %+v", own)
	}
}

func TestLimitsMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"depth: 0":               "from 1 to 100",
		"rows: 1,5":              "whole number",
		"memory: 4GB":            "from 1 MiB to 1900 MiB",
		"body: 8":                "with its unit",
		"rate: 100":              "such as 100/s",
		"roles: {a: {dept: 1}}":  `did you mean "depth"`,
		"roles: {a: {roles: 1}}": "unknown key",
	} {
		if _, err := load(t, "limits:\n  "+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
}
