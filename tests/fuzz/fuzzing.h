// SPDX-License-Identifier: GPL-2.0-or-later
/* What the fuzz targets share. */
#pragma once

#include "core/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An anonymous file with these contents, positioned at its start. */
int file_holding(const void *data, size_t size);
