package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"qis/internal/app"
	"qis/internal/app/config"
	"qis/internal/service/auth"
)

// serving holds the flags that serve and demo share.
type serving struct {
	listen    string
	watch     time.Duration
	observing observing
	// forGateways adds the routes of a source server.
	forGateways bool
}

func (s *serving) addFlags(cmd *cobra.Command) {
	address := "127.0.0.1:4000"
	if s.forGateways {
		address = "127.0.0.1:4001"
	}
	cmd.Flags().StringVar(&s.listen, "listen", address, "`address` to serve on, which must be loopback unless qis.yaml has auth; port 0 takes a free one")
	cmd.Flags().DurationVar(&s.watch, "watch", 10*time.Second, "how often to look for changes in the sources; 0 for never")
	s.observing.addFlags(cmd)
}

func serveCommand(where *app.Locations) *cobra.Command {
	var flags serving
	cmd := &cobra.Command{
		Use:     "serve [SOURCE...]",
		Short:   "Serve the sources as one GraphQL API",
		Long:    "Serve the sources as one GraphQL API.\n" + sourceHelp,
		Example: "  qis serve shop.db genes.tsv music=postgres://localhost/music",
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.serve(cmd, *where, args, func(address string) {
				fmt.Fprintf(cmd.OutOrStdout(), "qis is serving %s/graphql\nExplore it at %[1]s/graphiql\nCurate it at %[1]s/console\n", address)
			})
		},
	}
	flags.addFlags(cmd)
	return cmd
}

// serve runs until the process is told to stop. It calls announce once requests will be answered.
func (s *serving) serve(cmd *cobra.Command, where app.Locations, args []string, announce func(address string)) error {
	// This comes before the gateway opens, since a SIGHUP that nobody waits for ends the process.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	defer signal.Stop(signals)
	settings, err := where.Load(args)
	if err != nil {
		return err
	}
	if lacksSources(settings) {
		return errNoSources
	}
	if s.watch < 0 {
		return errors.New("--watch cannot be negative: 0 turns it off")
	}
	log, stopTracing, err := s.observing.start(cmd)
	if err != nil {
		return err
	}
	defer stopTracing()
	// Listening comes first, so that a second server started by mistake stops before it touches the catalog.
	listener, err := auth.Listen(s.listen, settings.Auth, log)
	if err != nil {
		return err
	}
	defer listener.Close()

	opened, err := app.Open(cmd.Context(), where, settings, app.Mode{Watch: s.watch, Log: log, Progress: terminal.progressOf})
	if err != nil {
		return err
	}
	defer opened.Close()
	routes := opened.Server(cmd.Context(), s.forGateways, signals, func() (*config.Config, error) { return where.Load(args) })
	announce(auth.Scheme(settings.Auth) + "://" + listener.Addr().String())
	return routes.Serve(cmd.Context(), listener)
}
