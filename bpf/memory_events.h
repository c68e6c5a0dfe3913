// SPDX-License-Identifier: GPL-2.0-or-later
/* What the memory programs and the tracer share. */
#pragma once

#include <linux/types.h>

struct heap_state {
	__u32 depth;
};
