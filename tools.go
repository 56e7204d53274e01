//go:build tools

package main

// The code generator is pinned here so that `go generate` and CI run the same version.
import _ "github.com/99designs/gqlgen"
