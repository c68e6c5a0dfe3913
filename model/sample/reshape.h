// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a window typical of what it stands for, without disturbing its order of events. */
#pragma once

#include "model/sample/excerpt.h"
#include "model/sample/windows.h"

/*
 * Gives each rate class's bursts the distribution and the utilisation that the rate class has in
 * all of window->stands_for, each burst keeping its rank, and stretches time to give the true
 * wake-up rate.
 */
void reshape_excerpt(struct excerpt *excerpt, const struct wakeup_index *index,
		     const struct sample_window *window);
