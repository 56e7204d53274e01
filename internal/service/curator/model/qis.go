// Package model holds the two types of the curator API that gqlgen cannot generate.
package model

// Qis is the root of the curator API. All its other fields have resolvers.
type Qis struct{ Version int }
