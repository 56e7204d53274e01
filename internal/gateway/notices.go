package gateway

import (
	"context"
	"sync"

	"qis/query"
)

type noticesKey struct{}

// notices are those of the resolvers of one static response, which run at once.
type notices struct {
	mutex sync.Mutex
	all   []query.Notice
}

// Notify adds notices to the static response that ctx is for, if there is one.
func Notify(ctx context.Context, more ...query.Notice) {
	if n, ok := ctx.Value(noticesKey{}).(*notices); ok {
		n.mutex.Lock()
		defer n.mutex.Unlock()
		n.all = query.AppendNew(n.all, more...)
	}
}

func (n *notices) take() (all []query.Notice) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	all, n.all = n.all, nil
	return all
}
