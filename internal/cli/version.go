package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker, for a build that Go cannot stamp from its repository.
var release string

func version() string {
	stamped := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok {
		stamped = cmp.Or(build.Main.Version, stamped)
	}
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(release, stamped), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "qis version", version()) },
	}
}
