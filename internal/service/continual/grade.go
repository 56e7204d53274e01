package continual

import (
	"context"
	"strings"
	"sync"

	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/versioning/repair"
)

// Grade says how a query would fare if it were run now, and why.
func (s *Service) Grade(ctx context.Context, q *Query) (repair.Grade, []string) {
	owner, err := s.RightsOf(q.Owner)
	if err == nil {
		err = s.fits(access.With(ctx, owner), &q.Definition)
	}
	if err != nil {
		return repair.Broken, []string{err.Error()}
	}
	if s.isDenied(access.With(ctx, owner), q.Reading) {
		return repair.Broken, []string{"its owner is denied something that it reads"}
	}
	return s.grade(ctx, q.Reading)
}

// forecasts are the answers of Forecast in one generation, since every viewer of a board asks for them each second.
type forecasts struct {
	generation *generation.Generation
	reasons    sync.Map
}

type forecastKey struct {
	id, role string
	revision int
}

// Forecast says why a query's next run will fail, in words that its owner may read. It is empty if nothing says so.
func (s *Service) Forecast(q *Query) string {
	owner, err := s.RightsOf(q.Owner)
	if err != nil || q.Ended != "" {
		return "" // there will be no next run
	}
	known := s.forecasts.Load()
	if current := s.config.Gateway.Current(); known == nil || known.generation != current {
		known = &forecasts{generation: current}
		s.forecasts.Store(known)
	}
	key := forecastKey{q.ID, owner.Role, q.Revision()}
	if reason, found := known.reasons.Load(key); found {
		return reason.(string)
	}
	reason := ""
	if grade, reasons := s.Grade(access.With(s.life, owner), q); grade == repair.Broken {
		reason = strings.Join(reasons, "; ")
	}
	known.reasons.Store(key, reason)
	return reason
}
