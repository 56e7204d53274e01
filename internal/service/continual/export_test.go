package continual

import "context"

// Settle does all the work that is due by the service's clock, in place of Start.
func (s *Service) Settle(ctx context.Context) {
	for s.queries.Refresh(ctx) == nil {
		if started, _ := s.dispatch(); started == 0 {
			return
		}
		s.work.running.Wait()
	}
}

// DieClaiming takes a turn's claim, and does nothing with it. The function that it gives wakes the dead, to store a run.
func (s *Service) DieClaiming(ctx context.Context, name string) (wake func() error, _ error) {
	q, err := s.claimTurn(ctx, name)
	return func() error { return s.workTurn(ctx, q) }, err
}
