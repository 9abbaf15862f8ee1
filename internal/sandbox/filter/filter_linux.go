package filter

import (
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// absent calls fail as on a kernel without them, since libraries try them and then fall back.
var absent = []string{"io_uring_setup", "io_uring_enter", "io_uring_register", "userfaultfd"}

// forbidden calls open large parts of the kernel, or administer the host. Tracing is
// left, since debuggers and sanitisers need it and it reaches only the sandbox's processes.
var forbidden = []string{
	"add_key", "request_key", "keyctl", "bpf", "perf_event_open", "fanotify_init", "open_by_handle_at",
	"init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load", "reboot", "swapon", "swapoff",
	"acct", "quotactl", "quotactl_fd", "syslog", "vhangup", "settimeofday", "clock_settime",
	"iopl", "ioperm", "modify_ldt", "uselib", "lookup_dcookie", "move_pages", "migrate_pages",
}

// nesting calls are of use only to a command that may make sandboxes of its own.
var nesting = []string{
	"mount", "umount2", "pivot_root", "setns", "fsopen", "fsconfig", "fsmount", "fspick", "move_mount", "open_tree", "mount_setattr",
}

// families are the kinds of socket that may be made. Some others, such as vsock, ignore the network namespace.
var families = []uint64{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}

func failWith(errno unix.Errno) seccomp.Action { return seccomp.ActionErrno | seccomp.Action(errno) }

// Program returns the filter for this machine's architecture.
func Program(userNamespaces bool) ([]bpf.RawInstruction, error) {
	native, err := arch.GetInfo("")
	if err != nil {
		return nil, err
	}
	denied := forbidden
	if !userNamespaces {
		denied = slices.Concat(forbidden, nesting)
	}
	otherFamily := seccomp.NameWithConditions{Name: "socket"}
	for _, family := range families {
		otherFamily.Conditions = append(otherFamily.Conditions, seccomp.Condition{Operation: seccomp.NotEqual, Value: family})
	}
	policy := seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{
		{Names: existing(native, absent), Action: failWith(unix.ENOSYS)},
		{Names: existing(native, denied), Action: failWith(unix.EPERM)},
		// Last, because looking at an argument forgets the call's number.
		{NamesWithCondtions: []seccomp.NameWithConditions{otherFamily}, Action: failWith(unix.EAFNOSUPPORT)},
	}}
	rules, err := policy.Assemble()
	if err != nil {
		return nil, err
	}
	return bpf.Assemble(append(onlyNative(native), rules...))
}

// onlyNative refuses another architecture's calls, whose numbers differ and which the rules would let through.
func onlyNative(native *arch.Info) []bpf.Instruction {
	const archOffset = 4
	return []bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(native.ID), SkipTrue: 1},
		bpf.RetConstant{Val: uint32(seccomp.ActionKillProcess)},
	}
}

func existing(on *arch.Info, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, exists := on.SyscallNames[name]
		return !exists
	})
}
