package upstream

import (
	"context"
	"encoding/json"

	"qis/sources"
)

// Service is nil unless the source is a GraphQL service.
func (s *Source) Service() sources.Service {
	service, _ := s.Connector.(sources.Service)
	return service
}

// Call sends a service a request, which counts as one statement.
func (s *Source) Call(ctx context.Context, request *sources.ServiceRequest, buffer []byte) (answer []byte, err error) {
	if err := s.unresponsive(); err != nil {
		return nil, sources.Unavailable.Errorf("%w: %w", sources.ErrNotSent, err)
	}
	traced, running := s.measures.Start(ctx, requestText(request.Body))
	err = s.Gate.Timed(traced, func(ctx context.Context) (err error) {
		if err := s.Gate.Enter(ctx); err != nil {
			return err
		}
		defer s.Gate.Leave()
		answer, err = s.Service().Call(ctx, request, buffer)
		return err
	})
	running.End(0, err)
	// A caller who gives up says nothing of the source, nor does one subgraph of a supergraph.
	if request.Address == "" && (err == nil || ctx.Err() == nil) {
		s.noteStatement(err)
	}
	return answer, err
}

// requestText is the body of a request. A trace gets its query, and none of its values.
type requestText []byte

func (t requestText) Text() string {
	var request struct{ Query string }
	_ = json.Unmarshal(t, &request) // qis has written it
	return request.Query
}
