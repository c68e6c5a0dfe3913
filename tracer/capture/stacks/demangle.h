// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps libiberty apart, since it has an must_calloc() and an must_strdup() of its own. */
#pragma once

/* NULL unless it is a C++ or Rust name. A suffix such as ".cold" is left out. The caller frees it.
 */
char *demangle(const char *name);
