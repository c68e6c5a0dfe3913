// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the kernel's batches of system calls into tallies. */
#pragma once

#include "tracer/capture/stacks/stacks.h"

struct syscalls;

/* `stacks` may be NULL. syscalls_close() is due even after a failure. */
struct error *syscalls_open(const struct capture_context *context, struct stacks *stacks,
			    struct syscalls **syscalls);
void syscalls_close(struct syscalls *syscalls);

void syscalls_drain(struct syscalls *syscalls);
struct error *syscalls_finish(struct syscalls *syscalls);
