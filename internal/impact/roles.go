package impact

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/versioning/repair"
)

// RoleStatus is a role with its grade, and the claims that its rules read.
type RoleStatus struct {
	access.Role
	Grade   repair.Grade
	Reasons []string
	Claims  []string
}

// RoleStatus describes a dependent that is a role.
func (d *Dependent) RoleStatus(policies *access.Policies) RoleStatus {
	policy := policies.Of(d.Name)
	return RoleStatus{Role: policy.Role, Grade: d.Grade, Reasons: d.Reasons, Claims: policy.Claims()}
}

// Roles grades some roles, by name.
func (inv Inventory) Roles(names ...string) (statuses []RoleStatus) {
	grantable := inv.grantable()
	for _, name := range names {
		statuses = append(statuses, gradeRole(inv.Policies, name, grantable).RoleStatus(inv.Policies))
	}
	return statuses
}

// ruleDependents grades the roles and the exports. grantable are the stored queries, views and operations.
func ruleDependents(policies *access.Policies, grantable []*Dependent) (graded []*Dependent) {
	for _, role := range policies.Roles() {
		if !access.BuiltIn(role.Name) {
			graded = append(graded, gradeRole(policies, role.Name, grantable))
		}
	}
	for _, source := range policies.Catalog().Sources {
		if review := policies.ExportReview(source.Name); review != nil {
			graded = append(graded, reviewed(ExportDependent, source.Name, review))
		}
	}
	return graded
}

func reviewed(kind DependentKind, name string, review *access.Review) *Dependent {
	d := &Dependent{Kind: kind, Name: name, Uses: review.Uses, Waits: review.Waits, unknownName: len(review.Mistakes) > 0}
	d.Grade, d.Reasons = review.Grade()
	return d
}

// gradeRole grades a role by its own tables and rules, and by all that it is granted.
func gradeRole(policies *access.Policies, name string, grantable []*Dependent) *Dependent {
	c, policy := policies.Catalog(), policies.Of(name)
	role := reviewed(RoleDependent, name, policy.Review())
	if access.BuiltIn(name) {
		return role
	}
	for _, d := range grantable {
		switch {
		case d.view != nil:
			sees := policy.SeenColumns(c.Source(catalog.ViewSource), d.view)
			if sees == nil {
				continue
			}
			if slices.ContainsFunc(d.view.Columns, func(column *catalog.Column) bool { return !sees(column) }) {
				d = gradeView(c, d.view, sees) // what it cannot see, it cannot lose
			}
			role.restOn(d)
		case d.operation != nil:
			if policy.NamesOperation(d.operation) {
				role.restOn(d)
			}
		case policy.HasQuery(d.Name):
			role.restOn(d)
		}
	}
	for _, wait := range policy.WaitsAmong(role.indirect) {
		role.Grade = repair.Broken
		if reason := wait.Reason.Error(); !slices.Contains(role.Reasons, reason) {
			role.Reasons = append(slices.Clip(role.Reasons), reason)
		}
		role.Waits = append(slices.Clip(role.Waits), wait)
	}
	return role
}
