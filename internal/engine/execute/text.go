package execute

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"qis/internal/limits"
	"qis/query"
	"qis/query/scalar"
)

func textFunction(call *query.Call) function {
	switch call.Op {
	case query.OpLike:
		return like(scalar.Like)
	case query.OpILike:
		return like(scalar.ILike)
	case query.OpPattern:
		return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
			if err := scalar.CheckPattern(args[0]); err != nil {
				return nil, query.Errorf(query.BadUserInput, "%v", err)
			}
			return args[0], nil
		}
	case query.OpSubstr:
		return substr
	case query.OpSplitPart:
		return splitPart
	}
	apply, ok := textFunctions[call.Op]
	if !ok {
		return nil
	}
	size := grownSizes[call.Op]
	return func(f *frame, args []scalar.Value) (scalar.Value, error) {
		const share = 4 // the operands are in memory too
		if size != nil && size(args) > f.limits.Memory/share {
			return nil, limits.Exceeded("memory", "the query makes a text of more than %s", limits.Size(f.limits.Memory/share))
		}
		return notNull(apply(args)), nil
	}
}

// grownSizes foretell the results that can be far longer than any operand.
var grownSizes = map[query.Op]func(args []scalar.Value) int{
	query.OpConcat: func(args []scalar.Value) (size int) {
		for _, arg := range args {
			size += len(arg)
		}
		return size
	},
	query.OpReplace: func(args []scalar.Value) int {
		if len(args[1]) == 0 || len(args[2]) <= len(args[1]) {
			return 0
		}
		return len(args[0]) + bytes.Count(args[0], args[1])*(len(args[2])-len(args[1]))
	},
}

// notNull turns the nil that package bytes gives for empty text back into empty text.
func notNull(text []byte) scalar.Value {
	if text == nil {
		return scalar.Value{}
	}
	return text
}

var textFunctions = map[query.Op]func(args []scalar.Value) []byte{
	query.OpConcat:    func(args []scalar.Value) []byte { return slices.Concat(args...) },
	query.OpLower:     func(args []scalar.Value) []byte { return bytes.ToLower(args[0]) },
	query.OpUpper:     func(args []scalar.Value) []byte { return bytes.ToUpper(args[0]) },
	query.OpLength:    func(args []scalar.Value) []byte { return scalar.Integer(length(args[0])) },
	query.OpTrim:      trim(bytes.Trim),
	query.OpLeftTrim:  trim(bytes.TrimLeft),
	query.OpRightTrim: trim(bytes.TrimRight),
	query.OpReplace: func(args []scalar.Value) []byte {
		if len(args[1]) == 0 {
			return args[0]
		}
		return bytes.ReplaceAll(args[0], args[1], args[2])
	},
	query.OpStrpos: func(args []scalar.Value) []byte {
		if before, _, found := bytes.Cut(args[0], args[1]); found {
			return scalar.Integer(length(before) + 1)
		}
		return scalar.Integer(0)
	},
	query.OpLeft: func(args []scalar.Value) []byte {
		count := args[1].Int64()
		if count < 0 {
			count += length(args[0])
		}
		return args[0][:offsetOf(args[0], count)]
	},
	query.OpRight: func(args []scalar.Value) []byte {
		skip := -args[1].Int64()
		if skip <= 0 {
			skip += length(args[0])
		}
		return args[0][offsetOf(args[0], skip):]
	},
}

func like(matches func(text, pattern scalar.Value) bool) function {
	return func(_ *frame, args []scalar.Value) (scalar.Value, error) {
		return scalar.Bool(matches(args[0], args[1])), scalar.CheckPattern(args[1])
	}
}

func trim(cut func(text []byte, characters string) []byte) func([]scalar.Value) []byte {
	return func(args []scalar.Value) []byte {
		if len(args) == 1 {
			return cut(args[0], " ")
		}
		return cut(args[0], string(args[1]))
	}
}

func length(text []byte) int64 { return int64(utf8.RuneCount(text)) }

// offsetOf is the number of bytes in the first characters of text.
func offsetOf(text []byte, characters int64) int {
	offset := 0
	for ; characters > 0 && offset < len(text); characters-- {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return offset
}

func substr(_ *frame, args []scalar.Value) (scalar.Value, error) {
	text, skip := args[0], args[1].Int64()-1
	if len(args) == 3 {
		if args[2].Int64() < 0 {
			return nil, errors.New("a substring cannot have a negative length")
		}
		text = text[:offsetOf(text, skip+args[2].Int64())]
	}
	return text[offsetOf(text, skip):], nil
}

func splitPart(_ *frame, args []scalar.Value) (scalar.Value, error) {
	parts, position := [][]byte{args[0]}, args[2].Int64()
	if len(args[1]) > 0 {
		parts = bytes.Split(args[0], args[1])
	}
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
