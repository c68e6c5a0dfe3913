// SPDX-License-Identifier: GPL-2.0-or-later
/* uthash, and the one thing that it lacks. */
#pragma once

#include <uthash.h>

/* Empties a table, and then visits what was in it, oldest first. The body may free the entry. */
#define table_take_each(entry, table)                                                              \
	for (__typeof__(*(table)) *(entry) = (table), *next_ = ({                                  \
		     HASH_CLEAR(hh, table);                                                        \
		     NULL;                                                                         \
	     });                                                                                   \
	     (entry) && (next_ = (entry)->hh.next, 1); (entry) = next_)
