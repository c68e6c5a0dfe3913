// SPDX-License-Identifier: GPL-2.0-or-later
/* Lowers a component whose steps are messages. */
#pragma once

#include "emit/lower/encoding.h"

/* Rewrites it in place, with the what-ifs applied and the player's own cost taken out. */
void lower_message_loop(struct component *component, const struct lowering *lowering);
