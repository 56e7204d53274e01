//go:build unix

package files

import "golang.org/x/sys/unix"

// changeTime tells versions apart where a copying tool has set the time of modification back.
func changeTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()
}
