// SPDX-License-Identifier: 0BSD
/* The parts that follow a workload's tables, in their order. embed.cmake reads it too. */
/* clang-format off */
#include "reproducer/clock.h"
#include "reproducer/spin.h"
#include "reproducer/work.h"
#include "reproducer/score.h"
#include "reproducer/queues.h"
#include "reproducer/locks.h"
#include "reproducer/cgroups.h"
#include "reproducer/settings.h"
#include "reproducer/steps.h"
#include "reproducer/threads.h"
#include "reproducer/main.h"
/* clang-format on */
