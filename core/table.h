// SPDX-License-Identifier: GPL-2.0-or-later
/* uthash, and what it lacks. */
#pragma once

#include "core/memory.h"

/* Its own way is to exit with 255, and not a word. */
#define uthash_fatal(message) out_of_memory()

#include <uthash.h>

/* Empties a table, and then visits what was in it, oldest first. The body may free the entry. */
#define table_take_each(entry, table)                                                              \
	for (__typeof__(*(table)) *(entry) = (table), *next_ = ({                                  \
		     HASH_CLEAR(hh, table);                                                        \
		     NULL;                                                                         \
	     });                                                                                   \
	     (entry) && (next_ = (entry)->hh.next, 1); (entry) = next_)
