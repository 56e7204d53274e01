package trino

import (
	"strings"
	"testing"

	"qis/internal/testkit/trinotest"
	"qis/query"
	"qis/sources/sourcetest"
)

func TestWitnessesAddNothingToThePlan(t *testing.T) {
	connector := connect(t, trinotest.New(t, "tpch").URL+"/tiny")
	c := sourcetest.Capture(t, connector)
	scan, column := c.Scan("nation")
	statement, err := c.Compile(query.Where(scan, query.Test(query.OpEq, column("nationkey"), column("regionkey"))), column("name"))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := connector.client.rows(t.Context(), "EXPLAIN "+statement.Text())
	if err != nil || strings.Count(plan[0][0], "Fragment ") != 1 {
		t.Errorf("%s has the plan %s, %v; want one stage", statement.Text(), plan, err)
	}
}
