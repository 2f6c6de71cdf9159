package agent

import (
	"bufio"
	"crypto/rand"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// stopGrace is how long claude gets to report its cost and clean up, and how
// long its terminal may stay open once it is gone.
const stopGrace = 2 * time.Second

// A process is claude, leading a session of its own on a pseudo-terminal.
type process struct {
	// lines is closed when claude and all that it started have ended.
	lines chan string
	// exit is valid once lines is closed.
	exit error

	pid int
}

// start starts cmd. With a shell, its descendants can leave the process group,
// so they are marked through their environment.
func start(cmd *exec.Cmd, shell bool) (*process, error) {
	mark := "TATARA_AGENT_RUN=" + rand.Text()
	cmd.Env = append(cmd.Env, mark)
	cmd.WaitDelay = stopGrace
	// The terminal is on stdout, since stdin carries the prompt.
	terminal, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: 50, Cols: 200},
		&syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1})
	if err != nil {
		return nil, err
	}
	p := &process{lines: make(chan string), pid: cmd.Process.Pid}
	dismiss := watch(p.pid)

	ended := make(chan struct{})
	go func() {
		p.exit = cmd.Wait()
		p.signalGroup(syscall.SIGKILL)
		if shell {
			killMarked(mark)
		}
		dismiss()
		close(ended)
	}()
	go p.relay(terminal, ended)
	return p, nil
}

// relay passes on the terminal's lines until claude has ended and no more come.
func (p *process) relay(terminal *os.File, ended <-chan struct{}) {
	defer close(p.lines)
	defer terminal.Close()
	read := make(chan string)
	abandoned := make(chan struct{})
	defer close(abandoned)
	go func() {
		defer close(read)
		reader := bufio.NewReader(terminal)
		for {
			line, err := reader.ReadString('\n')
			select {
			case read <- line:
			case <-abandoned:
				return
			}
			if err != nil {
				return // EIO is how a terminal says that it was closed
			}
		}
	}()

	// A stray process could hold the terminal open for ever.
	var quiet <-chan time.Time
	running := ended
	for {
		select {
		case line, ok := <-read:
			if !ok {
				<-ended
				return
			}
			p.lines <- line
		case <-running:
			running = nil
		case <-quiet:
			return
		}
		if running == nil {
			quiet = time.After(stopGrace)
		}
	}
}

// stop interrupts claude, kills it if need be, and returns when all has ended.
// It hands the last lines to read.
func (p *process) stop(read func(line string)) {
	interrupt := time.After(0)
	kill := time.After(stopGrace)
	for {
		select {
		case line, ok := <-p.lines:
			if !ok {
				return
			}
			read(line)
		case <-interrupt:
			p.signalGroup(syscall.SIGINT)
		case <-kill:
			p.signalGroup(syscall.SIGKILL)
		}
	}
}

func (p *process) signalGroup(signal syscall.Signal) { _ = syscall.Kill(-p.pid, signal) }

// watch starts a watchdog that kills the group if tatara dies without doing
// so. Its terminal hanging up ends claude first, unless claude is stuck.
func watch(group int) (dismiss func()) {
	dog := exec.Command("/bin/sh", "-c", `read -r _; sleep 2; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	dog.Env = []string{"PATH=/usr/bin:/bin"}
	dog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	// The pipe stays open for as long as dog is referenced and tatara lives.
	_, err := dog.StdinPipe()
	if err == nil {
		err = dog.Start()
	}
	if err != nil {
		return func() {}
	}
	return func() {
		_ = dog.Process.Kill()
		_ = dog.Wait()
	}
}

// killMarked looks again after each round, since a process may fork meanwhile.
func killMarked(mark string) {
	for deadline := time.Now().Add(stopGrace); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		pids := marked(mark)
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
