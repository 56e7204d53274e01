// Command qis serves live databases and data files as one GraphQL API that survives their changes.
package main

import (
	"os"

	"qis/internal/cli"
)

//go:generate go run github.com/99designs/gqlgen generate

func main() { os.Exit(cli.Main()) }
