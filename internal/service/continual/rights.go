package continual

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"qis/internal/engine/access"
	"qis/internal/store"
)

// rightsPause spaces the runs that a change of rights brings on, since replicas disagree on them while qis.yaml is rolled out.
const rightsPause = time.Minute

// Require refuses a caller whose role lacks any of some features.
func (s *Service) Require(ctx context.Context, features ...access.Feature) error {
	return s.config.Gateway.Require(ctx, features...)
}

// features lists those that a role needs to set a definition going.
func (d *Definition) features() []access.Feature {
	if d.Webhook != nil {
		return []access.Feature{access.Continual, access.Webhooks}
	}
	return []access.Feature{access.Continual}
}

// rightsKey changes with an owner's role and the claims that it reads, and is empty once they may see nothing.
func (s *Service) rightsKey(owner Owner) string {
	caller, err := s.RightsOf(owner)
	if err != nil {
		return ""
	}
	return s.callerKey(caller)
}

func (s *Service) callerKey(caller *access.Caller) string {
	sum := sha256.Sum256([]byte(s.config.Gateway.Rights(access.With(s.life, caller))))
	return hex.EncodeToString(sum[:16])
}

// HasRightsOf reports whether a caller sees just what an owner does.
func (s *Service) HasRightsOf(caller *access.Caller, owner Owner) bool {
	return s.callerKey(caller) == s.rightsKey(owner)
}

// coverage says whether a caller's rights would give all that a query has kept.
func (s *Service) coverage(caller *access.Caller, q *Query) access.Coverage {
	ctx := access.With(s.life, caller)
	if q.Scope != nil {
		return s.covers(ctx, q.Reading, q.Scope)
	}
	// With no scope stored, only the role and claims of the last run are known, and not the exports of that time.
	scope, _ := s.scopeOf(ctx, q.Reading)
	sameRights := caller.Role == access.Admin || !q.Doubted && s.callerKey(caller) == q.Rights
	if !sameRights || scope.UnderExportRule() {
		return access.Narrowed
	}
	if s.isDenied(ctx, q.Reading) {
		return access.Suspended
	}
	return access.Covered
}

// ownerCoverage is the coverage of the rights that a query's owner has now.
func (s *Service) ownerCoverage(q *Query) access.Coverage {
	caller, err := s.RightsOf(q.Owner)
	if err != nil {
		return access.Narrowed
	}
	return s.coverage(caller, q)
}

// outdatedRights reports whether a query should run ahead of its schedule, as its result was read with other rights.
func (s *Service) outdatedRights(q *Query, now time.Time) bool {
	if !q.scheduled() || q.Claim != nil || q.Asked || q.Latest == nil || !due(q.Runs[len(q.Runs)-1].Finished.Add(rightsPause), now) {
		return false
	}
	return s.rightsKey(q.Owner) != q.Rights || q.Scope != nil && s.ownerCoverage(q) == access.Narrowed
}

func (s *Service) askForNewRights(ctx context.Context, name string) error {
	_, err := s.amend(ctx, name, func(q *Query, _ *store.Writes) error {
		if !s.outdatedRights(q, s.now()) {
			return errLost
		}
		q.Asked = true
		return nil
	})
	return err
}

// readInScope runs the query as a caller, and adds the rights that the run had to the query's scope.
//
// It drops the past if the caller may no longer see it, so that hidden rows are never reported as removed.
// Rights that only grow cost no history. Nor does a denial that a change at a source brings, while the runs fail.
func (t *turn) readInScope(ctx context.Context, caller *access.Caller) *finding {
	q := t.q
	ctx = access.With(ctx, caller)
	before, ranBefore := t.scopeOf(ctx, q.Reading)
	found := t.read(ctx)
	after, runsAfter := t.scopeOf(ctx, q.Reading)

	coverage := t.coverage(caller, q)
	if coverage == access.Narrowed || coverage == access.Suspended && found.data != nil {
		t.afresh = true
		q.forgetAll()
	}
	if q.Scope == nil {
		if found.data == nil {
			return found
		}
		q.Scope = &access.Scope{}
	}
	// The rights may have changed during the run, which then had those from before or from after.
	if ranBefore || !runsAfter && found.data != nil {
		q.Scope = q.Scope.With(before)
	}
	if runsAfter {
		q.Scope = q.Scope.With(after)
	}
	q.Scope = q.Scope.With(&access.Scope{Curator: access.Curates(caller.Role)})
	return found
}

// forgetAll drops the results and their scope. The notifications must go in the same transaction.
func (q *Query) forgetAll() {
	q.forget()
	q.Scope = &access.Scope{}
}
