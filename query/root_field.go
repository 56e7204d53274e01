package query

// RootField makes a Scan read the objects that a root field of a GraphQL service lists. The scan's Table is then the service's
// type Query. Each of its columns has no id, and a Def with the name of a field. All names are those of the API, which never change.
type RootField struct {
	Name string
	// Type is that of the objects.
	Type string
	// ArgumentTypes has the GraphQL type of each of the scan's arguments.
	ArgumentTypes map[string]string
}
