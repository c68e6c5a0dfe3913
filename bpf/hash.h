// SPDX-License-Identifier: GPL-2.0-or-later
/* A fast hash of 64-bit words. It is not cryptographic. */
#pragma once

#include <linux/types.h>

static __always_inline __u64 mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}
