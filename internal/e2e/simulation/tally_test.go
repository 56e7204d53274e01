//go:build linux

package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
)

// outcome is a line of the table of counts.
type outcome string

const (
	applied        outcome = "migrations"
	restarted      outcome = "restarts"
	right          outcome = "answers right"
	declared       outcome = "answers declared by a notice"
	refused        outcome = "answers refused with a code"
	probed         outcome = "searches for hidden values"
	written        outcome = "writes in place"
	writeDeclared  outcome = "writes to a column declared unconfirmed"
	writeRefused   outcome = "writes refused"
	meaningChanged outcome = "columns whose meaning changed"
	found          outcome = "  found"
	unconfirmed    outcome = "  unconfirmed"
	foundLate      outcome = "  read in the new unit until qis looked again"
	proposed       outcome = "expressions proposed"
	proposedRight  outcome = "  right"
	decided        outcome = "curator's decisions"
	undone         outcome = "  undone"
	falseAlarm     outcome = "false alarms"
	counterDoubted outcome = "  besides: a counter replaced unseen, left unconfirmed"
	wrong          outcome = "wrong answers"
	leak           outcome = "leaks"
	misplaced      outcome = "misplaced writes"
	broken         outcome = "other faults"
)

var outcomes = []outcome{
	applied, restarted, right, declared, refused, probed, written, writeDeclared, writeRefused,
	meaningChanged, found, unconfirmed, foundLate, proposed, proposedRight, decided, undone,
	falseAlarm, counterDoubted, wrong, leak, misplaced, broken,
}

// tally counts by engine, for all episodes.
type tally struct {
	mutex    sync.Mutex
	kinds    map[string]map[engine]int
	outcomes map[outcome]map[engine]int
}

func newTally() *tally {
	return &tally{kinds: map[string]map[engine]int{}, outcomes: map[outcome]map[engine]int{}}
}

func increment[K comparable](counts map[K]map[engine]int, line K, on engine) {
	if counts[line] == nil {
		counts[line] = map[engine]int{}
	}
	counts[line][on]++
}

func (t *tally) add(line outcome, on engine) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	increment(t.outcomes, line, on)
}

func (t *tally) addMigration(kind string, on engine) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	increment(t.kinds, kind, on)
	increment(t.outcomes, applied, on)
}

func (t *tally) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(name string, n map[engine]int) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", name, n[postgres], n[mariadb], n[sqlite], n[postgres]+n[mariadb]+n[sqlite])
	}
	fmt.Fprintf(table, "\t%s\t%s\t%s\tall\n", postgres, mariadb, sqlite)
	for _, kind := range slices.Sorted(maps.Keys(t.kinds)) {
		line(kind, t.kinds[kind])
	}
	fmt.Fprintln(table, "\t\t\t\t")
	for _, name := range outcomes {
		line(string(name), t.outcomes[name])
	}
	_ = table.Flush()
	return text.String()
}
