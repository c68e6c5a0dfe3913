// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/analysis/graph.h"

#include <igraph.h>

static struct error *check(igraph_error_t status)
{
	return status ? error_new("cannot reduce the wake graph: %s", igraph_strerror(status))
		      : NULL;
}

/* With roots, one more node is added, with an arc to each of them. */
static struct error *build(igraph_t *graph, size_t nodes, const arc_vec *arcs,
			   const index_vec *roots)
{
	AUTO_VEC VEC(igraph_integer_t) ends = { 0 };
	igraph_vector_int_t edges = { 0 };
	igraph_error_t status;

	/* By default igraph aborts on an error. */
	igraph_set_error_handler(igraph_error_handler_ignore);
	vec_reserve(&ends, 2 * arcs->len);
	vec_each(arc, arcs) {
		vec_push(&ends, arc->from);
		vec_push(&ends, arc->to);
	}
	for (size_t i = 0; roots && i < roots->len; i++) {
		vec_push(&ends, nodes);
		vec_push(&ends, roots->at[i]);
	}
	/* A copy, since igraph 0.10 and 1.0 make a view in different ways. */
	status = igraph_vector_int_init_array(&edges, ends.at, ends.len)
			 ?: igraph_create(graph, &edges, nodes + (roots != NULL), IGRAPH_DIRECTED);
	igraph_vector_int_destroy(&edges);
	return check(status);
}

struct error *graph_components(size_t nodes, const arc_vec *arcs, enum connection connection,
			       uint32_t *component, uint32_t *count)
{
	igraph_connectedness_t mode =
		connection == CONNECTED_STRONGLY ? IGRAPH_STRONG : IGRAPH_WEAK;
	igraph_vector_int_t membership = { 0 };
	igraph_integer_t found = 0;
	igraph_error_t status;
	igraph_t graph;

	TRY(build(&graph, nodes, arcs, NULL));
	status = igraph_vector_int_init(&membership, 0)
			 ?: igraph_connected_components(&graph, &membership, NULL, &found, mode);
	for (size_t i = 0; !status && i < nodes; i++)
		component[i] = VECTOR(membership)[i];
	*count = found;
	igraph_vector_int_destroy(&membership);
	igraph_destroy(&graph);
	return check(status);
}

struct error *graph_distances(size_t nodes, const arc_vec *arcs, const index_vec *roots,
			      uint32_t *distance)
{
	igraph_vector_int_t found = { 0 };
	igraph_error_t status;
	igraph_t graph;

	TRY(build(&graph, nodes, arcs, roots));
	status = igraph_vector_int_init(&found, 0)
			 ?: igraph_bfs(&graph, nodes, NULL, IGRAPH_OUT, false, NULL, NULL, NULL,
				       NULL, NULL, NULL, &found, NULL, NULL);
	for (size_t i = 0; !status && i < nodes; i++)
		distance[i] = VECTOR(found)[i] > 0 ? VECTOR(found)[i] - 1 : NONE;
	igraph_vector_int_destroy(&found);
	igraph_destroy(&graph);
	return check(status);
}

struct disjoint_sets sets_new(size_t nodes)
{
	struct disjoint_sets sets = { NEW(uint32_t, nodes) };

	for (uint32_t node = 0; node < nodes; node++)
		sets.parents[node] = node;
	return sets;
}

void sets_deinit(struct disjoint_sets *sets)
{
	free(sets->parents);
}

uint32_t sets_find(struct disjoint_sets *sets, uint32_t node)
{
	while (sets->parents[node] != node)
		node = sets->parents[node] = sets->parents[sets->parents[node]];
	return node;
}

void sets_join(struct disjoint_sets *sets, uint32_t a, uint32_t b)
{
	a = sets_find(sets, a);
	b = sets_find(sets, b);
	sets->parents[MAX(a, b)] = MIN(a, b);
}
