// SPDX-License-Identifier: GPL-2.0-or-later
/* What `run` and `verify` warn of, from the way that a file was made. */
#pragma once

#include "replay/app_file.h"

/* `traced` stands in for what the file does not say. It may be NULL. */
void warn_of_other_cpus(const struct app_file *file, const struct machine *traced);

/* Only for `verify`: `run` is there to try other kernels. */
void warn_of_other_kernel(const struct app_file *file, const struct machine *traced);

/* `consequence` ends the sentence. */
void warn_of_what_ifs(const struct app_file *file, const char *consequence);
