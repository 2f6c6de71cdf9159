package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/forge"
	"tatara/internal/secret"
	"tatara/internal/survey"
)

const (
	surveySuffix   = ".survey-1"
	silencesSuffix = ".silences-1"
	maxSurveySize  = 1 << 30
)

// SurveyCache keeps a project's last survey, in this process and in a file: a SHA-256 sum, and then the
// survey.Memory as a gob. Nothing depends on it. A file that can't be read or written only makes the next survey a whole one.
// The memory's Silences grow after the survey, so they have a small file of their own, with a digest on each line.
type SurveyCache struct {
	// path lacks the suffixes, and is empty where there is no cache folder.
	path string
	// purpose goes into the sum, so that a file of another project, or with other fields, counts as damaged.
	purpose string
	secrets *secret.Set
	stored  []byte
	// loaded is what Load returned last.
	loaded   survey.Memory
	silences survey.Silences
	// toFile is what Save was told last.
	toFile bool
	saving sync.WaitGroup
}

// OpenSurveyCache reads the project's files, if there are any.
func OpenSurveyCache(cfg *config.Config, secrets *secret.Set) *SurveyCache {
	id := reposID(cfg)
	purpose := fmt.Sprintf("%s %v %#v %#v", id, cfg.Exclude, forge.Memo{}, forge.Issue{})
	c := &SurveyCache{secrets: secrets, purpose: purpose, silences: survey.Silences{}}
	if dir, err := config.CacheDir(); err == nil {
		c.path = filepath.Join(dir, "state", id)
		c.stored, _ = files.Read(c.path+surveySuffix, maxSurveySize)
		digests, _ := files.Read(c.path+silencesSuffix, maxSurveySize)
		for digest := range strings.FieldsSeq(string(digests)) {
			c.silences[digest] = false
		}
	}
	return c
}

// Load returns what was saved last, or an empty memory.
func (c *SurveyCache) Load() survey.Memory {
	c.saving.Wait()
	c.loaded = c.decode()
	c.loaded.Silences = c.silences
	return c.loaded
}

func (c *SurveyCache) decode() survey.Memory {
	if len(c.stored) < sha256.Size {
		return survey.Memory{}
	}
	sum := c.stored[:sha256.Size]
	encoded := c.stored[sha256.Size:]
	var memory survey.Memory
	if !bytes.Equal(sum, c.sum(encoded)) || gob.NewDecoder(bytes.NewReader(encoded)).Decode(&memory) != nil {
		return survey.Memory{}
	}
	return memory
}

// Save keeps a memory for this process, and with toFile for later ones too. Without, it removes the file.
// The work goes on while the run waits for its next request, and Wait sees it finished.
func (c *SurveyCache) Save(memory survey.Memory, toFile bool) {
	c.saving.Wait()
	c.toFile = toFile
	memory.Silences = nil
	c.saving.Go(func() { c.save(memory) })
}

// Wait returns once the last Save is done, and the silences that this run has met are written.
func (c *SurveyCache) Wait() {
	c.saving.Wait()
	var met []string
	for digest, isMet := range c.silences {
		if isMet {
			met = append(met, digest)
		}
	}
	if c.toFile && c.path != "" && len(met) > 0 {
		_ = files.Write(c.path+silencesSuffix, []byte(strings.Join(met, "\n")))
	}
}

func (c *SurveyCache) save(memory survey.Memory) {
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
	if !c.toFile || files.Write(c.path+surveySuffix, c.stored) != nil {
		_ = os.Remove(c.path + surveySuffix)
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
		if suffix := filepath.Ext(entry.Name()); suffix != surveySuffix && suffix != silencesSuffix {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > survey.MemoryLifetime {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
