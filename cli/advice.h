// SPDX-License-Identifier: GPL-2.0-or-later
/* The remedies that name an option or a command, which the libraries' messages leave out. */
#pragma once

#include "core/error.h"

/* The message, and then the code's remedy if it has one. The caller frees it. */
char *with_advice(enum error_code code, const char *message);
