// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The encoding of every record but slices. Each is a blob, so a later version can add fields at
 * its end. The getters return false on damage; what they filled must be released either way.
 */
#pragma once

#include "core/format/bytes.h"
#include "core/format/trace.h"

void machine_put(byte_vec *out, const struct machine *machine);
bool machine_get(struct cursor *in, struct machine *machine);

void thread_put(byte_vec *out, const struct thread *thread);
bool thread_get(struct cursor *in, struct thread *thread);

void cpu_group_put(byte_vec *out, const struct cpu_group *group);
bool cpu_group_get(struct cursor *in, struct cpu_group *group);

void loss_put(byte_vec *out, const struct loss *loss);
bool loss_get(struct cursor *in, struct loss *loss);
