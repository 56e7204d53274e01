package limits

import "golang.org/x/sys/unix"

// dataLimit is that of `ulimit -d`, which on Linux bounds the heap.
func dataLimit() (uint64, error) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_DATA, &limit)
	return limit.Cur, err
}
