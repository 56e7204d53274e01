package query

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"qis/query/scalar"
)

// notNull turns the nil that package bytes gives for empty text back into empty text.
func notNull(v []byte) scalar.Value {
	if v == nil {
		return scalar.Value{}
	}
	return v
}

func like(matches func(v, pattern scalar.Value) bool) compute {
	return always(func(_ Run, args []scalar.Value) (scalar.Value, error) {
		return scalar.Bool(matches(args[0], args[1])), scalar.CheckPattern(args[1])
	})
}

// validator is the operator that gives its operand once a check has passed it.
func validator(check func(scalar.Value) error) *Operator {
	validate := func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if err := check(args[0]); err != nil {
			return nil, BadInput("%v", err)
		}
		return args[0], nil
	}
	return &Operator{Signatures: textToText, Risk: argumentRisk, Place: GatewayOnly, Compute: always(validate)}
}

func concat(run Run, args []scalar.Value) (scalar.Value, error) {
	size := len(args[0]) + len(args[1])
	if err := run.CheckLength(size); err != nil {
		return nil, err
	}
	joined := append(make(scalar.Value, 0, size), args[0]...)
	return append(joined, args[1]...), nil
}

func replace(run Run, args []scalar.Value) (scalar.Value, error) {
	if len(args[1]) == 0 {
		return args[0], nil
	}
	if growth := len(args[2]) - len(args[1]); growth > 0 {
		if err := run.CheckLength(len(args[0]) + bytes.Count(args[0], args[1])*growth); err != nil {
			return nil, err
		}
	}
	return notNull(bytes.ReplaceAll(args[0], args[1], args[2])), nil
}

func changeCase(change func([]byte) []byte) compute {
	return always(func(_ Run, args []scalar.Value) (scalar.Value, error) { return notNull(change(args[0])), nil })
}

func trim(cut func(v []byte, characters string) []byte) compute {
	return always(func(_ Run, args []scalar.Value) (scalar.Value, error) {
		if len(args) == 1 {
			return notNull(cut(args[0], " ")), nil
		}
		return notNull(cut(args[0], string(args[1]))), nil
	})
}

func characters(v []byte) int64 { return int64(utf8.RuneCount(v)) }

// offsetOf is the number of bytes in the first count characters of v.
func offsetOf(v []byte, count int64) int {
	offset := 0
	for ; count > 0 && offset < len(v); count-- {
		_, size := utf8.DecodeRune(v[offset:])
		offset += size
	}
	return offset
}

func length(_ Run, args []scalar.Value) (scalar.Value, error) {
	return scalar.Integer(characters(args[0])), nil
}

func strpos(_ Run, args []scalar.Value) (scalar.Value, error) {
	if before, _, found := bytes.Cut(args[0], args[1]); found {
		return scalar.Integer(characters(before) + 1), nil
	}
	return scalar.Integer(0), nil
}

func left(_ Run, args []scalar.Value) (scalar.Value, error) {
	count := args[1].Int64()
	if count < 0 {
		count += characters(args[0])
	}
	return args[0][:offsetOf(args[0], count)], nil
}

func right(_ Run, args []scalar.Value) (scalar.Value, error) {
	skip := -args[1].Int64()
	if skip <= 0 {
		skip += characters(args[0])
	}
	return args[0][offsetOf(args[0], skip):], nil
}

func substr(_ Run, args []scalar.Value) (scalar.Value, error) {
	v := args[0]
	skip := args[1].Int64() - 1
	if len(args) == 3 {
		if args[2].Int64() < 0 {
			return nil, errors.New("a substring cannot have a negative length")
		}
		v = v[:offsetOf(v, skip+args[2].Int64())]
	}
	return v[offsetOf(v, skip):], nil
}

func splitPart(_ Run, args []scalar.Value) (scalar.Value, error) {
	parts := [][]byte{args[0]}
	if len(args[1]) > 0 {
		parts = bytes.Split(args[0], args[1])
	}
	position := args[2].Int64()
	switch {
	case position == 0:
		return nil, errors.New("split_part counts from 1, or back from -1")
	case position < 0:
		position += int64(len(parts)) + 1
	}
	if position < 1 || position > int64(len(parts)) {
		return scalar.Value{}, nil
	}
	return notNull(parts[position-1]), nil
}
