package schema

import "slices"

// subscriptions makes each read a live query too.
func (b *builder) subscriptions() {
	root := *b.Subscription
	root.Fields = slices.Concat(b.Query.Fields, root.Fields)
	b.Subscription = b.add(&root)
}
