// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a window typical of what it stands for, without disturbing its order of events. */
#pragma once

#include "model/excerpt.h"
#include "model/scenes.h"

/*
 * Gives each voice's bursts the distribution and the utilisation that the voice has in all of
 * scene->stands_for, each burst keeping its rank, and stretches time to give the true wake-up rate.
 */
void reshape_excerpt(struct excerpt *excerpt, const struct census *census,
		     const struct scene *scene);
