//go:build linux

package simulation

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"qis/internal/testkit/testproc"
)

// episode is one seed: a new database and catalog, and a few migrations. It ends at its first fault.
type episode struct {
	*database
	t      *testing.T
	seed   int
	counts *tally
	folder string
	// qis is nil while it is down.
	qis *process

	// Each has its own stream, so that an answer which depends on timing does not change the later migrations.
	plan    *rand.Rand
	rows    *rand.Rand
	clients *rand.Rand
	curator *rand.Rand

	tables   map[string]*table
	subjects map[string]*subject
	// stages are the labels that item.stage still has, as they were first spelled.
	stages []string
	// firstSpelling leads from a renamed label to the one that clients know.
	firstSpelling map[value]value
	// ownerMoved says that item.owner_id no longer refers to an owner.
	ownerMoved bool
	// priceStep is 100 where all prices are whole dollars, which still fit the old type after a rescale.
	priceStep int
	clock     moment
	serial    int

	queued   []string
	triggers []string
	// harmed are the fields whose meaning the present migration has changed.
	harmed []*field
	// truths keeps each subject's rows until the next change.
	truths  map[*subject][]row
	history []string
	faults  []string
}

func newEpisode(t *testing.T, seed int, counts *tally) *episode {
	stream := func(n uint64) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), n)) }
	e := &episode{
		t: t, seed: seed, counts: counts, folder: t.TempDir(),
		plan: stream(1), rows: stream(2), clients: stream(3), curator: stream(4),
		tables: map[string]*table{}, subjects: map[string]*subject{}, truths: map[*subject][]row{},
		stages: stages, firstSpelling: map[value]value{},
		clock: moment(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC).Unix()),
	}
	e.priceStep = pick(e.rows, []int{1, 100})
	e.database = openDatabase(t, engines[seed%len(engines)], e.folder, chance(e.plan, 50))
	t.Cleanup(func() { e.stop(syscall.SIGKILL) })
	testproc.Check(t, os.WriteFile(filepath.Join(e.folder, "qis.yaml"), fmt.Appendf(nil, settings, e.url), 0o600))
	return e
}

// migration is a kind of change. Its function returns false, having done nothing, if the schema leaves it nothing to change.
type migration struct {
	kind string
	// on lists its engines, or none for all.
	on    []engine
	apply func(*episode) bool
}

func (e *episode) play(count int) {
	e.createFirstSchema()
	e.start()
	e.checkQuiet()
	for range count {
		e.liveNormally()
		if chance(e.plan, 10) {
			e.stop(pick(e.plan, stopSignals))
		}
		if !e.migrate() {
			return
		}
		if e.qis == nil {
			e.start()
			e.traffic()
		}
		e.checkQuiet()
		e.curate()
	}
}

// liveNormally lets some of qis's intervals pass, as they do between real migrations, so that it has seen the rows.
func (e *episode) liveNormally() {
	for range 3 {
		e.churn()
		time.Sleep(*watch)
	}
}

func (e *episode) migrate() bool {
	wanted := regexp.MustCompile(*only)
	e.harmed = nil
	e.note("")
	for range 1000 {
		group := "harmless: "
		m := pick(e.plan, harmless)
		if chance(e.plan, 50) {
			group = "harmful: "
			m = pick(e.plan, harmful)
		}
		if !wanted.MatchString(group+m.kind) || m.on != nil && !slices.Contains(m.on, e.engine) {
			continue
		}
		e.note("-- %s%s", group, m.kind)
		if m.apply(e) {
			e.counts.addMigration(group+m.kind, e.engine)
			return true
		}
		e.history = e.history[:len(e.history)-1]
	}
	return false
}

var stopSignals = []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL}

func (e *episode) stop(signal syscall.Signal) {
	if e.qis == nil {
		return
	}
	e.note("-- qis is %s", signal)
	e.qis.stop(signal)
	e.qis = nil
}

// start starts qis, unless it runs.
func (e *episode) start() {
	if e.qis != nil {
		return
	}
	if _, err := os.Stat(logPath(e.folder)); err == nil {
		e.count(restarted)
	}
	e.note("-- qis starts")
	var err error
	e.qis, err = serve(e.folder)
	e.require(err)
}

