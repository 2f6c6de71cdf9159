package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"tatara/internal/fault"
)

// isolation holds for every sandbox. Without --disable-userns, a command could
// mount folders in memory that no limit counts.
var isolation = []string{
	"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL",
	"--die-with-parent", "--new-session", "--hostname", "localhost", "--info-fd", "3",
}

// starter is the sandbox's first command. It says on a Unix socket that the mounts
// are in place, and waits until tatara has checked them and is watching. The command's
// low priority lets the watcher run beside a fork bomb. The kernel's own limit on
// threads is -u in bash and -p in dash, and binds every user but root.
const starter = `ulimit -c 0; ulimit -f %[1]d; ulimit -u %[2]d 2>/dev/null || ulimit -p %[2]d
echo 1000 >/proc/self/oom_score_adj
%[3]s >&4 && read -r _ && exec "$(command -pv nice)" -n 10 "$@" </dev/null 4>&- 5>&-`

// runConfined runs the job in bubblewrap. No process of it is left afterwards.
func (j job) runConfined(ctx context.Context, bwrap string) (Result, error) {
	// --die-with-parent means the thread that starts bubblewrap.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd, out := j.command(j.bubblewrap(bwrap))
	release, err := cmd.StdinPipe()
	if err != nil {
		return Result{}, err
	}
	watch, err := j.start(ctx, cmd)
	if err != nil {
		if cmd.Process != nil {
			killGroup(cmd)
			_ = cmd.Wait()
		}
		if said := strings.TrimSpace(out.String()); said != "" {
			err = fmt.Errorf("%w: %s", err, said)
		}
		return Result{}, cmp.Or(context.Cause(ctx), err)
	}
	defer watch.close()
	_, _ = io.WriteString(release, "\n") // if the sandbox is gone, its exit status says so
	result, err := j.supervise(ctx, cmd, out, watch.kill, watch.excess)
	watch.killAndWait()
	if err == nil && result.Stopped == "" {
		result.Stopped = watch.excessDisk(true)
	}
	return result, err
}

func (j job) bubblewrap(bwrap string) []string {
	args := slices.Concat([]string{bwrap}, isolation, j.view.arguments())
	announce := "echo"
	if j.network != nil {
		announce = j.network.listenCommand()
	}
	const fileBlock = 512
	start := fmt.Sprintf(starter, j.limits.Disk/fileBlock, 2*j.limits.threads(), announce)
	return slices.Concat(args, []string{"--chdir", j.dir, "/bin/sh", "-c", start, "sh"}, j.shell())
}

// start brings the sandbox to where its command waits for a line of input.
func (j job) start(ctx context.Context, cmd *exec.Cmd) (*watcher, error) {
	if j.network != nil {
		self, err := os.Open("/proc/self/exe")
		if err != nil {
			return nil, err
		}
		defer self.Close()
		cmd.ExtraFiles = []*os.File{self}
	}
	pid, listeners, err := launch(ctx, cmd)
	if err != nil {
		return nil, err
	}
	if j.network != nil {
		j.network.serve(listeners)
	}
	root := fmt.Sprintf("/proc/%d/root", pid)
	for _, pinned := range j.view.pinned {
		info, err := os.Lstat(root + pinned.path)
		if err != nil || !os.SameFile(info, pinned.info) {
			return nil, fault.Final.Errorf("%s is no longer the folder that was prepared", pinned.path)
		}
	}
	if j.fill != nil {
		if err := j.fill(root); err != nil {
			return nil, err
		}
	}
	return newWatcher(j, pid, root)
}

// launch starts bubblewrap and waits for its mounts. It returns the id of the
// sandbox's first process, and the listeners that were opened in its network.
func launch(ctx context.Context, cmd *exec.Cmd) (int, []net.Listener, error) {
	infoReader, infoWriter, err := os.Pipe()
	if err != nil {
		return 0, nil, err
	}
	defer infoReader.Close()
	ready, readyInside, err := socketPair()
	if err != nil {
		infoWriter.Close()
		return 0, nil, err
	}
	defer ready.Close()
	cmd.ExtraFiles = append([]*os.File{infoWriter, readyInside}, cmd.ExtraFiles...)
	err = cmd.Start()
	infoWriter.Close()
	readyInside.Close()
	if err != nil {
		return 0, nil, err
	}
	// The group includes a first process that has not yet asked to die with its parent.
	stop := context.AfterFunc(ctx, func() { killGroup(cmd) })
	defer stop()
	var info struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(infoReader).Decode(&info); err != nil {
		return 0, nil, errNotStarted
	}
	listeners, err := receiveListeners(ready)
	if errors.Is(err, io.EOF) {
		err = errNotStarted
	}
	return info.PID, listeners, err
}

var errNotStarted = errors.New("the sandbox did not start")
