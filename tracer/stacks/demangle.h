// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps libiberty apart, since it has an xcalloc() and an xstrdup() of its own. */
#pragma once

/* NULL unless it is a C++ or Rust name. A suffix such as ".cold" is left out. The caller frees it.
 */
char *demangle(const char *name);
