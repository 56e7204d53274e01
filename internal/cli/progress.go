package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mattn/go-isatty"
)

// statusLine shows the loads under way on the last line of a terminal.
type statusLine struct {
	// out is nil where there is no terminal.
	out      io.Writer
	mu       sync.Mutex
	statuses map[string]string
}

// terminal is shared, since a process has one.
var terminal = newStatusLine(os.Stderr)

func newStatusLine(file *os.File) *statusLine {
	line := &statusLine{statuses: map[string]string{}}
	if isatty.IsTerminal(file.Fd()) && os.Getenv("TERM") != "dumb" {
		line.out = file
	}
	return line
}

func (l *statusLine) progressOf(source string) func(status string) {
	if l.out == nil {
		return nil
	}
	return func(status string) { l.set(source, status) }
}

// set leaves the cursor at the start of the line, so that the log writes over it.
func (l *statusLine) set(source, status string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.statuses[source] == status {
		return
	}
	if l.statuses[source] = status; status == "" {
		delete(l.statuses, source)
	}
	text := []rune(strings.Join(slices.Sorted(maps.Values(l.statuses)), "; "))
	text = slices.DeleteFunc(text, unicode.IsControl) // names come from files
	fmt.Fprintf(l.out, "\x1b[K%.79s\r", string(text))
}
