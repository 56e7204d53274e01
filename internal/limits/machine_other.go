//go:build !linux

package limits

import "errors"

func dataLimit() (uint64, error) { return 0, errors.ErrUnsupported }
