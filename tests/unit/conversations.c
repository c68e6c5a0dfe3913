// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/conversations.h"

#include <math.h>

static uint32_t request_bytes(uint32_t round_trip)
{
	return 20 << round_trip;
}

void load_closed_service(struct workload *workload, struct service service)
{
	struct sketch sketch = { 0 };
	uint32_t server = sketch_thread(&sketch, "server");
	uint32_t client =
		service.hides_client
			? NONE
			: sketch_thread(&sketch, service.shares_name ? "server" : "client");
	double asking = (service.hides_client ? 20 : 50.0) * service.connections,
	       serving = 100.0 * service.connections;

	for (uint32_t i = 0; i < service.connections; i++)
		sketch_connection(&sketch);
	for (uint32_t round = 0; (round + 1) * (asking + serving) <= SECONDS(1); round++) {
		uint32_t bytes = request_bytes(round % service.round_trips);
		double at = round * (asking + serving);

		if (service.hides_client) {
			sketch_run(&sketch, server, at + asking, serving, CAUSE_OUTSIDE);
		} else {
			sketch_wake(&sketch, server, client, at, asking);
			sketch_wake(&sketch, client, server, at + asking, serving);
		}
		for (uint32_t i = 0; i < service.connections; i++) {
			if (round && !service.hides_client)
				sketch_receive(&sketch, client, at + 50 * i + 1, 2 * i + 1, 10);
			if (!service.hides_client)
				sketch_send(&sketch, client, at + 50 * i + 49, 2 * i, bytes);
			sketch_receive(&sketch, server, at + asking + 100 * i + 1, 2 * i, bytes);
			sketch_send(&sketch, server, at + asking + 100 * i + 99, 2 * i + 1, 10);
		}
	}
	sketch_load(&sketch, SECONDS(1), workload);
}

/* The two transactions are under way at once, half a round trip apart. */
static void add_two_transactions(struct sketch *sketch, double start)
{
	for (uint32_t trip = 0; trip <= 3; trip++) {
		for (uint32_t i = 0; i < 2; i++) {
			double at = start + 120 * trip + 60 * i;

			if (trip) {
				sketch_wake(sketch, 1 + i, 0, at, 20);
				sketch_receive(sketch, 0, at + 1, 2 * i + 1, 10);
			} else {
				sketch_tick(sketch, 0, at, 20);
			}
			if (trip == 3)
				continue;
			sketch_send(sketch, 0, at + 19, 2 * i, request_bytes(trip));
			sketch_wake(sketch, 0, 1 + i, at + 20, 100);
			sketch_receive(sketch, 1 + i, at + 21, 2 * i, request_bytes(trip));
			sketch_send(sketch, 1 + i, at + 119, 2 * i + 1, 10);
		}
	}
}

void load_open_service(struct workload *workload)
{
	struct sketch sketch = { 0 };

	sketch_thread(&sketch, "client");
	for (int i = 0; i < 2; i++) {
		sketch_thread(&sketch, "server");
		sketch_connection(&sketch);
	}
	for (int pair = 0; pair < 125; pair++)
		add_two_transactions(&sketch, 8000 * pair + round(7000 * sketch_random(&sketch)));
	sketch_load(&sketch, SECONDS(1), workload);
}

void load_pipeline(struct workload *workload)
{
	struct sketch sketch = { 0 };
	uint32_t source = sketch_thread(&sketch, "source"),
		 filter = sketch_thread(&sketch, "filter"), sink = sketch_thread(&sketch, "sink");
	uint32_t first = sketch_pipe(&sketch, 1600), second = sketch_pipe(&sketch, 1600);

	for (int at = 0; at < SECONDS(1); at += 2000) {
		sketch_wake(&sketch, filter, source, at, 800);
		for (int i = 0; i < 4; i++)
			sketch_send(&sketch, source, at + 200 * i + 199, first, 100);
		sketch_wake(&sketch, source, filter, at + 800, 1200);
		sketch_receive(&sketch, filter, at + 801, first, 400);
		sketch_send(&sketch, filter, at + 1700, second, 100);
		sketch_wake(&sketch, filter, sink, at + 1700, 100);
		sketch_receive(&sketch, sink, at + 1701, second, 100);
	}
	sketch_load(&sketch, SECONDS(1), workload);
}
