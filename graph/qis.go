package graph

// Qis is the root of the curator API. All its other fields have resolvers.
type Qis struct{ Version int }
