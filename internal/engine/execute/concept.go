package execute

import "qis/query"

// mapped is the set of OpMapped.
func (c *compiler) mapped(call *query.Call) argument {
	concept := c.expr(call.Args[0])
	return func(f *frame) (query.Arg, error) {
		switch id, err := concept(f); {
		case err != nil:
			return query.Arg{}, err
		case id == nil:
			return query.Arg{}, query.BadInput("a concept's id cannot be null")
		case call.Mapped.Values == nil:
			return query.Arg{}, query.BadInput("a concept cannot be tested here")
		default:
			values, err := call.Mapped.Values(string(id))
			return query.Arg{Set: values}, err
		}
	}
}
