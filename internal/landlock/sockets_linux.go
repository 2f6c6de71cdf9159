package landlock

import (
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// What a seccomp filter reads of a system call. The argument is its lower half, on a little-endian machine.
var (
	loadNumber        = bpf.LoadAbsolute{Off: 0, Size: 4}
	loadArchitecture  = bpf.LoadAbsolute{Off: 4, Size: 4}
	loadFirstArgument = bpf.LoadAbsolute{Off: 16, Size: 4}
)

// architectures holds the kernel's name for each of Go's. On any other, every call is refused.
var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

// firstX32Call is where the numbers of amd64's second set of system calls begin.
const firstX32Call = 1 << 30

// refuseUnixSockets keeps the thread from making one, as claude's sandbox does. Landlock would let it connect to
// Docker, systemd or tatara's tools. io_uring and another architecture's calls are refused, since they make sockets too.
func refuseUnixSockets() error {
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	refuse := bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	// onlyIf skips the next instruction unless its test holds.
	onlyIf := func(test bpf.JumpTest, value uint32) bpf.JumpIf {
		return bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}
	}
	filter, err := bpf.Assemble([]bpf.Instruction{
		loadArchitecture,
		onlyIf(bpf.JumpNotEqual, architectures[runtime.GOARCH]), refuse,
		loadNumber,
		onlyIf(bpf.JumpGreaterOrEqual, firstX32Call), refuse,
		onlyIf(bpf.JumpEqual, unix.SYS_IO_URING_SETUP), refuse,
		onlyIf(bpf.JumpNotEqual, unix.SYS_SOCKET), allow,
		loadFirstArgument,
		onlyIf(bpf.JumpEqual, unix.AF_UNIX), refuse,
		allow,
	})
	if err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&filter[0]))}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
