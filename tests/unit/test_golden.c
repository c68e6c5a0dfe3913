// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each tests/golden/vVERSION-NAME.bin still reads as the .json beside it says.
 * `test_golden TRACE` prints that file for a new trace.
 */
#include "tests/unit/sketch.h"

#include <glob.h>

#include "core/json.h"
#include "report/report.h"

/* What a report does not show of the slices. */
struct sums {
	int64_t slices, cpu, slowdown, wait, ending, objects;
};

static void add_slices(void *context, const struct slice *slices, size_t count)
{
	struct sums *sums = context;

	for (const struct slice *slice = slices; slice < slices + count; slice++) {
		sums->slices++;
		sums->cpu += slice->cpu;
		sums->slowdown += slice->slowdown;
		sums->wait += slice->wait;
		sums->ending += slice->ending;
		sums->objects += slice->object != 0;
	}
}

struct handoff_sums {
	int64_t samples, span_ns, probe_ns;
	int64_t channels, keys, reverses, capacity, media, to_server;
	int64_t transfers, time_ns, threads, positions, bytes, sends;
};

static void add_sample(void *context, const struct handoff_sample *sample)
{
	struct handoff_sums *sums = context;

	sums->samples++;
	sums->span_ns += span_length(sample->span);
	sums->probe_ns += sample->probe_ns;
	vec_each(channel, &sample->channels) {
		sums->channels++;
		sums->keys += (uint32_t)channel->key;
		sums->reverses += channel->reverse != NONE;
		sums->capacity += channel->capacity_bytes;
		sums->media += channel->medium;
		sums->to_server += channel->to_server;
	}
	vec_each(transfer, &sample->transfers) {
		sums->transfers++;
		sums->time_ns += transfer->time_ns;
		sums->threads += transfer->thread;
		sums->positions += transfer->channel;
		sums->bytes += transfer->bytes;
		sums->sends += transfer->is_send;
	}
}

static void describe_handoffs(struct trace *trace, json_object *object)
{
	struct handoff_sums sums = { 0 };

	trace_scan_handoffs(trace, add_sample, &sums);
	json_add_int(object, "samples", sums.samples);
	json_add_int(object, "span_ns", sums.span_ns);
	json_add_int(object, "probe_ns", sums.probe_ns);
	json_add_int(object, "channels", sums.channels);
	json_add_int(object, "keys", sums.keys);
	json_add_int(object, "reverses", sums.reverses);
	json_add_int(object, "capacity", sums.capacity);
	json_add_int(object, "media", sums.media);
	json_add_int(object, "to_server", sums.to_server);
	json_add_int(object, "transfers", sums.transfers);
	json_add_int(object, "time_ns", sums.time_ns);
	json_add_int(object, "threads", sums.threads);
	json_add_int(object, "positions", sums.positions);
	json_add_int(object, "bytes", sums.bytes);
	json_add_int(object, "sends", sums.sends);
}

/* Groups are left out: they are the model's opinion, and may get better. */
static json_object *describe(const char *path)
{
	CLEANUP(workload_deinit) struct workload workload = { 0 };
	json_object *report, *object;
	struct sums sums = { 0 };

	assert_ok(workload_open(&workload, path, WHOLE_TRACE, NULL));
	report = report_json_object(&workload, NULL);
	json_object_object_del(report, "groups");
	json_object_object_del(report, "group_edges");
	trace_scan(&workload.trace, add_slices, &sums);
	object = json_add_object(report, "sums");
	json_add_int(object, "slices", sums.slices);
	json_add_int(object, "cpu", sums.cpu);
	json_add_int(object, "slowdown", sums.slowdown);
	json_add_int(object, "wait", sums.wait);
	json_add_int(object, "ending", sums.ending);
	json_add_int(object, "objects", sums.objects);
	describe_handoffs(&workload.trace, json_add_object(object, "handoffs"));
	return report;
}

/* Reports may gain keys. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void assert_kept(json_object *kept, json_object *found, const char *where)
{
	if (json_object_is_type(kept, json_type_object)) {
		json_object_object_foreach(kept, key, value) {
			AUTO_FREE char *inner = must_printf("%s/%s", where, key);

			assert_kept(value, json_object_object_get(found, key), inner);
		}
	} else if (json_object_is_type(kept, json_type_array) &&
		   json_object_is_type(found, json_type_array) &&
		   json_object_array_length(kept) == json_object_array_length(found)) {
		for (size_t i = 0; i < json_object_array_length(kept); i++)
			assert_kept(json_object_array_get_idx(kept, i),
				    json_object_array_get_idx(found, i), where);
	} else if (!json_object_equal(kept, found)) {
		fail_msg("%s is %.200s, not %.200s", where, json_compact(found),
			 json_compact(kept));
	}
}

static void check_file(const char *path, int version)
{
	AUTO_FREE char *kept_path =
		must_printf("%.*s.json", (int)(strlen(path) - strlen(".bin")), path);
	CLEANUP(json_release) json_object *kept = json_object_from_file(kept_path);
	CLEANUP(json_release) json_object *found = describe(path);
	uint8_t signature[SIGNATURE_SIZE];
	FILE *file = fopen(path, "re");
	uint32_t written_version;

	assert_non_null(file);
	assert_int_equal(fread(signature, sizeof(signature), 1, file), 1);
	fclose(file);
	assert_true(signature_get(signature, &written_version));
	assert_int_equal(written_version, version);
	assert_non_null(json_object_object_get(kept, "threads"));
	assert_kept(kept, found, kept_path);
}

static void every_version_has_files_that_read_as_they_did(void **state)
{
	for (int version = 1; version <= FORMAT_VERSION; version++) {
		AUTO_FREE char *pattern = must_printf("%s/v%d-*.bin", GOLDEN_DIR, version);
		CLEANUP(globfree) glob_t files = { 0 };

		if (glob(pattern, 0, NULL, &files) != 0)
			fail_msg("there is no %s: record one", pattern);
		for (size_t i = 0; i < files.gl_pathc; i++)
			check_file(files.gl_pathv[i], version);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		every_version_has_files_that_read_as_they_did) };
	CLEANUP(json_release) json_object *description = NULL;

	if (argc < 2)
		return cmocka_run_group_tests(tests, NULL, NULL);
	description = describe(argv[1]);
	json_print_by_rows(stdout, description);
	return 0;
}
