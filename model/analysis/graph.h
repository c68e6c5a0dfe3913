// SPDX-License-Identifier: GPL-2.0-or-later
/* The graph algorithms that the model needs. Only graph.c knows igraph. */
#pragma once

#include "core/error.h"
#include "core/memory.h"

struct arc {
	uint32_t from, to;
};

typedef VEC(struct arc) arc_vec;

enum connection {
	CONNECTED_WEAKLY,   /* by arcs in either direction */
	CONNECTED_STRONGLY, /* each reaches the other */
};

/* Numbers each node's component, from 0, in component[]. Sets *count to how many there are. */
struct error *graph_components(size_t nodes, const arc_vec *arcs, enum connection connection,
			       uint32_t *component, uint32_t *count);

/* Sets distance[] to the fewest arcs from any of the roots, or to NONE. */
struct error *graph_distances(size_t nodes, const arc_vec *arcs, const index_vec *roots,
			      uint32_t *distance);

/* Nodes that are joined as they are met. Each set is known by its lowest node. */
struct disjoint_sets {
	uint32_t *parents;
};

struct disjoint_sets sets_new(size_t nodes);
void sets_deinit(struct disjoint_sets *sets);
uint32_t sets_find(struct disjoint_sets *sets, uint32_t node);
void sets_join(struct disjoint_sets *sets, uint32_t a, uint32_t b);
