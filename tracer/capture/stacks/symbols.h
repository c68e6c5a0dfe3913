// SPDX-License-Identifier: GPL-2.0-or-later
/* Names the addresses of one binary, from its DWARF or else from its symbol table. */
#pragma once

#include "core/format/details.h"
#include "tracer/capture/stacks/binaries.h"

struct symbols;

/* This reads all of the debug information, which can take seconds. */
struct symbols *symbols_new(const struct binary *binary);
void symbols_free(struct symbols *symbols);

/* Fills in the location's frames. There are none if nothing is known of its address. */
void symbols_name(struct symbols *symbols, struct location *location);
