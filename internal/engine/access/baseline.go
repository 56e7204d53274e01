package access

import (
	"cmp"
	"maps"
	"slices"

	"qis/catalog"
	"qis/versioning"
)

// A rule keeps the meaning that it had when it was written, so the version of that time is kept: for
// qis.yaml's roles and exports in the catalog, and for a role made through the API in the role itself.

// ruleKey files the version at which a rule on some tables was first bound.
func ruleKey(tables, text string) string { return tables + ": " + text }

// patternKey files the version after which a pattern of a role, or for no role of an export, grants no new table.
func patternKey(role, pattern string) string { return "pattern " + pattern + " of " + role }

// guardedSince is the version after which one of the role's patterns grants no new table of a source.
func (r *Role) guardedSince(source *catalog.Source, pattern *Grant) int {
	if r.Declared {
		return source.RuleBaselines[patternKey(r.Name, pattern.Table)]
	}
	since := r.Guarded[pattern.Table]
	for _, grant := range r.Tables {
		since = cmp.Or(since, grant.Baseline) // a parent has gained the pattern since the role was saved
	}
	return since
}

// withBaselines is a role's grants with their baselines, which for a declared role are in the catalog.
func withBaselines(c *catalog.Catalog, role *Role) []Grant {
	if !role.Declared {
		return role.Tables
	}
	grants := slices.Clone(role.Tables)
	for _, source := range c.Sources {
		for i := range grants {
			if grant := &grants[i]; len(source.RuleBaselines) > 0 {
				grant.Baseline = max(grant.Baseline, source.RuleBaselines[ruleKey(grant.Table, grant.Rows)])
				grant.WriteBaseline = max(grant.WriteBaseline, source.RuleBaselines[ruleKey(grant.Table, grant.WriteRows)])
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
	var patterns []string
	for _, role := range ps.roles {
		for _, grant := range role.Tables {
			written[ruleKey(grant.Table, grant.Rows)] = true
			written[ruleKey(grant.Table, grant.WriteRows)] = true
		}
		bound = append(bound, ps.Of(role.Name).Review().bound...)
		for pattern := range ps.Of(role.Name).guarded() {
			patterns = append(patterns, patternKey(role.Name, pattern))
		}
	}
	for _, source := range ps.catalog.Sources {
		if source.Detached {
			continue // what it has is needed when it returns
		}
		baselines := map[string]int{}
		maps.Copy(baselines, source.RuleBaselines)
		maps.DeleteFunc(baselines, func(key string, _ int) bool { return !written[key] })
		for _, rule := range bound {
			if key := ruleKey(rule.tables, rule.text); rule.source == source.Name && baselines[key] == 0 {
				baselines[key] = ps.baselineOf(key, draft.Version())
			}
		}
		guarded := slices.Clone(patterns)
		for pattern := range ps.exports().guarded[source.Name] {
			guarded = append(guarded, patternKey("", pattern))
		}
		for _, key := range guarded {
			if !source.HoldsViews() {
				baselines[key] = cmp.Or(source.RuleBaselines[key], draft.Version())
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
func (ps *Policies) baselineOf(key string, now int) int {
	for _, source := range ps.catalog.Sources {
		if version := source.RuleBaselines[key]; version != 0 {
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
		grant.Baseline = version
		if before.Rows == grant.Rows && before.Baseline != 0 {
			grant.Baseline = before.Baseline
		}
		grant.WriteBaseline = version
		if before.WriteRows == grant.WriteRows && before.WriteBaseline != 0 {
			grant.WriteBaseline = before.WriteBaseline
		}
	}
}

// guarded holds the role's patterns that also match a restricted table.
func (p *Policy) guarded() map[string]bool {
	if w := p.resolved().warden; w != nil {
		return w.guarded
	}
	return nil
}

// GuardedSince is the Role.Guarded of a role that is about to be saved in place of old, which may be nil.
func (p *Policy) GuardedSince(old *Role) map[string]int {
	versions := map[string]int{}
	for pattern := range p.guarded() {
		versions[pattern] = p.all.catalog.Version
		if old != nil && old.Guarded[pattern] != 0 {
			versions[pattern] = old.Guarded[pattern]
		}
	}
	return versions
}
