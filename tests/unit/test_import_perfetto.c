// SPDX-License-Identifier: GPL-2.0-or-later
/* Perfetto's protobuf. Threads 11 to 13 are app, server and server2. */
#include <zlib.h>
#include <zstd.h>

#include "model/analysis/slice_work.h"
#include "model/analysis/workload.h"
#include "tests/unit/imported.h"
#include "tests/unit/protobuf.h"
#include "tracer/import/limits.h"

#define AT(us) (5 * NS_PER_S + US(us))
#define SCHEDULE                                                                                   \
	"app 0 10 50 timer sleep; server 30 40 80 peer<app io; app 70 90 100 peer<server sleep; "
#define IMPORTED(name) CLEANUP(imported_deinit) struct imported name

enum {
	APP = 11,
	SERVER,
	HARDIRQ = 0x09,
	IN_TASK = 0x01,
};

static const char *const names[] = { [0] = "swapper", [APP] = "app", "server", "server2" };

static void change(byte_vec *events, int64_t us, int prev, int state, int next)
{
	pb_append(events, pb_event(AT(us), prev, IN_TASK,
				   pb_switch(names[prev], prev, state, names[next], next)));
}

static void wake(byte_vec *events, int64_t us, int current, uint32_t flags, int wakee)
{
	pb_append(events, pb_event(AT(us), current, flags, pb_waking(names[wakee], wakee)));
}

static void end_bundle(byte_vec *file, uint32_t cpu, byte_vec *events)
{
	pb_append(file, pb_bundle(cpu, *events));
	*events = (byte_vec){ 0 };
}

/* The later CPU comes first. */
static byte_vec plain_file(void)
{
	byte_vec file = { 0 }, events = { 0 };

	change(&events, 40, 0, 0, SERVER);
	wake(&events, 70, SERVER, IN_TASK, APP);
	change(&events, 80, SERVER, 2, 0);
	end_bundle(&file, 1, &events);
	wake(&events, 0, 0, HARDIRQ, APP);
	change(&events, 10, 0, 0, APP);
	end_bundle(&file, 0, &events);
	wake(&events, 30, APP, IN_TASK, SERVER);
	pb_append(&events, pb_event(AT(31), APP, 0, pb_text(3, "a print event")));
	change(&events, 50, APP, 1, 0);
	change(&events, 90, 0, 0, APP);
	change(&events, 100, APP, 1, 0);
	end_bundle(&file, 0, &events);
	return file;
}

static byte_vec compact_file(void)
{
	byte_vec file = { 0 }, fields = { 0 };

	pb_append(&fields, pb_text(5, "swapper"));
	pb_append(&fields, pb_text(5, "app"));
	pb_append(&fields, pb_text(5, "server"));
	for (int cpu = 0; cpu < 2; cpu++) {
		byte_vec all = { 0 };

		put_raw(&all, fields.at, fields.len);
		pb_append(&all, cpu ? pb_packed(1, AT(40), US(40))
				    : pb_packed(1, AT(10), US(40), US(40), US(10)));
		pb_append(&all, cpu ? pb_packed(2, 0, 2) : pb_packed(2, 0, 1, 0, 1));
		pb_append(&all, cpu ? pb_packed(3, SERVER, 0) : pb_packed(3, APP, 0, APP, 0));
		pb_append(&all, cpu ? pb_packed(4, 120, 120) : pb_packed(4, 120, 120, 120, 120));
		pb_append(&all, cpu ? pb_packed(6, 2, 0) : pb_packed(6, 1, 0, 1, 0));
		pb_append(&all, cpu ? pb_packed(7, AT(70)) : pb_packed(7, AT(0), US(30)));
		pb_append(&all, cpu ? pb_packed(8, APP) : pb_packed(8, APP, SERVER));
		pb_append(&all, cpu ? pb_packed(10, 120) : pb_packed(10, 120, 120));
		pb_append(&all, cpu ? pb_packed(11, 1) : pb_packed(11, 1, 2));
		pb_append(&all, cpu ? pb_packed(12, IN_TASK) : pb_packed(12, HARDIRQ, IN_TASK));
		pb_append(&file, pb_bundle(cpu, pb_message(4, all)));
	}
	vec_free(&fields);
	return file;
}

