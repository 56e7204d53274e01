package continual

import (
	"context"

	"qis/internal/engine/access"
)

// whyWithheld is the reason that a caller is given for each coverage that is not enough.
var whyWithheld = map[access.Coverage]string{
	access.Suspended: "this login is denied something that the query reads",
	access.Narrowed:  "the results were read with rights that this login does not have",
}

// shown is a query as the caller may see it, or nil. Every query that leaves the service passes through here.
func (s *Service) shown(ctx context.Context, q *Query) *Query {
	if !s.visibleTo(ctx, q) {
		return nil
	}
	coverage := s.coverage(access.CallerOf(ctx), q)
	if coverage == access.Covered {
		return q
	}
	return q.withoutFindings(whyWithheld[coverage])
}

// withoutFindings copies a query, less all that tells of the rows that it has read: their number and their changes too.
func (q *Query) withoutFindings(reason string) *Query {
	bare := *q
	bare.Withheld = reason
	bare.Record = Record{}
	bare.Outbox.LastResult = 0
	if q.Ended != "" {
		bare.Ended = "it has met its end" // the reason may quote an error
	}
	if q.Claim != nil {
		claim := *q.Claim
		claim.Rows = 0
		bare.Claim = &claim
	}
	return &bare
}

// withoutFindings is a notification for one who may not see what the query has read.
func (n Notification) withoutFindings() Notification {
	bare := Notification{ID: n.ID, Number: n.Number, Query: n.Query, At: n.At, Kind: n.Kind, Run: n.Run, Message: n.Message}
	switch n.Kind {
	case ResultNews:
		bare.Message = n.Query + " had a result that its owner may no longer see."
		bare.Omitted = []string{"changes", "data"}
	case FailedNews:
		bare.Message = n.Query + " failed."
	case EndedNews:
		bare.Message = n.Query + " has ended."
	case RecoveredNews, StoppedNews: // these say nothing of the data
	}
	return bare
}
