// SPDX-License-Identifier: GPL-2.0-or-later
/* What the stack programs and the tracer share. */
#pragma once

#include <linux/types.h>

struct stack_state {
	__u32 block;
};
