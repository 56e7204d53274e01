package continual

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"qis/internal/engine/access"
)

// mostUndelivered is how many notifications may wait for a webhook before the query waits too.
const mostUndelivered = 1000

// Query is a continual query with all that has become of it. It is one record, so that each step is one transaction.
type Query struct {
	Definition
	Name string `json:"name"`
	// StoredAs is the name of its record, where another query had Name first.
	StoredAs string `json:"storedAs,omitempty"`
	// Edits counts the changes to its definition, on from the highest revision that was deleted before it was made.
	Edits int `json:"edits,omitempty"`
	// ID is never another query's, even one of the same name.
	ID       string    `json:"id"`
	Owner    Owner     `json:"owner"`
	Declared bool      `json:"declared,omitempty"`
	Saved    time.Time `json:"saved"`

	Paused bool `json:"paused,omitempty"`
	// Stopped and Ended are reasons.
	Stopped string    `json:"stopped,omitempty"`
	Ended   string    `json:"ended,omitempty"`
	EndedAt time.Time `json:"endedAt,omitzero"`

	// Asked is set while a run is wanted whatever the schedule says.
	Asked bool `json:"asked,omitempty"`
	// Due, DigestDue and Until are the times of the next run, the next scheduled notification and the end.
	Due       time.Time `json:"due,omitzero"`
	DigestDue time.Time `json:"digestDue,omitzero"`
	Until     time.Time `json:"until,omitzero"`
	Claim     *Claim    `json:"claim,omitempty"`

	Record
	Outbox Outbox `json:"outbox"`
	// Scope is the rights with which its results and notifications were read, or nil where that was not stored.
	Scope *access.Scope `json:"scope,omitempty"`
	// Unconfirmed is set from when it takes the claims of a newer token by itself, until its owner next saves or controls it.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Withheld is why this copy has no results, for a caller who may not see them.
	Withheld string `json:"-"`
}

// Revision rises with each change to the definition.
func (q *Query) Revision() int { return q.Edits + 1 }

// Record is what a query's runs have found.
type Record struct {
	// Runs is the history, oldest first.
	Runs    []Run `json:"runs,omitempty"`
	LastRun int   `json:"lastRun,omitempty"`
	// Results counts the runs that gave one and count towards End.Runs, and Failures those in a row that did not.
	Results  int `json:"results,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Latest is the last run that gave a result, and Told the one that the next notification is measured from.
	Latest *Run `json:"latest,omitempty"`
	Told   *Run `json:"told,omitempty"`
	// Held says that the condition to notify on was true of Latest.
	Held bool `json:"held,omitempty"`
	// Rights stands for those of the last run. Doubted, in a query with no Scope, says that Latest was read with others.
	Rights  string `json:"rights,omitempty"`
	Doubted bool   `json:"doubted,omitempty"`
}

// Claim is a replica's hold on a piece of work. Once it has lapsed, any replica may take the work over.
type Claim struct {
	Token   string    `json:"token"`
	Started time.Time `json:"started"`
	Until   time.Time `json:"until"`
	// Reads is set where the work includes a run, which has read Rows so far.
	Reads bool  `json:"reads,omitempty"`
	Rows  int64 `json:"rows,omitempty"`
	// Lapses counts the earlier holders that died at this work.
	Lapses int `json:"lapses,omitempty"`
}

func (c *Claim) is(other *Claim) bool { return c != nil && c.Token == other.Token }

// Owner is a caller as stored.
type Owner struct {
	Name   string          `json:"name"`
	Role   string          `json:"role"`
	Claims json.RawMessage `json:"claims,omitempty"`
	// Expires is that of the login which they last showed.
	Expires time.Time `json:"expires,omitzero"`
}

// OwnerOf is a caller as stored.
func OwnerOf(caller *access.Caller) Owner {
	claims, _ := json.Marshal(caller.Claims) // they came as JSON
	return Owner{caller.Name, caller.Role, claims, caller.Expires}
}

func (o Owner) equal(other Owner) bool {
	return o.Name == other.Name && o.Role == other.Role && bytes.Equal(o.Claims, other.Claims) && o.Expires.Equal(other.Expires)
}

func (o Owner) caller() *access.Caller {
	caller, decoder := &access.Caller{Name: o.Name, Role: o.Role, Expires: o.Expires}, json.NewDecoder(bytes.NewReader(o.Claims))
	decoder.UseNumber()
	_ = decoder.Decode(&caller.Claims) // there may be none
	return caller
}

// State is what a query is doing.
type State string

// The states.
const (
	Waiting State = "WAITING"
	Running State = "RUNNING"
	Paused  State = "PAUSED"
	Held    State = "HELD"
	Stopped State = "STOPPED"
	Ended   State = "ENDED"
)

// State says what the query is doing, and why if that needs saying.
func (q *Query) State() (State, string) {
	switch {
	case q.Ended != "":
		return Ended, q.Ended
	case q.Stopped != "":
		return Stopped, q.Stopped
	case q.Claim != nil && q.Claim.Reads:
		return Running, ""
	case q.Paused:
		return Paused, ""
	case q.Undelivered() >= mostUndelivered:
		return Held, fmt.Sprintf("%d notifications wait for the webhook", q.Undelivered())
	}
	return Waiting, ""
}

// scheduled reports whether the query's schedules are in force.
func (q *Query) scheduled() bool {
	return q.Ended == "" && q.Stopped == "" && !q.Paused && q.Undelivered() < mostUndelivered
}

// NextRun is zero where none is planned.
func (q *Query) NextRun() time.Time {
	if !q.scheduled() || q.over(q.Due) {
		return time.Time{}
	}
	return q.Due
}

func (q *Query) over(at time.Time) bool { return !q.Until.IsZero() && !at.Before(q.Until) }

func due(at, now time.Time) bool { return !at.IsZero() && !at.After(now) }

// wantsRun reports whether a turn taken now should include a run.
func (q *Query) wantsRun(now time.Time) bool {
	return !q.over(now) && (q.Asked || q.Claim != nil && q.Claim.Reads || q.scheduled() && due(q.Due, now))
}

// nextTurn is when the query next needs a replica, or zero for never.
func (q *Query) nextTurn() time.Time {
	switch {
	case q.Ended != "" || q.Stopped != "":
		return time.Time{}
	case q.Claim != nil:
		return q.Claim.Until
	case q.Asked:
		return q.Saved
	case q.scheduled():
		return earliest(q.Due, q.DigestDue, q.Until)
	}
	return q.Until
}

// earliest leaves out zero times.
func earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}

// part names a record that belongs to the query.
func (q *Query) part(number int) string { return fmt.Sprint(q.ID, "-", number) }
