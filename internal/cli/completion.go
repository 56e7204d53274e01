package cli

import "github.com/spf13/cobra"

// choices are the values of the flags that have few, by command and flag. Any other flag completes as a file.
var choices = map[string]map[string][]string{
	"query": {"format": {"json", "csv", "table"}},
	"check": {"format": {"text", "json"}},
	"serve": logChoices,
	"demo":  logChoices,
}

var logChoices = map[string][]string{"log-format": {"text", "json"}, "log-level": {"debug", "info", "warn", "error"}}

func completeChoices(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		for flag, values := range choices[cmd.Name()] {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
		}
	}
}