static byte_vec compressed(const byte_vec *packets, bool with_zstd)
{
	unsigned long size = compressBound(packets->len) + 100;
	AUTO_FREE uint8_t *packed = NEW(uint8_t, size);

	if (with_zstd)
		size = ZSTD_compress(packed, size, packets->at, packets->len, 1);
	else
		assert_int_equal(compress(packed, &size, packets->at, packets->len), Z_OK);
	return pb_message(1, pb_bytes(with_zstd ? 133 : 50, packed, size));
}

static void assert_schedule(const byte_vec *file)
{
	IMPORTED(imported);

	import_bytes(&imported, file->at, file->len, NULL);
	assert_string_equal(imported.schedule, SCHEDULE);
	assert_true(imported.trace.complete && !imported.trace.lost);
}

static void every_encoding_gives_the_same_slices(void **state)
{
	for (int is_compact = 0; is_compact < 2; is_compact++) {
		AUTO_VEC byte_vec file = is_compact ? compact_file() : plain_file();
		AUTO_VEC byte_vec deflated = compressed(&file, false),
				  zstd = compressed(&file, true);

		assert_schedule(&file);
		assert_schedule(&deflated);
		assert_schedule(&zstd);
	}
}

static void a_cut_file_gives_what_is_whole(void **state)
{
	AUTO_VEC byte_vec file = plain_file();
	byte_vec events = { 0 };
	size_t whole = file.len;

	change(&events, 500, 0, 0, APP);
	end_bundle(&file, 1, &events);
	for (size_t size = whole + 1; size < file.len; size++) {
		IMPORTED(imported);

		import_bytes(&imported, file.at, size, NULL);
		/* What the second CPU did after 80 us is not known. */
		assert_string_equal(
			imported.schedule,
			"app 0 10 50 timer sleep; server 30 40 80 peer<app io; app 70 80 80 peer<server preempted; ");
		assert_holds(imported.notices, "is cut off");
		assert_false(imported.trace.complete);
	}
}

static void damaged_and_huge_packets_are_passed_over(void **state)
{
	AUTO_VEC byte_vec file = plain_file();
	AUTO_FREE uint8_t *zeroes = NEW(uint8_t, IMPORT_MAX_PACKET);
	IMPORTED(imported);

	pb_append(&file, pb_message(1, pb_bytes(9, zeroes, IMPORT_MAX_PACKET)));
	assert_schedule(&file);
	pb_append(&file, pb_text(1, "\x0a\x7f"));
	pb_append(&file, pb_message(1, pb_text(50, "not deflated")));
	pb_append(&file, pb_bundle(0, pb_message(4, pb_packed(1, AT(5)))));
	import_bytes(&imported, file.at, file.len, NULL);
	assert_string_equal(imported.schedule, SCHEDULE);
	assert_holds(imported.notices,
		     "skipped 3 packets that could not be read, the first at packet 4");
}

static void compressed_packets_share_one_limit(void **state)
{
	AUTO_VEC byte_vec file = plain_file();
	AUTO_FREE uint8_t *zeroes = NEW(uint8_t, 1 << 20);
	AUTO_VEC byte_vec packet = pb_message(1, pb_bytes(9, zeroes, 1 << 20));
	IMPORTED(imported);

	for (int i = 0; i < 32; i++)
		pb_append(&file, compressed(&packet, true));
	import_bytes(&imported, file.at, file.len, NULL);
	assert_holds(imported.error, "grows more than 500 times");
}

