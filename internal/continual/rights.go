package continual

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"qis/internal/access"
	"qis/internal/sheet"
	"qis/internal/store"
	"qis/query"
)

// rightsPause spaces the runs that a change of rights brings on, since replicas disagree on them while qis.yaml is rolled out.
const rightsPause = time.Minute

// rightsKey changes with what an owner may see, and is empty once they may see nothing.
func (s *Service) rightsKey(owner Owner) string {
	caller, err := s.RightsOf(owner)
	if err != nil {
		return ""
	}
	sum := sha256.Sum256([]byte(s.config.Gateway.Rights(access.With(s.life, caller))))
	return hex.EncodeToString(sum[:16])
}

// outdatedRights reports whether a query should run ahead of its schedule, as its result was read with other rights.
func (s *Service) outdatedRights(q *Query, now time.Time) bool {
	return q.scheduled() && q.Claim == nil && !q.Asked && q.Latest != nil &&
		due(q.Runs[len(q.Runs)-1].Finished.Add(rightsPause), now) && s.rightsKey(q.Owner) != q.Rights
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

// settleDoubt drops the results that were read with other rights, if a run shows that they hold what is now hidden.
// So such rows are neither shown any longer nor reported as removed, while an edit that hides nothing costs no history.
func (t *turn) settleDoubt(ctx context.Context, f *finding, sheets []sheet.Sheet) error {
	hidden := slices.ContainsFunc(f.Errors, func(p Problem) bool { return p.Code == query.BadUserInput || p.Code == query.Forbidden })
	if !t.q.Doubted || !hidden && (f.data == nil || f.lacksSource()) {
		return nil
	}
	known, err := t.knownAt(ctx, t.q.Latest)
	if err != nil {
		return err
	}
	if t.q.Doubted = false; hidden || slices.ContainsFunc(compareAll(known, sheets), func(c sheet.Changes) bool { return len(c.Removed.Rows) > 0 }) {
		t.q.forget()
	}
	return nil
}
