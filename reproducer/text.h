// SPDX-License-Identifier: GPL-2.0-or-later
/* The source of this folder as text, which goes before and after a workload in a C file. */
#pragma once

extern const char reproducer_interface[], reproducer_runtime[];
