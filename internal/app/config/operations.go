package config

import (
	"path/filepath"

	"qis/internal/declare/persisted"
)

func (r *reader) operations(e entry) []persisted.Operation {
	before := len(r.mistakes)
	paths := r.names(e)
	if len(r.mistakes) > before {
		return nil
	}
	for i, path := range paths {
		if IsURL(path) {
			r.fail(e.line, "operations must be the path of a folder or a file, not a URL")
			return nil
		}
		if !filepath.IsAbs(path) {
			paths[i] = filepath.Join(filepath.Dir(r.file), path)
		}
	}
	operations, err := persisted.Load(paths...)
	if err != nil {
		r.fail(e.line, "operations: %v", err)
	}
	return operations
}
