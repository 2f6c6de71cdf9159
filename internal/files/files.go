// Package files reads, writes and removes files with the care that each caller needs.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Read refuses a file of more than limit bytes without reading the rest.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil {
		data.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	size, err := data.ReadFrom(io.LimitReader(file, limit+1))
	if size > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return data.Bytes(), err
}

// Write replaces a file in one step, so that a kill never leaves half of one. Only its owner can read it.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// Replace writes a new file beneath root, and never through a link that was in its place.
func Replace(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return root.WriteFile(name, data, mode)
}

func createBeside(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(filepath.Dir(path), ".tatara-*")
}

// CheckDistinct refuses paths of which two name the same file.
func CheckDistinct(paths ...string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		if seen[absolute] {
			return fmt.Errorf("%s is named twice, and one use would overwrite the other", path)
		}
		seen[absolute] = true
	}
	return nil
}

// CheckWritable says ahead of time why Write would fail on one of paths.
func CheckWritable(paths ...string) error {
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		info, err := os.Stat(path)
		if path == "-" || filepath.Dir(absolute) == "/dev" || strings.HasSuffix(path, "/") || err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%q is not the name of an ordinary file", path)
		}
		temp, err := createBeside(path)
		if err == nil {
			err = errors.Join(temp.Close(), os.Remove(temp.Name()))
		}
		if err != nil {
			return fmt.Errorf("%s can't be written: %w", path, err)
		}
	}
	return nil
}

// RemoveAll also removes the read-only folders that build tools leave behind.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
