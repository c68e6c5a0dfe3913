// SPDX-License-Identifier: GPL-2.0-or-later
/* Why the kernel refuses BPF programs, which its error numbers alone do not tell. */
#pragma once

#include "core/error.h"

#define KERNEL_BTF_PATH "/sys/kernel/btf/vmlinux"

/* Fails if loading is bound to: without the capabilities, or without BTF. */
struct error *diagnose_prerequisites(void);

struct error *diagnose_load_failure(const char *backend, int errnum);
