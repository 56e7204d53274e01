// Package graph is the static curator API as gqlgen generates it from schema.graphqls.
package graph

//go:generate go -C .. run github.com/99designs/gqlgen generate
