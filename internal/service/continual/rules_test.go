package continual_test

import (
	"testing"
	"time"
)

const (
	day    = 24 * time.Hour
	frogs  = `graphql: "{ north_frog { id species } }", trigger: "@every 1h"`
	counts = `graphql: "{ north_frog_groups(by: [species]) { key { species } aggregate { count } } }"`
)

func TestCountDailyTellAtAHundredMoreAndStopInOctober(t *testing.T) {
	l := newLab(t)
	l.save(counts + `, trigger: "0 6 * * *", timeZone: "America/Chicago", notify: {growth: 100}, end: {until: "2030-10-31"}`)
	l.shows("nextRun sheets { rows }", `{"nextRun":"2030-10-02T11:00:00Z","sheets":[{"rows":[{"species":"green","count":1},{"species":"wood","count":1}]}]}`)
	for range 40 {
		l.addFrogs(9)
		l.pass(day)
	}
	// The clock is at 07:00 in Chicago each day, so the last run is that of 31 October.
	l.shows("runs state nextRun", `{"runs":31,"state":"ENDED","nextRun":null}`)
	l.news(0, "q has grown by 108 rows, and has 110 rows.", "q has grown by 108 rows, and has 218 rows.", "q has ended: its last day has passed.")
	l.expect(`{ qis { continualQuery(name: "q") { notifications { changes { changed before } } } } }`,
		`"changed":[{"species":"wood","count":217}],"before":[{"species":"wood","count":109}]`)
}

func TestChangesAndHistory(t *testing.T) {
	l := newLab(t)
	l.save(frogs + ", history: 3")
	for range 5 {
		l.pass(time.Hour)
	}
	l.shows("runs history { number }", `{"runs":6,"history":[{"number":6},{"number":1}]}`)
	l.exec("north", `DELETE FROM frog WHERE id = 1; UPDATE frog SET species = 'tree'; INSERT INTO frog (id, species) VALUES (3, 'green')`)
	l.pass(time.Hour)
	l.shows("latest latestRun { changes { added changed before removed } }",
		`{"latest":{"north_frog":[{"id":2,"species":"tree"},{"id":3,"species":"green"}]},"latestRun":{"changes":[{`+
			`"added":[{"id":3,"species":"green"}],"changed":[{"id":2,"species":"tree"}],"before":[{"id":2,"species":"wood"}],"removed":[{"id":1,"species":"green"}]}]}}`)
	l.news(0, "q has 2 rows: 2 added, 0 changed, 0 removed.", "q has 2 rows: 1 added, 1 changed, 1 removed.")

	for range 10 {
		l.addFrogs(1)
		l.pass(time.Hour)
	}
	l.shows("history { rowCount } notifications { number }",
		`{"history":[{"rowCount":12},{"rowCount":11},{"rowCount":10}],"notifications":[{"number":10},{"number":11},{"number":12}]}`)
	l.keeps(3, 3)
	l.expect(`mutation { qisDeleteContinualQuery(name: "q") }`)
	l.keeps(0, 0)
}

func TestEachRunUntilEnoughRuns(t *testing.T) {
	l := newLab(t)
	l.save(frogs + ", notify: {when: EACH_RUN}, end: {runs: 2}")
	l.pass(time.Hour)
	l.pass(time.Hour)
	l.news(1, "q has 2 rows.", "q has ended: it has had 2 results.")
	l.expect(`mutation { qisRunContinualQuery(name: "q") { name } }`, "has ended, since it has had 2 results")
}

func TestScheduledNotificationSumsUpTheRunsBetween(t *testing.T) {
	l := newLab(t)
	l.save(frogs + `, notify: {schedule: "30 14 * * *"}`)
	l.pass(150 * time.Minute)
	for range 24 {
		l.addFrogs(1)
		l.pass(time.Hour)
	}
	l.news(0, "q has 2 rows.", "q has 26 rows: 24 added, 0 changed, 0 removed.")
}

func TestConditions(t *testing.T) {
	l := newLab(t)
	l.save(frogs + `, notify: {condition: "count(*) > 3"}, end: {condition: "select 1 from added where species = 'tree'"}`)
	for _, more := range []int{1, 0, 1, 0, 1} {
		if more > 0 {
			l.addFrogs(more)
		}
		l.pass(time.Hour)
	}
	l.news(0, "q meets its condition, and has 4 rows: 1 added, 0 changed, 0 removed.", "q meets its condition, and has 5 rows: 1 added, 0 changed, 0 removed.")
	l.exec("north", `DELETE FROM frog; INSERT INTO frog (id, species) VALUES (9, 'tree')`)
	l.pass(time.Hour)
	l.news(2, "q has ended: its condition to end holds.")

	l.save(frogs + `, notify: {condition: "10 / (count(*) - 1) > 1"}`)
	l.news(3, "q failed: the condition to notify on: division by zero.")
}

