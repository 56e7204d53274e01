//go:build !unix

package files

func changeTime(string) int64 { return 0 }
