package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"qis/internal/app"
)

func sourceServerCommand(where *app.Locations) *cobra.Command {
	flags := serving{forGateways: true}
	cmd := &cobra.Command{
		Use:   "source-server [SOURCE...]",
		Short: "Serve this site's sources to other gateways",
		Long: "Serve this site's sources to other gateways, under the roles and exports of its own qis.yaml.\n" +
			"The site's curators have the console and the API, as with serve.\n" + sourceHelp,
		Example: "  qis source-server --config site.yaml --listen 0.0.0.0:4001",
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.serve(cmd, *where, args, func(address string) {
				fmt.Fprintf(cmd.OutOrStdout(), "qis is serving %s/ to other gateways\nTheir url is qis+%[1]s/SOURCE\nCurate it at %[1]s/console\n", address)
			})
		},
	}
	flags.addFlags(cmd)
	return cmd
}