static byte_vec stats(int phase, int overrun)
{
	byte_vec cpu = pb_message(2, pb_number(1, 0), pb_number(3, overrun), pb_number(8, 1));
	byte_vec all = pb_message(34, pb_number(1, phase), cpu);

	return pb_message(1, all);
}

static void lost_events_are_holes_and_are_counted(void **state)
{
	for (int by_perfetto = 0; by_perfetto < 2; by_perfetto++) {
		AUTO_VEC byte_vec file = plain_file();
		byte_vec events = by_perfetto ? pb_number(10, AT(300)) : pb_number(3, true);
		IMPORTED(imported);

		change(&events, 900, 0, 0, APP);
		change(&events, 950, APP, 1, 0);
		end_bundle(&file, 0, &events);
		pb_append(&file, stats(1, 50));
		pb_append(&file, stats(2, 750));
		import_bytes(&imported, file.at, file.len, NULL);
		assert_holds(imported.schedule, "app 100 100 150 unknown sleep after a hole");
		assert_int_equal(imported.trace.lost, 700);
		assert_int_equal(imported.trace.losses.at[0].from_ns, US(100));
	}
}

/* 50 ms in which a thread works for a fifth of each millisecond. `end_field` may be 0. */
static void add_ticks(byte_vec *file, int cpu, int from_ms, int end_field, byte_vec packet_fields)
{
	byte_vec events = pb_number(end_field ?: 99, AT(from_ms * 1000 - 800)), bundle;

	for (int us = from_ms * 1000; us < (from_ms + 50) * 1000; us += 1000) {
		wake(&events, us, 0, HARDIRQ, APP + cpu);
		change(&events, us, 0, 0, APP + cpu);
		change(&events, us + 200, APP + cpu, 1, 0);
	}
	bundle = pb_message(1, pb_number(1, cpu), events);
	pb_append(file, pb_message(1, bundle, packet_fields));
}

static byte_vec in_sequence(int sequence, bool follows_drop)
{
	byte_vec fields = pb_number(10, sequence);

	pb_append(&fields, pb_number(42, follows_drop));
	return fields;
}

static void assert_ticks(const byte_vec *file, double ms, const char *notice)
{
	IMPORTED(imported);
	double run_ns[2] = { 0 };

	import_bytes(&imported, file->at, file->len, NULL);
	assert_string_equal(imported.error, "");
	vec_each(slice, &imported.slices)
		run_ns[slice->thread] += slice->clock_ns;
	assert_near(imported.trace.duration_ns, US(1000 * ms), 0.02);
	assert_near(run_ns[0], US(200 * ms), 0.02);
	assert_near(run_ns[1], US(200 * ms), 0.02);
	assert_holds(imported.notices, notice);
}

/* By each version's way of telling. */
static void overwritten_and_dropped_packets_are_no_idleness(void **state)
{
	static const int end_fields[] = { 10, 9, 0 };

	for (size_t i = 0; i < ARRAY_SIZE(end_fields); i++) {
		AUTO_VEC byte_vec wrapped = { 0 }, dropped = { 0 };

		for (int ms = 0; ms < 600; ms += 50) {
			add_ticks(&wrapped, 0, ms, end_fields[i], in_sequence(2, !ms));
			if (ms >= 500)
				add_ticks(&wrapped, 1, ms, end_fields[i], in_sequence(2, false));
			add_ticks(&dropped, 0, ms, end_fields[i], in_sequence(2, !ms));
			if (ms < 200 || ms >= 400)
				add_ticks(&dropped, 1, ms, end_fields[i],
					  in_sequence(3, !ms || ms == 400));
		}
		assert_ticks(&wrapped, 100, "is left out");
		assert_ticks(&dropped, 400, "lost events in 1 place");
	}
}

static void two_data_sources_give_each_event_once(void **state)
{
	AUTO_VEC byte_vec file = { 0 };

	for (int ms = 0; ms < 200; ms += 50) {
		for (int i = 0; i < 4; i++)
			add_ticks(&file, i % 2, ms, 10,
				  in_sequence(2 + (i / 2 + ms / 50) % 2, false));
	}
	assert_ticks(&file, 200, "");
}

