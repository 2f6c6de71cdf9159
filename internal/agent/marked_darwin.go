package agent

import (
	"os/exec"
	"strconv"
	"strings"
)

// marked returns the processes whose environment holds mark.
func marked(mark string) []int {
	var pids []int
	out, _ := exec.Command("/bin/ps", "-xEww", "-o", "pid=,command=").Output()
	for line := range strings.Lines(string(out)) {
		if !strings.Contains(line, mark) {
			continue
		}
		if pid, err := strconv.Atoi(strings.Fields(line)[0]); err == nil && pid > 1 {
			pids = append(pids, pid)
		}
	}
	return pids
}
