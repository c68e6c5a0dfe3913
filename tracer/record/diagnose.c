// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/record/diagnose.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/file.h"
#include "core/memory.h"

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

/* libbpf also looks for a vmlinux file, but tracepoints need the kernel's own copy. */
static bool has_btf(void)
{
	return access(KERNEL_BTF_PATH, R_OK) == 0;
}

struct error *diagnose_prerequisites(void)
{
	if (!has_capability(CAP_SYS_ADMIN) &&
	    !(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return error_new(
			"tracing needs root, or CAP_BPF and CAP_PERFMON; run it with sudo");
	if (!has_btf())
		return error_new(
			"the kernel offers no BTF in /sys/kernel/btf/vmlinux; mount /sys, or boot a kernel built with CONFIG_DEBUG_INFO_BTF=y");
	return NULL;
}

static bool is_locked_down(void)
{
	AUTO_FREE char *mode = file_read_text("/sys/kernel/security/lockdown");

	return mode && strstr(mode, "[confidentiality]");
}

static bool in_user_namespace(void)
{
	AUTO_FREE char *map = file_read_text("/proc/self/uid_map");

	return map && !strstr(map, " 4294967295");
}

struct error *diagnose_load_failure(const char *backend, int errnum)
{
	if (is_locked_down())
		return error_new(
			"kernel lockdown forbids BPF to read kernel memory; boot with lockdown=integrity or none");
	if (errnum == EPERM && in_user_namespace())
		return error_new(
			"capabilities in a user namespace do not allow BPF; trace from the host, as root");
	if (errnum == EPERM)
		return error_new(
			"a seccomp filter or security module forbids BPF here; allow bpf(), or trace from the host");
	if (errnum == ENOSYS)
		return error_new("the kernel has no BPF; boot one built with CONFIG_BPF_SYSCALL=y");
	if (errnum == ENOMEM)
		return error_new(
			"no memory for the trace buffers; raise this cgroup's memory limit");
	return error_new(
		"the kernel rejected the %s back end (%s); it needs Linux 6.1 or later with CONFIG_BPF_EVENTS=y, and WLSYNTH_DEBUG=1 shows libbpf's log",
		backend, strerror(errnum));
}
