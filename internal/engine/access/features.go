package access

import "slices"

// Feature is a kind of work that outlasts a request, and so must be granted.
type Feature string

// The features, as qis.yaml spells them.
const (
	Continual Feature = "continual"
	Boards    Feature = "boards"
	Sharing   Feature = "sharing"
	Webhooks  Feature = "webhooks"
)

// AllFeatures is in the order in which features are listed.
var AllFeatures = []Feature{Continual, Boards, Sharing, Webhooks}

// OwnFeatures lists those that a role has without inheriting them.
func (r *Role) OwnFeatures() []Feature {
	if Curates(r.Name) {
		return AllFeatures
	}
	return without(AllFeatures, func(feature Feature) bool { return !slices.Contains(r.Features, feature) })
}

// Features lists those that the role has or inherits.
func (p *Policy) Features() []Feature {
	granted := slices.Clone(p.Role.OwnFeatures())
	for _, role := range p.lineage {
		granted = append(granted, role.Features...)
	}
	return without(AllFeatures, func(feature Feature) bool { return !slices.Contains(granted, feature) })
}

// withoutFeatures copies roles for a key of what they read, on which features have no bearing.
func withoutFeatures(roles []*Role) (copies []Role) {
	for _, role := range roles {
		bare := *role
		bare.Features = nil
		copies = append(copies, bare)
	}
	return copies
}
