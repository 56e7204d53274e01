package access

import (
	"maps"
	"slices"

	"qis/catalog"
	"qis/versioning"
)

// A rule keeps the meaning that it had when it was written, so the version of that time is kept: for
// qis.yaml's roles and exports in the catalog, and for a role made through the API in the role itself.

func (b boundRule) key() string { return b.tables + ": " + b.text }

// withBaselines is a declared role's grants with the baselines that the catalog has for them.
func withBaselines(c *catalog.Catalog, grants []Grant) []Grant {
	grants = slices.Clone(grants)
	for _, source := range c.Sources {
		for i := range grants {
			if grant := &grants[i]; len(source.RuleBaselines) > 0 {
				grant.Baseline = max(grant.Baseline, source.RuleBaselines[boundRule{tables: grant.Table, text: grant.Rows}.key()])
				grant.WriteBaseline = max(grant.WriteBaseline, source.RuleBaselines[boundRule{tables: grant.Table, text: grant.WriteRows}.key()])
			}
		}
	}
	return grants
}

// RecordBaselines gives the draft's version to each rule of an export or a declared role that binds for the first time.
// The policies must be those of the draft as it is.
func (ps *Policies) RecordBaselines(draft *versioning.Draft) {
	written := map[string]bool{}
	var bound []boundRule
	for _, role := range ps.roles {
		for _, grant := range role.Tables {
			written[boundRule{tables: grant.Table, text: grant.Rows}.key()] = true
			written[boundRule{tables: grant.Table, text: grant.WriteRows}.key()] = true
		}
		bound = append(bound, ps.Of(role.Name).Review().bound...)
	}
	for _, source := range ps.catalog.Sources {
		baselines := map[string]int{}
		maps.Copy(baselines, source.RuleBaselines)
		maps.DeleteFunc(baselines, func(key string, _ int) bool { return !written[key] })
		for _, rule := range bound {
			if rule.source == source.Name && baselines[rule.key()] == 0 {
				baselines[rule.key()] = ps.baselineOf(rule, draft.Version())
			}
		}
		export := slices.Clone(source.Export)
		for i, share := range export {
			review := ps.ExportReview(source.Name)
			if share.Baseline == 0 && review != nil && slices.Contains(review.bound, boundRule{source.Name, exportName(source, share), share.Rows}) {
				export[i].Baseline = draft.Version()
			}
		}
		if len(export)+len(baselines)+len(source.RuleBaselines) > 0 {
			draft.SetRules(source.Name, export, baselines)
		}
	}
}

// baselineOf is the baseline that a rule over several sources has in another of them, or else now.
func (ps *Policies) baselineOf(rule boundRule, now int) int {
	for _, source := range ps.catalog.Sources {
		if version := source.RuleBaselines[rule.key()]; version != 0 {
			return version
		}
	}
	return now
}

// Rebase gives each rule of a role the baseline that it has in old, which may be nil, and a new one the catalog version.
func (r *Role) Rebase(old *Role, version int) {
	for i := range r.Tables {
		grant, before := &r.Tables[i], Grant{}
		if old != nil {
			if j := slices.IndexFunc(old.Tables, func(g Grant) bool { return g.Table == grant.Table }); j >= 0 {
				before = old.Tables[j]
			}
		}
		if grant.Baseline = version; before.Rows == grant.Rows && before.Baseline != 0 {
			grant.Baseline = before.Baseline
		}
		if grant.WriteBaseline = version; before.WriteRows == grant.WriteRows && before.WriteBaseline != 0 {
			grant.WriteBaseline = before.WriteBaseline
		}
	}
}
