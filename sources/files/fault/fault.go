// Package fault tells what is wrong with a data file from a failure to store it.
// The first spares the other files of a folder, and is remembered until the file changes.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
)

type fileError struct {
	line    int
	message string
}

// At makes the error for something wrong with what a file holds. Reading the same file again would not help.
// line is 0 for a fault of the whole file.
func At(line int, format string, args ...any) error {
	return &fileError{line, fmt.Sprintf(format, args...)}
}

func (f *fileError) Error() string {
	if f.line == 0 {
		return f.message
	}
	return fmt.Sprintf("line %d: %s", f.line, f.message)
}

// Find finds the error from At that err wraps, or nil.
func Find(err error) error {
	if found, ok := errors.AsType[*fileError](err); ok {
		return found
	}
	return nil
}

// StorageError is a failure to write a copy, such as a full disk.
type StorageError struct{ Err error }

func (e *StorageError) Error() string { return e.Err.Error() }

func (e *StorageError) Unwrap() error { return e.Err }

// Storage marks an error, unless it is nil, as a StorageError.
func Storage(err error) error {
	if err == nil {
		return nil
	}
	return &StorageError{fmt.Errorf("writing the loaded copy: %w", err)}
}

// IsStorage reports whether err wraps a StorageError.
func IsStorage(err error) bool { return errors.As(err, new(*StorageError)) }

// WithoutPath drops the path from an error of the disk, since the caller names the file.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
