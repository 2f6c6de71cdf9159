package sandbox

import (
	"context"
	"path/filepath"
	"strings"

	"tatara/internal/files"
)

// fetchWithGradle has Gradle resolve every configuration, which no task of its own does.
const fetchWithGradle = `cat >"$TMPDIR/fetch.gradle" <<'END'
allprojects { project ->
  project.tasks.register('tataraFetch') {
    doLast { project.configurations.findAll { it.canBeResolved }.each { configuration ->
      def view = configuration.incoming.artifactView { it.lenient = !configuration.name.endsWith('Classpath') }
      view.files.files
    } }
  }
}
END
gradle=gradle
if [ -f gradlew ]; then gradle="sh ./gradlew"; fi
$gradle --quiet --continue --init-script "$TMPDIR/fetch.gradle" -Dorg.gradle.configuration-cache=false tataraFetch`

// fillGradleHome gives a check a Gradle home of its own, since Gradle can't run
// without writing there. It gets a copy of the Gradle that the wrapper fetched.
func (p *Project) fillGradleHome(ctx context.Context, temp string) error {
	if !isFolder(p.cache, "gradle") {
		return nil
	}
	cache, err := makeFolder(filepath.Join(temp, "cache"))
	if err != nil {
		return err
	}
	defer cache.Close()
	skip := func(name string) bool { return name != "gradle" && !strings.HasPrefix(name, "gradle/wrapper") }
	if err := copyTree(ctx, p.cache, cache, skip); err != nil {
		return err
	}
	return files.Replace(cache, "gradle/init.d/offline.gradle", []byte("gradle.startParameter.offline = true\n"), 0o644)
}
