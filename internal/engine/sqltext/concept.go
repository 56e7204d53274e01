package sqltext

import "qis/query"

// hasConcept binds has_concept(column, id), which is GraphQL's _concept.
func hasConcept(in invocation) query.Expr {
	column, concept := in.settle(in.args[0]), in.as(in.args[1], stringType, in.parsed.Name)
	switch {
	case !query.Mappable(column.Type()):
		panic(in.args[0].at.Errorf("values of type %s cannot be mapped to concepts", column.Type()))
	case known(column.Type()) && len(query.Reads(column)) == 0, len(query.Subqueries(column)) > 0:
		panic(in.args[0].at.Errorf("has_concept takes a column first, and then a concept's id"))
	case len(query.Reads(concept))+len(query.Subqueries(concept)) > 0:
		panic(in.args[1].at.Errorf("the concept of has_concept must be the same for every row: give a string or a parameter"))
	}
	return query.Test(query.OpConcept, column, concept)
}
