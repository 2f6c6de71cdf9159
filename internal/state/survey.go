package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/forge"
	"tatara/internal/secret"
	"tatara/internal/survey"
)

const (
	surveySuffix  = ".survey-1"
	maxSurveySize = 1 << 30
)

// SurveyCache keeps a project's last survey, in this process and in a file: a SHA-256 sum, and then the
// survey.Memory as a gob. Nothing depends on it. A file that can't be read or written only makes the next survey a whole one.
type SurveyCache struct {
	// path is empty where there is no cache folder.
	path string
	// purpose goes into the sum, so that a file of another project, or with other fields, counts as damaged.
	purpose string
	secrets *secret.Set
	stored  []byte
	// loaded is what Load returned last.
	loaded survey.Memory
	saving sync.WaitGroup
}

// OpenSurveyCache reads the project's file, if there is one.
func OpenSurveyCache(cfg *config.Config, secrets *secret.Set) *SurveyCache {
	id := reposID(cfg)
	c := &SurveyCache{secrets: secrets, purpose: fmt.Sprintf("%s %v %#v %#v", id, cfg.Exclude, forge.Memo{}, forge.Issue{})}
	if dir, err := config.CacheDir(); err == nil {
		c.path = filepath.Join(dir, "state", id+surveySuffix)
		c.stored, _ = files.Read(c.path, maxSurveySize)
	}
	return c
}

// Load returns what was saved last, or an empty memory.
func (c *SurveyCache) Load() survey.Memory {
	c.Wait()
	if len(c.stored) < sha256.Size {
		return survey.Memory{}
	}
	sum := c.stored[:sha256.Size]
	encoded := c.stored[sha256.Size:]
	var memory survey.Memory
	if !bytes.Equal(sum, c.sum(encoded)) || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&memory) != nil {
		return survey.Memory{}
	}
	c.loaded = memory
	return memory
}

// Save keeps a memory for this process, and with toFile for later ones too. Without, it removes the file.
// The work goes on while the run waits for its next request, and Wait sees it finished.
func (c *SurveyCache) Save(memory survey.Memory, toFile bool) {
	c.Wait()
	c.saving.Go(func() { c.save(memory, toFile) })
}

// Wait returns once the last Save is done.
func (c *SurveyCache) Wait() { c.saving.Wait() }

func (c *SurveyCache) save(memory survey.Memory, toFile bool) {
	memory.Withhold(c.secrets, c.loaded)
	c.loaded = survey.Memory{}
	buffer := bytes.NewBuffer(make([]byte, sha256.Size, sha256.Size+len(c.stored)))
	_ = gob.NewEncoder(buffer).Encode(memory) // it holds nothing that can't be encoded
	c.stored = buffer.Bytes()
	copy(c.stored, c.sum(c.stored[sha256.Size:]))
	if c.path == "" {
		return
	}
	removeExpiredSurveys(filepath.Dir(c.path))
	if !toFile || files.Write(c.path, c.stored) != nil {
		_ = os.Remove(c.path)
	}
}

func (c *SurveyCache) sum(encoded []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(c.purpose))
	hash.Write(encoded)
	return hash.Sum(nil)
}

// removeExpiredSurveys clears away the issues of projects that are no longer surveyed.
func removeExpiredSurveys(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != surveySuffix {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > survey.MemoryLifetime {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
