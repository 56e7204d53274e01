package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"qis/internal/app/config"
)

func configSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "config-schema",
		Short:   "Print the JSON Schema of qis.yaml, for editors",
		Example: "  qis config-schema > qis.schema.json",
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), config.JSONSchema) },
	}
}
