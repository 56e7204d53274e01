package download

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// shelf is a folder that holds the copy of one address. Processes may share it, since a file appears in it only whole.
type shelf string

// label is what is known of the copy on a shelf.
type label struct {
	Name           string
	ETag, Modified string
	Hash           string
	// Stamp ties the label to one version of the copy, which another process may have replaced.
	Stamp string
}

const (
	labelName  = "label.json"
	partPrefix = "part-"
	copyFolder = "copy"
)

func (c *Connector) shelf() (_ shelf, err error) {
	if c.closed {
		return "", errors.New("the source is closed")
	}
	folder := c.options.Folder
	if folder == "" {
		if c.temporary == "" {
			if c.temporary, err = os.MkdirTemp("", "qis-download-"); err != nil {
				return "", err
			}
		}
		folder = c.temporary
	}
	folder = filepath.Join(folder, fmt.Sprintf("download-%.8x", sha256.Sum256([]byte(c.address.String()))))
	return shelf(folder), os.MkdirAll(filepath.Join(folder, copyFolder), 0o700)
}

func (s shelf) pathOf(l label) string { return filepath.Join(string(s), copyFolder, l.Name) }

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// label is zero unless the copy that it describes is there.
func (s shelf) label() (l label) {
	text, err := os.ReadFile(filepath.Join(string(s), labelName))
	if err != nil || json.Unmarshal(text, &l) != nil || stampOf(s.pathOf(l)) != l.Stamp {
		return label{}
	}
	return l
}

// put leaves a copy that has the same content untouched, so that it is not loaded again.
func (s shelf) put(now, before label, content io.Reader) (changed bool, err error) {
	s.sweep()
	part, err := os.CreateTemp(string(s), partPrefix)
	if err != nil {
		return false, err
	}
	defer os.Remove(part.Name())
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(part, hash), content)
	if err = errors.Join(err, part.Close()); err != nil {
		return false, err
	}
	now.Hash, now.Stamp = fmt.Sprintf("%x", hash.Sum(nil)), before.Stamp
	changed = now.Hash != before.Hash || now.Name != before.Name
	if changed {
		now.Stamp = stampOf(part.Name())
		if err := os.Rename(part.Name(), s.pathOf(now)); err != nil {
			return false, err
		}
	}
	text, err := json.Marshal(now)
	if err != nil {
		return false, err
	}
	return changed, os.WriteFile(filepath.Join(string(s), labelName), text, 0o600)
}

// sweep deletes the parts that killed processes have left.
func (s shelf) sweep() {
	parts, _ := filepath.Glob(filepath.Join(string(s), partPrefix+"*"))
	for _, part := range parts {
		if info, err := os.Stat(part); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(part)
		}
	}
}