func TestStoredQueryWithVariablesAndItsOwnCount(t *testing.T) {
	l := newLab(t)
	l.expect(`mutation { qisSaveQuery(name: "tally", sql: "SELECT species, count(*) AS n FROM north.frog WHERE id >= :least GROUP BY 1") { name } }`)
	l.save(`storedQuery: "tally", variables: {least: 2}, trigger: "hourly", key: ["species"], notify: {growth: 5, countColumn: "n"}`)
	l.addFrogs(5)
	l.pass(time.Hour)
	l.news(0, "q has grown by 5 rows, and has 6 rows.")
	l.expect(`mutation { qisDeleteQuery(name: "tally") { name } }`, "continual query q would be broken")
}

func TestPauseResumeAndMissedRuns(t *testing.T) {
	l := newLab(t)
	l.save(frogs)
	l.pass(10*time.Hour + time.Minute)
	l.shows("runs nextRun", `{"runs":2,"nextRun":"2030-10-01T23:00:00Z"}`)
	l.expect(`mutation { qisPauseContinualQuery(name: "q") { state nextRun } }`, `{"state":"PAUSED","nextRun":null}`)
	l.pass(day)
	l.expect(`mutation { qisRunContinualQuery(name: "q") { name } }`)
	l.pass(0)
	l.pass(day)
	l.shows("runs state", `{"runs":3,"state":"PAUSED"}`)
	l.expect(`mutation { qisResumeContinualQuery(name: "q") { name } }`)
	l.pass(0)
	l.shows("runs state", `{"runs":4,"state":"WAITING"}`)
}

func TestSubscribersGetTheLatestAtOnceAndEachNotification(t *testing.T) {
	l := newLab(t)
	l.save(`graphql: "{ north_frog_aggregate { aggregate { count } } }", trigger: "@every 1h"`)
	latest, each := l.subscribe(`subscription { qisContinualQuery(name: "q") { latest } }`), l.subscribe(`subscription { qisNotifications(name: "q", after: 0) { number rowCount } }`)
	l.hears(latest, `"count":2`)
	l.hears(each, `{"number":1,"rowCount":2}`)
	l.pass(time.Hour)
	l.addFrogs(1)
	l.pass(time.Hour)
	l.hears(latest, `"count":3`)
	l.hears(each, `{"number":2,"rowCount":3}`)
	l.expect(`mutation { qisDeleteContinualQuery(name: "q") }`)
	l.hears(latest, "")
	l.hears(l.subscribe(`subscription { qisContinualQuery(name: "q") { latest } }`), `no continual query named \"q\"`)
}

func TestMistakes(t *testing.T) {
	l := newLab(t)
	for arguments, want := range map[string]string{
		`trigger: "daily"`: "give either",
		`graphql: "{ north_frog { id } }", trigger: " "`:           "give a trigger",
		`graphql: "{ north_frog { idd } }", trigger: "daily"`:      `Cannot query field \"idd\"`,
		`graphql: "mutation { __typename }", trigger: "daily"`:     "no mutation",
		`graphql: "{ __typename }", trigger: "daily"`:              "selects no data",
		`storedQuery: "nope", trigger: "daily"`:                    `named \"nope\"`,
		frogs + `, variables: {x: 1}`:                              `no parameter \"x\"`,
		frogs + `, variables: [1]`:                                 "must be an object",
		frogs + `, notify: {when: GROWTH}`:                         "give the growth",
		frogs + `, notify: {growth: 0}`:                            "at least 1",
		frogs + `, notify: {growth: 1, schedule: "daily"}`:         "one rule",
		frogs + `, notify: {growth: 1, countColumn: "species"}`:    "whole numbers",
		frogs + `, notify: {condition: "idd > 1"}`:                 "line 1, column 1: unknown column idd",
		frogs + `, notify: {condition: "count(*)"}`:                "true or false",
		frogs + `, end: {condition: "SELECT * FROM north.frog"}`:   "unknown table north.frog",
		frogs + `, end: {until: "31/10/2030"}`:                     "write a day",
		frogs + `, end: {until: "2030-09-30"}`:                     "has passed",
		frogs + `, key: ["ID"]`:                                    "its columns are id, species",
		frogs + `, history: 101`:                                   "from 1 to 100",
		frogs + `, webhook: {url: "http://localhost", secret: ""}`: "may not go to localhost",
	} {
		l.expect(`mutation { qisSaveContinualQuery(name: "q", `+arguments+`) { name } }`, want, "BAD_USER_INPUT")
	}
	l.expect(`mutation { qisSaveContinualQuery(name: "a b", `+frogs+`) { name } }`, "ASCII letters")
	l.expect(`{ qis { continualQueries { name } } }`, `[]`)
}