static void a_guest_is_taken_only_without_a_host(void **state)
{
	AUTO_VEC byte_vec file = { 0 };

	for (int i = 0; i < 4; i++)
		add_ticks(&file, i % 2, i / 2 * 50, 10, pb_number(98, 7));
	assert_ticks(&file, 100, "");
	pb_append(&file, plain_file());
	assert_schedule(&file);
}

/* local_timer and ipi; then a generic event by its name, and by its descriptor. */
static void every_form_of_interrupt_event_is_read(void **state)
{
	static const int types[][2] = { { 559, 560 }, { 21, 22 }, { 327, 327 }, { 65536, 65537 } };
	static const char *const generic[] = { "call_function_single_entry",
					       "call_function_single_exit" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		AUTO_VEC byte_vec file = { 0 };
		byte_vec events = { 0 }, waking = pb_waking("server", SERVER);
		IMPORTED(imported);

		change(&events, 0, SERVER, 1, APP);
		for (int is_exit = 0; is_exit < 2; is_exit++) {
			byte_vec type = pb_message(2, pb_text(1, generic[is_exit]));
			byte_vec fields =
				pb_message(types[i][is_exit], pb_text(1, generic[is_exit]));

			pb_append(&events, pb_message(11, pb_number(1, 65536 + is_exit), type));
			pb_append(&events,
				  pb_message(2, pb_number(1, AT(10 + 2 * is_exit)), fields));
			if (!is_exit)
				pb_append(&events, pb_message(2, pb_number(1, AT(11)),
							      pb_number(2, APP), waking));
		}
		change(&events, 20, APP, 1, SERVER);
		end_bundle(&file, 0, &events);
		import_bytes(&imported, file.at, file.len, NULL);
		assert_holds(imported.schedule,
			     i ? "server 11 20 20 outside" : "server 11 20 20 timer");
	}
}

static void the_process_tree_gives_tgids(void **state)
{
	AUTO_VEC byte_vec file = plain_file();
	byte_vec thread = pb_message(2, pb_number(1, APP), pb_number(3, 7));
	byte_vec kernel_thread = pb_message(1, pb_number(1, SERVER), pb_number(2, 2));
	byte_vec tree = pb_message(2, kernel_thread, thread);
	uint32_t tgid = 7;

	pb_append(&file, pb_message(1, tree));
	for (int selects = 0; selects < 2; selects++) {
		IMPORTED(imported);

		import_bytes(&imported, file.at, file.len,
			     selects ? &(struct selection){ .tgids = { &tgid, 1 } } : NULL);
		assert_int_equal(imported.trace.threads.len, 1);
		assert_int_equal(imported.trace.threads.at[0].tgid, tgid);
	}
}

static void work_is_scaled_by_capacity_and_frequency(void **state)
{
	AUTO_VEC byte_vec file = { 0 };
	byte_vec little =
		pb_message(1, pb_number(2, 500000), pb_number(2, 1000000), pb_number(3, 256));
	byte_vec big = pb_message(1, pb_number(2, 3000000), pb_number(3, 1024));
	byte_vec info = pb_message(67, little, big);
	byte_vec events =
		pb_event(AT(0), 0, 0, pb_message(11, pb_number(1, 500000), pb_number(2, 0)));
	IMPORTED(imported);

	change(&events, 0, 0, 0, SERVER);
	change(&events, 1024, SERVER, 1, 0);
	end_bundle(&file, 1, &events);
	change(&events, 0, 0, 0, APP);
	change(&events, 2048, APP, 1, 0);
	end_bundle(&file, 0, &events);
	pb_append(&file, pb_message(1, info));
	import_bytes(&imported, file.at, file.len, NULL);
	assert_int_equal(slice_work(&imported.trace.machine, &imported.slices.at[0]), US(1024));
	assert_int_equal(slice_work(&imported.trace.machine, &imported.slices.at[1]), US(256));
}

