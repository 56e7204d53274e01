package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"qis/internal/app/config"
	"qis/internal/engine/access"
	"qis/internal/server/site"
	"qis/sources"
	"qis/sources/remote"
)

func sourceServerCommand(where *locations) *cobra.Command {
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

func (f *federation) site() http.Handler {
	return site.New(site.Config{Gateway: f.Gateway, Mappings: f.services.Ontology.Exported, Log: f.how.log})
}

func connectRemote(source config.Source) (sources.Connector, error) {
	return remote.New(source.URL, remote.Options{Key: source.Key, RoleKeys: source.RoleKeys, RoleOf: roleOf})
}

// warnOfIdleKeys catches a misspelt role, whose callers would get the source's other key. It may yet be made through the API.
func (f *federation) warnOfIdleKeys(settings *config.Config) {
	for _, source := range settings.Sources {
		for role := range source.RoleKeys {
			if !f.HasRole(role) {
				f.how.log.Warn("role_keys names a role that does not exist", "source", source.Name, "role", role)
			}
		}
	}
}

func roleOf(ctx context.Context) string {
	if caller := access.CallerOf(ctx); caller != nil {
		return caller.Role
	}
	return access.Owner.Role
}
