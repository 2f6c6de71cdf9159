package landlock

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that added what tatara uses.
const (
	// versionThatMoves is in Linux 5.19. Before it no file can be moved to another folder, which breaks most builds.
	versionThatMoves     = 2
	versionThatTruncates = 3
	versionThatScopes    = 6
)

// Sets of Landlock's rights.
const (
	listRights = unix.LANDLOCK_ACCESS_FS_READ_DIR
	readRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_EXECUTE
	// fileRights are all that can be granted on a path that is no folder.
	fileRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	allRights  = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
)

// Available says why Landlock can't confine a command on this machine, or returns nil.
func Available() error {
	_, err := kernelVersion()
	return err
}

func kernelVersion() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < versionThatMoves {
		return 0, errors.New("this kernel has Landlock turned off, or is older than Linux 5.19")
	}
	return int(version), nil
}

// exec confines its thread, which is all that remains of the process once the program has replaced it.
func (r Rules) exec(program string, args, environ []string) error {
	runtime.LockOSThread()
	set, err := r.ruleset()
	if err != nil {
		return err
	}
	if err := giveUpPrivileges(); err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, set.descriptor, 0, 0); errno != 0 {
		return fmt.Errorf("entering Landlock: %w", errno)
	}
	if err := refuseUnixSockets(); err != nil {
		return fmt.Errorf("filtering system calls: %w", err)
	}
	return unix.Exec(program, args, environ)
}

// giveUpPrivileges is for root too, whose capabilities would let it read other processes.
func giveUpPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	var none [2]unix.CapUserData
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0])
}

// A ruleset is the kernel's list of what is granted.
type ruleset struct {
	descriptor uintptr
	// known are the rights that this kernel has.
	known uint64
}

func (r Rules) ruleset() (ruleset, error) {
	set, err := newRuleset()
	if err != nil {
		return set, err
	}
	return set, errors.Join(
		set.grant(listRights, []string{"/"}),
		set.grant(readRights, without(append([]string{"/"}, r.Readable...), r.Private)),
		set.grant(allRights, without(r.Writable, r.Fixed)),
	)
}

func newRuleset() (ruleset, error) {
	version, err := kernelVersion()
	if err != nil {
		return ruleset{}, err
	}
	handled := unix.LandlockRulesetAttr{Handled_access_fs: allRights}
	if version < versionThatTruncates {
		handled.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= versionThatScopes {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL
	}
	descriptor, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return ruleset{}, fmt.Errorf("making Landlock's rules: %w", errno)
	}
	return ruleset{descriptor: descriptor, known: handled.Handled_access_fs}, nil
}

func (s ruleset) grant(rights uint64, paths []string) error {
	for _, path := range paths {
		// An earlier command can have put a link in the place of a folder that it may write.
		file, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
		if err != nil {
			continue
		}
		err = s.grantOpened(rights, file)
		_ = unix.Close(file)
		if err != nil {
			return fmt.Errorf("granting %s: %w", path, err)
		}
	}
	return nil
}

func (s ruleset) grantOpened(rights uint64, file int) error {
	var info unix.Stat_t
	if err := unix.Fstat(file, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & s.known, Parent_fd: int32(file)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, s.descriptor, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	// EBADFD is for the kernel's own files, such as a mounted namespace, which Landlock doesn't guard.
	if errno != 0 && errno != unix.EBADFD {
		return errno
	}
	return nil
}
