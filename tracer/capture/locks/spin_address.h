// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the word that a spin loop waits on, by decoding the loop. */
#pragma once

#include <stdint.h>

#include "bpf/lock_events.h"

struct spin_word {
	uint64_t address; /* 0 if it cannot be told, as where the loop is a delay of its own */
	uint8_t bytes;
};

struct spin_word find_spin_word(const struct spin_event *event);