static void transact(byte_vec *events, int64_t us, int thread, int id, bool is_reply, int flags)
{
	pb_append(events, pb_event(AT(us), thread, 0,
				   pb_message(50, pb_number(1, id), pb_number(5, is_reply),
					      pb_number(7, flags))));
}

static void receive(byte_vec *events, int64_t us, int thread, int id)
{
	pb_append(events, pb_event(AT(us), thread, 0, pb_message(51, pb_number(1, id))));
}

/* The app calls two servers in turn, a thousand times a second, at a quarter of the top frequency.
 */
static void binder_transactions_are_handoffs(void **state)
{
	for (int is_one_way = 0; is_one_way < 2; is_one_way++) {
		AUTO_VEC byte_vec file = { 0 };
		CLEANUP(messages_deinit) struct messages messages;
		size_t counts[MESSAGE_STREAM + 1] = { 0 };
		byte_vec events = { 0 };
		IMPORTED(imported);
		WORKLOAD(workload) = { 0 };

		for (int kilohertz = 2000000; kilohertz >= 500000; kilohertz /= 4)
			pb_append(&events,
				  pb_event(AT(0), 0, 0, pb_message(11, pb_number(1, kilohertz))));
		change(&events, 0, 0, 0, APP);
		for (int i = 0; i < 2000; i++) {
			int server = SERVER + i % 2, us = i * 1000;

			transact(&events, us + 100, APP, 2 * i, false, is_one_way);
			wake(&events, us + 101, APP, IN_TASK, server);
			change(&events, us + 110, APP, 1, server);
			receive(&events, us + 120, server, 2 * i);
			if (!is_one_way)
				transact(&events, us + 900, server, 2 * i + 1, true, 0);
			wake(&events, us + 901, server, IN_TASK, APP);
			change(&events, us + 910, server, 1, APP);
			receive(&events, us + 920, APP, 2 * i + 1);
			end_bundle(&file, 0, &events);
		}
		import_bytes(&imported, file.at, file.len, NULL);
		messages_read(&messages, &imported.trace,
			      (struct span){ 0, imported.trace.duration_ns });
		vec_each(message, &messages.all) {
			counts[message->kind] += message->is_send;
			assert_int_equal(message->thread == 0, message->peer != 0);
		}
		SWAP(workload.trace, imported.trace);
		assert_ok(workload_analyse(&workload, (struct span){ 0, TRACE_MAX_NS }, NULL));
		assert_near(workload.unit.per_s, 1000, 0.01);
		assert_int_equal(counts[MESSAGE_STREAM], is_one_way ? 2000 : 0);
		assert_int_equal(counts[MESSAGE_REQUEST], is_one_way ? 0 : 2000);
		/* The last is received after the trace's last switch. */
		assert_int_equal(counts[MESSAGE_REPLY], is_one_way ? 0 : 1999);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_encoding_gives_the_same_slices),
		cmocka_unit_test(a_cut_file_gives_what_is_whole),
		cmocka_unit_test(damaged_and_huge_packets_are_passed_over),
		cmocka_unit_test(compressed_packets_share_one_limit),
		cmocka_unit_test(lost_events_are_holes_and_are_counted),
		cmocka_unit_test(overwritten_and_dropped_packets_are_no_idleness),
		cmocka_unit_test(two_data_sources_give_each_event_once),
		cmocka_unit_test(a_guest_is_taken_only_without_a_host),
		cmocka_unit_test(every_form_of_interrupt_event_is_read),
		cmocka_unit_test(the_process_tree_gives_tgids),
		cmocka_unit_test(work_is_scaled_by_capacity_and_frequency),
		cmocka_unit_test(binder_transactions_are_handoffs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
