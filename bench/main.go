// Command bench measures qis beside a hand-written handler and PostGraphile, and then at scale.
// It needs Linux, PostgreSQL's binaries, wrk, and Chinook in the folder that QIS_TEST_DATA names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	works      []work
	trials     []trial
	contenders []string
	duration   time.Duration
	rounds     int
	hold       bool
	// binary and against are paths of qis binaries, or empty.
	binary, against string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A closed pipe, as after "| head", must not end the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	chosen, err := parseFlags()
	if err == nil {
		err = run(ctx, chosen)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() (o options, err error) {
	only := flag.String("only", "speed,scale", "what to run, from q1 to q5 (together: speed) and distance, federation, join, csv, rest, cancel, tables (together: scale)")
	contenders := flag.String("contenders", strings.Join(contenderNames, ","), "who runs q1 to q5")
	flag.DurationVar(&o.duration, "duration", 3*time.Second, "length of one contender's turn, in whole seconds")
	flag.IntVar(&o.rounds, "rounds", 3, "turns for each contender; the median counts")
	flag.BoolVar(&o.hold, "hold", false, "set up and check the contenders, print their URLs and wrk commands, and wait")
	flag.Func("binary", "measure this qis `binary`, and build none", findProgram(&o.binary))
	flag.Func("against", "compare qis with another qis `binary`, on q1 to q5 and tables", findProgram(&o.against))
	flag.Parse()

	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: choose what to run with -only", flag.Arg(0))
	case o.duration < time.Second || o.duration%time.Second != 0:
		return o, errors.New("-duration must be a whole number of seconds, 1s or more")
	case o.rounds < 1:
		return o, errors.New("-rounds must be 1 or more")
	}
	if o.contenders, err = choose("-contenders", *contenders, contenderNames); err != nil {
		return o, err
	}
	if err := o.selectParts(*only); err != nil {
		return o, err
	}
	if o.against != "" {
		if err := o.addAgainst(); err != nil {
			return o, err
		}
	}
	if o.hold && len(o.works) == 0 {
		return o, errors.New("-hold needs at least one of q1 to q5 in -only")
	}
	return o, nil
}

func findProgram(path *string) func(string) error {
	return func(name string) (err error) {
		*path, err = exec.LookPath(name)
		return err
	}
}

// addAgainst enters the other binary, and turns the trial of tables into a comparison.
func (o *options) addAgainst() error {
	ours := slices.Index(o.contenders, qisName)
	if ours < 0 {
		return errors.New("-against needs qis in -contenders")
	}
	o.contenders = slices.Insert(o.contenders, ours+1, againstName)
	for i, t := range o.trials {
		if t.name == "tables" {
			o.trials[i].run = func(ctx context.Context, l *lab, _ *scorecard) error { return compareStarts(ctx, l, o.rounds) }
		}
	}
	return nil
}

func (o *options) selectParts(list string) error {
	known := []string{"speed", "scale"}
	for _, w := range works {
		known = append(known, strings.ToLower(w.name))
	}
	for _, t := range trials {
		known = append(known, t.name)
	}
	names, err := choose("-only", list, known)
	for _, w := range works {
		if slices.Contains(names, "speed") || slices.Contains(names, strings.ToLower(w.name)) {
			o.works = append(o.works, w)
		}
	}
	for _, t := range trials {
		if slices.Contains(names, "scale") || slices.Contains(names, t.name) {
			o.trials = append(o.trials, t)
		}
	}
	return err
}

// choose reads a flag's list of names.
func choose(flagName, list string, known []string) (names []string, err error) {
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimSpace(name)
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s: %q is not one of %s", flagName, name, strings.Join(known, ", "))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// run fails on a wrong answer or an error. A missed target is only reported.
func run(ctx context.Context, o options) error {
	l, err := newLab(ctx, o)
	if err != nil {
		return err
	}
	defer l.close()

	var card scorecard
	if len(o.works) > 0 {
		if err := runSpeed(ctx, l, o, &card); err != nil || o.hold {
			return err
		}
	}
	var failures []error
	for _, t := range o.trials {
		progress("Measuring %s", t.title)
		if err := t.run(ctx, l, &card); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", t.title, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	card.print()
	return errors.Join(failures...)
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
