package state

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	"tatara/internal/config"
	"tatara/internal/files"
	"tatara/internal/plan"
)

// In a public repository, anyone's pull request can restore the CI cache. So a text that may
// describe a weakness is stored there encrypted, under a secret that only tatara's own jobs have.

var errNoKey = errors.New("this job's cache may be public, and the job has no lasting secret to encrypt the text with")

// lastingSecrets returns the job's secrets that a later job will have too, those that are least often replaced first.
func lastingSecrets() []string {
	secrets := []string{os.Getenv("ANTHROPIC_API_KEY"), os.Getenv("CLAUDE_CODE_OAUTH_TOKEN"),
		os.Getenv("ANTHROPIC_FOUNDRY_API_KEY"), os.Getenv("AZURE_CLIENT_SECRET"), googleKey()}
	if os.Getenv("AWS_SESSION_TOKEN") == "" {
		secrets = append(secrets, os.Getenv("AWS_SECRET_ACCESS_KEY"))
	}
	secrets = append(secrets, os.Getenv(config.SigningKeyVariable), os.Getenv("GITLAB_TOKEN"))
	for _, token := range []string{os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN")} {
		if strings.HasPrefix(token, "ghp_") || strings.HasPrefix(token, "github_pat_") { // an App's token lasts an hour
			secrets = append(secrets, token)
		}
	}
	// Each of these two has a short-lived form as well.
	return append(secrets, os.Getenv("AWS_BEARER_TOKEN_BEDROCK"), os.Getenv("ANTHROPIC_AUTH_TOKEN"))
}

// googleKey is a service account's. The file of a federated sign-in holds none.
func googleKey() string {
	var account struct {
		Key string `json:"private_key"`
	}
	data, _ := os.ReadFile(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"))
	_ = json.Unmarshal(data, &account)
	return account.Key
}

// isHardToGuess leaves out a placeholder, such as a gateway is given for a key.
func isHardToGuess(secret string) bool { return len(secret) >= 20 }

func newCipher(secret string) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(secret), nil, "tatara state", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

const sealedPrefix = "tatara-sealed-1\n"

// save stores a value as JSON, encrypted if it is secret and the cache may be public.
func save[T any](s *Store, path string, value T, secret bool) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if secret && s.maybePublic {
		secrets := lastingSecrets()
		at := slices.IndexFunc(secrets, isHardToGuess)
		if at < 0 {
			return errNoKey
		}
		aead, err := newCipher(secrets[at])
		if err != nil {
			return err
		}
		data = aead.Seal([]byte(sealedPrefix), nil, data, nil)
	}
	return files.Write(path, data)
}

// load returns what save stored, or the zero value.
func load[T any](path string) T {
	var value, none T
	data, err := read(path)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return none
	}
	return value
}

// read returns a file's plain text. It tries each secret, since the job may have gained one.
func read(path string) ([]byte, error) {
	data, err := files.Read(path, plan.MaxFileSize)
	sealed, isSealed := bytes.CutPrefix(data, []byte(sealedPrefix))
	if err != nil || !isSealed {
		return data, err
	}
	for _, secret := range lastingSecrets() {
		aead, err := newCipher(secret)
		if err != nil {
			return nil, err
		}
		if data, err := aead.Open(nil, nil, sealed, nil); err == nil {
			return data, nil
		}
	}
	return nil, errors.New("the job no longer has the secret that the text was encrypted with")
}
