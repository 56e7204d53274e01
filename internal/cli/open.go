package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"qis/internal/app"
	"qis/internal/app/config"
)

var errNoSources = errors.New("there are no sources: name a database or a data file, list them in " +
	app.DefaultConfig + ", or try `qis demo`")

func lacksSources(settings *config.Config) bool {
	return len(settings.Sources) == 0 && !settings.Allowance.Declared
}

// openOnce opens the gateway for one command, which may share its catalog with a server.
func openOnce(ctx context.Context, where app.Locations, settings *config.Config, stderr io.Writer) (*app.App, error) {
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	opened, err := app.Open(ctx, where, settings, app.Mode{Ephemeral: true, Log: log, Progress: terminal.progressOf})
	if err == nil {
		warn(stderr, opened)
	}
	return opened, err
}

// warn says which sources cannot be read, in whole or in part.
func warn(stderr io.Writer, opened *app.App) {
	for _, source := range opened.Health() {
		if source.Err != nil {
			fmt.Fprintf(stderr, "qis: warning: source %s cannot be read: %v\n", source.Name, source.Err)
		}
		for _, problem := range source.Problems {
			fmt.Fprintf(stderr, "qis: warning: source %s: %s\n", source.Name, problem)
		}
	}
}
