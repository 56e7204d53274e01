package impact

import (
	"cmp"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/versioning/repair"
)

// OperationStatus is a persisted operation with its grade.
type OperationStatus struct {
	*catalog.Operation
	Grade   repair.Grade
	Reasons []string
	// uses is what it reads, as far as that does not depend on its variables.
	uses []repair.Use
	// Valid says that the schema has all that it names.
	Valid bool
}

// GradeOperations grades the persisted operations of a schema's catalog.
func GradeOperations(schema *schema.Schema) []OperationStatus {
	statuses := make([]OperationStatus, len(schema.Catalog.Operations))
	for i, operation := range schema.Catalog.Operations {
		statuses[i] = GradeOperation(schema, operation)
	}
	return statuses
}

// GradeOperation says how an operation fares, whatever its variables.
func GradeOperation(schema *schema.Schema, operation *catalog.Operation) OperationStatus {
	status := OperationStatus{Operation: operation, Grade: repair.Broken}
	document, errs := lower.Parse(schema.Schema, operation.Text)
	for _, err := range errs {
		status.Reasons = append(status.Reasons, err.Message)
	}
	if errs == nil {
		sketch := lower.Sketch(schema, document.Operations[0])
		_, report := Assess(schema.Catalog, sketch.Root, sketch.Slots)
		if len(sketch.Writes) > 0 {
			report = gradeWrites(schema.Catalog, sketch)
		}
		assessServices(schema.Catalog, sketch, report)
		status.Grade, status.Reasons = report.Grade()
		status.uses, status.Valid = report.Uses, true
	}
	return status
}

// gradeWrites is the report on a mutation, which no repair but a rename leaves whole.
func gradeWrites(c *catalog.Catalog, sketch *lower.Lowered) *repair.Report {
	_, report := Assess(c, sketch.Reach(c), sketch.Slots)
	refusal := access.BeyondRenames(report)
	for _, write := range sketch.Writes {
		refusal = cmp.Or(refusal, access.AwaitedRename(c.Table(write.Table.Table)))
	}
	if refusal != nil && len(report.Errors) == 0 {
		report.Errors = append(report.Errors, refusal)
	}
	return report
}

// operationDependents tells the operations that share a name apart by their ids.
func (inv Inventory) operationDependents() (graded []*Dependent) {
	if len(inv.Catalog.Operations) == 0 {
		return nil
	}
	namesakes := map[string]int{}
	for _, operation := range inv.Catalog.Operations {
		namesakes[operation.Label()]++
	}
	for _, o := range inv.Operations() {
		d := &Dependent{
			Kind: OperationDependent, Name: o.Label(), Grade: o.Grade, Reasons: o.Reasons,
			author: o.Author, Uses: o.uses, text: o.Text, invalid: !o.Valid, operation: o.Operation,
		}
		if namesakes[d.Name] > 1 {
			d.Name += " " + o.ID
		}
		graded = append(graded, d)
	}
	return graded
}
