// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the few windows of a timeline that, repeated, stand for all of it. */
#pragma once

#include "model/epochs.h"

struct scene {
	struct span window;
	span_vec stands_for; /* empty if the window stands only for itself */
	double repeats;	     /* in one pass through the scenes; a whole number */
};

typedef VEC(struct scene) scene_vec;

/*
 * Appends scenes, in playing order, whose windows hold about `activations` in all. Without epochs,
 * one scene stands for everything.
 */
void choose_scenes(const struct census *census, const span_vec *epochs, size_t activations,
		   scene_vec *scenes);
void scenes_deinit(scene_vec *scenes);

/* Whether choose_scenes() would give more than one. It is far quicker. */
bool needs_several_scenes(const struct census *census, const span_vec *epochs, size_t activations);
