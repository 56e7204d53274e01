package limits

import "golang.org/x/sys/unix"

// dataLimit is what `ulimit -d` leaves for the heap. It bounds addresses and not memory, so the gaps between large buffers count too.
func dataLimit() (uint64, error) {
	var limit unix.Rlimit
	err := unix.Getrlimit(unix.RLIMIT_DATA, &limit)
	return limit.Cur / 4 * 3, err
}
