package main

import (
	"context"
	"fmt"
	"os/exec"
)

const (
	qisName          = "qis"
	ruledName        = "ruled"
	handlerName      = "handler"
	postGraphileName = "postgraphile"
	// againstName is the binary that -against names.
	againstName = "against"
)

var contenderNames = []string{qisName, ruledName, handlerName, postGraphileName}

const chinookConfig = `sources:
  music: {url: %q, prefix: ""}
  sales: {url: %q}
links:
  - {from: sales.invoice_line.track_id, to: music.track.track_id, name: track, reverse: sold}
`

type contender struct {
	name string
	*server
}

// selection is how the contender is asked for a work. It is empty if the contender cannot do it.
func (c contender) selection(w work) string {
	if c.name == postGraphileName {
		return w.postGraphile
	}
	return w.qis
}

// startContenders returns those that it started, even with an error.
func (l *lab) startContenders(ctx context.Context, names []string, data chinook) (started []contender, err error) {
	for _, name := range names {
		c := contender{name: name}
		switch name {
		case qisName, againstName:
			c.server, err = l.startBinary(ctx, name, "chinook-"+name, fmt.Sprintf(chinookConfig, data.music.url, data.sales.url))
		case ruledName:
			c.server, err = l.startRuled(ctx, data)
		case handlerName:
			c.server, err = l.startHandler(ctx, data)
		case postGraphileName:
			installed, problem := l.installNodePackage(ctx, postGraphileName, postGraphileName)
			if problem != nil {
				fmt.Println("Going on without PostGraphile, which cannot be installed:", problem)
				continue
			}
			c.server, err = installed.start(ctx, data.music.url)
		}
		if err != nil {
			return started, err
		}
		started = append(started, c)
	}
	return started, nil
}

func (l *lab) startHandler(ctx context.Context, data chinook) (*server, error) {
	program, err := l.build(ctx, handlerName, "./bench/handler")
	if err != nil {
		return nil, err
	}
	return startServer(exec.CommandContext(ctx, program, data.music.url, data.sales.url))
}
