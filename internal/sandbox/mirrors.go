package sandbox

import (
	"cmp"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"tatara/internal/files"
	"tatara/internal/machine"
)

// mirrors are the machine's registries for Cargo and Maven, which no variable
// can name. The types hold only addresses, so no credential is read with them.
type mirrors struct {
	cargo cargoSettings
	maven mavenSettings
}

type cargoSettings struct {
	Source     map[string]cargoSource `toml:"source,omitempty"`
	Registries map[string]cargoSource `toml:"registries,omitempty"`
}

type cargoSource struct {
	ReplaceWith   string `toml:"replace-with,omitempty"`
	Registry      string `toml:"registry,omitempty"`
	Index         string `toml:"index,omitempty"`
	Directory     string `toml:"directory,omitempty"`
	LocalRegistry string `toml:"local-registry,omitempty"`
}

type mavenSettings struct {
	XMLName xml.Name      `xml:"settings"`
	Mirrors []mavenMirror `xml:"mirrors>mirror"`
}

type mavenMirror struct {
	ID       string `xml:"id"`
	URL      string `xml:"url"`
	MirrorOf string `xml:"mirrorOf"`
}

// mavenSettingsFile is where Maven looks when its user.home is the cache.
const mavenSettingsFile = ".m2/settings.xml"

// readMirrors reads what it can. A settings file that is missing or broken names no mirror.
func readMirrors(host machine.Env) mirrors {
	const largest = 1 << 20
	var m mirrors
	cargoHome := cmp.Or(host["CARGO_HOME"], filepath.Join(host.Home(), ".cargo"))
	data, _ := files.Read(filepath.Join(cargoHome, "config.toml"), largest)
	_ = toml.Unmarshal(data, &m.cargo)
	for _, sources := range []map[string]cargoSource{m.cargo.Source, m.cargo.Registries} {
		for name, source := range sources {
			source.Registry = machine.WithoutAccount(source.Registry)
			source.Index = machine.WithoutAccount(source.Index)
			sources[name] = source
		}
	}
	data, _ = files.Read(filepath.Join(host.Home(), mavenSettingsFile), largest)
	_ = xml.Unmarshal(data, &m.maven)
	for i, mirror := range m.maven.Mirrors {
		m.maven.Mirrors[i].URL = machine.WithoutAccount(strings.TrimSpace(mirror.URL))
	}
	return m
}

// write puts the mirrors where the tools find them with the cache's variables.
func (m mirrors) write(cache *os.Root) error {
	var errs []error
	if len(m.cargo.Source)+len(m.cargo.Registries) > 0 {
		data, err := toml.Marshal(m.cargo)
		errs = append(errs, err, files.Replace(cache, "cargo/config.toml", data, 0o644))
	}
	if len(m.maven.Mirrors) > 0 {
		data, err := xml.Marshal(m.maven)
		errs = append(errs, err, files.Replace(cache, mavenSettingsFile, data, 0o644))
	}
	return errors.Join(errs...)
}

// addresses returns where each mirror is: at a URL, or in a folder of the machine.
func (m mirrors) addresses() []string {
	var all []string
	for _, sources := range []map[string]cargoSource{m.cargo.Source, m.cargo.Registries} {
		for _, source := range sources {
			all = append(all, source.Registry, source.Index, source.Directory, source.LocalRegistry)
		}
	}
	for _, mirror := range m.maven.Mirrors {
		all = append(all, mirror.URL)
	}
	return all
}