func (e *episode) queue(format string, args ...any) {
	statement := fmt.Sprintf(format, args...)
	e.queued = append(e.queued, statement)
	e.note("%s;", statement)
}

// queueRows queues a statement that is no part of a migration.
func (e *episode) queueRows(format string, args ...any) {
	statement := fmt.Sprintf(format, args...)
	e.queued = append(e.queued, statement)
	if *showRows {
		e.note("  %s;", statement)
	}
}

func (e *episode) commit() {
	err := e.execute(e.queued)
	e.queued = nil
	clear(e.truths)
	e.require(err)
}

// step commits a step of a migration. Rows then change and requests come, with or without time for the watcher to look.
func (e *episode) step() {
	e.commit()
	e.churn()
	pause := chance(e.plan, 20)
	restart := chance(e.plan, 3)
	signal := pick(e.plan, stopSignals)
	if e.qis == nil {
		return
	}
	if restart {
		e.stop(signal)
		e.start()
	}
	if pause {
		e.note("-- a pause")
		time.Sleep(*watch * 3 / 2)
	}
	e.traffic()
}

// maybeStep ends a step, or leaves what is queued to go with the next.
func (e *episode) maybeStep() {
	if chance(e.plan, 50) {
		e.step()
	}
}

// traffic sends all kinds of request in a random order, since only the first may meet the change.
func (e *episode) traffic() {
	e.note("-- requests")
	var requests []func()
	for _, r := range e.randomReads() {
		requests = append(requests, func() { e.checkRead(r) })
	}
	for range 3 {
		requests = append(requests, e.checkRandomWrite)
	}
	requests = append(requests, func() { e.searchForLeaks(pick(e.clients, restricted)) })
	for _, i := range e.clients.Perm(len(requests)) {
		requests[i]()
	}
	e.reportFaults()
}

func (e *episode) note(format string, args ...any) {
	e.history = append(e.history, fmt.Sprintf(format, args...))
}

func (e *episode) count(line outcome) { e.counts.add(line, e.engine) }

func (e *episode) fault(kind outcome, format string, args ...any) {
	e.count(kind)
	e.faults = append(e.faults, fmt.Sprintf("FAULT (%s): %s", kind, fmt.Sprintf(format, args...)))
}

func (e *episode) require(err error) {
	if err != nil {
		said, _ := os.ReadFile(logPath(e.folder))
		e.fault(broken, "%v\nqis's log ends:\n%s", err, said[max(0, len(said)-3000):])
		e.reportFaults()
		e.t.FailNow()
	}
}

// reportFaults prints any faults after the statements that led to them, and ends the episode.
func (e *episode) reportFaults() {
	if len(e.faults) == 0 {
		return
	}
	e.t.Errorf("seed %d on %s; run it alone with -first-seed %[1]d -migrations %[3]d -length %[3]d -only %q\n%s\n\n%s",
		e.seed, e.engine, *length, *only, strings.Join(e.history, "\n"), strings.Join(e.faults[:min(3, len(e.faults))], "\n"))
	if !*keepGoing {
		e.t.FailNow()
	}
	e.faults = nil
	e.history = []string{"-- after the last fault"}
}

// ask sends a request, and checks what holds for every response: each error has a code, and nothing hidden shows.
func (e *episode) ask(as *role, document string) *response {
	r, err := e.qis.post(as.login, document)
	e.require(err)
	for _, failure := range r.Errors {
		if code := failure.Extensions.Code; code == "" || code == "INTERNAL" {
			e.fault(broken, "%s sent %s\n  and got %s", as.name, document, r.summary())
		}
	}
	if hidden := as.hiddenIn(r.body); hidden != "" {
		e.fault(leak, "%s sent %s\n  and saw %s in %s", as.name, document, hidden, r.summary())
	}
	return r
}

// eventually tries until a condition holds. Its deadline only ends an episode that has failed.
func eventually(holds func() bool) bool {
	deadline := time.Now().Add(30 * *watch)
	for !holds() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(*watch / 2)
	}
	return true
}
