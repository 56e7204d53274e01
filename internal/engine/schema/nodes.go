package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/published"
)

// nodeNames are those of Relay's interface and root field. Each gives way to one that was published first.
func nodeNames(c *catalog.Catalog) (iface, root string) {
	iface, root = "Node", "node"
	if c.Publishes(iface) {
		iface = "qis_" + iface
	}
	if c.Publishes(root) || published.Of(c.Whole()).Binding(catalog.QueryType, root) != nil {
		root = "qis_" + root
	}
	return iface, root
}

// IsNode reports whether a table's rows have a nodeId.
func IsNode(table *catalog.Table) bool { return findsByKey(table) && !table.HasField(catalog.NodeID) }

// findsByKey reports whether a key that is written as text is all that it takes to read a row.
func findsByKey(table *catalog.Table) bool {
	isOpaque := func(part catalog.KeyPart) bool { return part.Type.List || !part.Type.Ordered() }
	return len(table.Key) > 0 && !table.Def.IsCalled() && !slices.ContainsFunc(table.Key, isOpaque)
}

var nodeIDField = field(catalog.NodeID, required("ID"), "Identifies the row among those of all tables.")

func (b *builder) nodeID(row *ast.Definition, table *catalog.Table) {
	id := nodeIDField
	if reason := keyDeprecation(table); reason != "" {
		id = new(*id)
		id.Directives = deprecated(reason)
	}
	row.Fields = append(row.Fields, id)
	row.Interfaces = []string{b.nodeType}
}

// nodes adds the interface and the root field, if any table has rows for them.
func (b *builder) nodes(rootName string) {
	node := &ast.Definition{Kind: ast.Interface, Name: b.nodeType, Description: "A row that has a key.", Fields: ast.FieldList{nodeIDField}}
	implemented := []*ast.Definition{node}
	for _, f := range b.Query.Fields {
		if b.NodeTable(f.Name) != nil {
			b.AddPossibleType(node.Name, b.Types[f.Name])
			b.Implements[f.Name] = implemented
		}
	}
	if b.PossibleTypes[node.Name] == nil {
		return
	}
	b.add(node)
	root := field(rootName, named(node.Name), "The row with a nodeId.")
	root.Arguments = ast.ArgumentDefinitionList{argument(catalog.NodeID, required("ID"), "")}
	b.root(Root{Node: true}, root)
}

// NodeTable is the table behind a type that implements Node, or nil.
func (s *Schema) NodeTable(typeName string) *catalog.Table {
	if root := s.Roots[typeName]; root.Table != nil && root.Suffix == "" && IsNode(root.Table) {
		return root.Table
	}
	return nil
}
