// SPDX-License-Identifier: GPL-2.0-or-later
/* Times what a C file will do, on this machine. */
#pragma once

#include "emit/dialect.h"

void c_calibrate(struct calibration *calibration);
