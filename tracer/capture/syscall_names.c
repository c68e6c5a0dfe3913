// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/capture/syscall_names.h"

#include <seccomp.h>
#include <stdio.h>

#include "bpf/syscall_events.h"

#ifdef __aarch64__
#define COMPAT_ARCH SCMP_ARCH_ARM
#else
#define COMPAT_ARCH SCMP_ARCH_X86
#endif

enum {
	FIRST_RECENT = 451,
	NUMBER_LIMIT = 1024,
};

/* These have one number on every architecture, and are newer than Debian 12's libseccomp. */
static const char *const recent[] = {
	"cachestat",	     "fchmodat2",	  "map_shadow_stack", "futex_wake",
	"futex_wait",	     "futex_requeue",	  "statmount",	      "listmount",
	"lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
	"setxattrat",	     "getxattrat",	  "listxattrat",      "removexattrat",
	"open_tree_attr",    "file_getattr",	  "file_setattr",
};

void syscall_names_deinit(struct syscall_names *names)
{
	vec_each(name, &names->known)
		free(*name);
	vec_free(&names->known);
}

static char *look_up(uint32_t number, bool compat)
{
	char *name = seccomp_syscall_resolve_num_arch(compat ? COMPAT_ARCH : SCMP_ARCH_NATIVE,
						      (int)number);

	if (name)
		return name;
	if (number - FIRST_RECENT < ARRAY_SIZE(recent))
		return must_strdup(recent[number - FIRST_RECENT]);
	return must_printf("syscall_%u", number);
}

void syscall_name(struct syscall_names *names, uint32_t number, char label[LABEL_SIZE])
{
	uint32_t own = number & ~SYSCALL_COMPAT;
	bool compat = own != number;
	size_t index = (size_t)own * 2 + compat;

	memset(label, 0, LABEL_SIZE);
	if (own >= NUMBER_LIMIT) {
		snprintf(label, LABEL_SIZE, "syscall_%d", (int)number);
		return;
	}
	vec_extend(&names->known, index + 1);
	if (!names->known.at[index])
		names->known.at[index] = look_up(own, compat);
	strncpy(label, names->known.at[index], LABEL_SIZE - 1);
}
