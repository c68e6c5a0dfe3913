// SPDX-License-Identifier: GPL-2.0-or-later
/* A file records how it was made. */
#include "tests/unit/replay.h"

static json_object *provenance_of(const struct replay *replay)
{
	return json_object_object_get(json_object_object_get(replay->file, "wlsynth"), "made");
}

static const char *text_at(json_object *provenance, const char *pointer)
{
	json_object *value = NULL;

	return json_pointer_get(provenance, pointer, &value) ? "" : json_object_get_string(value);
}

/* As a reader finds it. */
static json_object *entry_of(json_object *provenance, const char *task)
{
	json_object *found = NULL;
	size_t longest = 0;

	json_object_object_foreach(json_object_object_get(provenance, "tasks"), key, entry) {
		if (strlen(key) > longest && strncmp(key, task, strlen(key)) == 0) {
			longest = strlen(key);
			found = entry;
		}
	}
	assert_non_null(found);
	return found;
}

/* Twelve threads of each name tick every 10 ms, and those of the n-th name work n * 100 us. */
static void load_tickers(struct workload *workload, const char *const *names)
{
	struct sketch sketch = { .kernel = "6.1.0-secret" };

	for (int name = 0; names[name]; name++) {
		for (int i = 0; i < 12; i++) {
			uint32_t thread = sketch_thread(&sketch, names[name]);

			for (int at = 500 * i + 100; at < SECONDS(1.99); at += 10000)
				sketch_tick(&sketch, thread, at, 100 * (name + 1));
		}
	}
	sketch_load(&sketch, SECONDS(2), workload);
}

static void each_task_has_its_group_and_load(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);
	json_object *provenance;

	load_tickers(&workload, (const char *[]){ "io", "io-pool", "render", NULL });
	replay.options.what_ifs.work = 2;
	replay_emit(&replay, &workload);
	provenance = provenance_of(&replay);
	assert_string_equal(text_at(provenance, "/version"), WLSYNTH_VERSION);
	assert_string_equal(text_at(provenance, "/kernel"), "6.1.0-secret");
	assert_string_equal(text_at(provenance, "/from_ns"), "0");
	assert_string_equal(text_at(provenance, "/to_ns"), "2000000000");
	assert_string_equal(json_compact(json_object_object_get(provenance, "what_ifs")),
			    "{\"scale_work\":2}");
	json_object_object_foreach(json_object_object_get(replay.file, "tasks"), name, task) {
		(void)task;
		assert_string_equal(text_at(entry_of(provenance, name), "/group"),
				    *name == 'r'	   ? "2"
				    : strstr(name, "pool") ? "1"
							   : "0");
	}
	assert_near(atof(text_at(entry_of(provenance, "render-3"), "/load")), 12 * 0.06, 0.05);
}

static void an_anonymous_file_names_nothing(void **state)
{
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_tickers(&workload, (const char *[]){ "secret", NULL });
	replay.options.settings.anonymize = true;
	vec_push(&replay.options.what_ifs.threads, { "secret", 3 });
	replay_emit(&replay, &workload);
	assert_null(strstr(replay.text, "secret"));
	assert_null(strstr(replay.text, "cpu_model"));
	assert_string_equal(text_at(provenance_of(&replay), "/what_ifs/threads/anon.a"), "3");
	assert_noted(&replay, "anon.a stands for secret");
}

static void a_c_file_keeps_it_within_its_comment(void **state)
{
	CLEANUP(emitted_deinit) struct emitted emitted = { 0 };
	CLEANUP(json_release) json_object *provenance = NULL;
	WORKLOAD(workload);
	NEW_REPLAY(replay);

	load_tickers(&workload, (const char *[]){ "a*/b", NULL });
	replay.options.settings.dialect = dialect_named("c");
	vec_push(&replay.options.what_ifs.threads, { "a*/b", 3 });
	assert_ok(emit(&emitted, &workload, &replay.options));
	assert_ptr_equal(strstr(emitted.text, "*/"), strstr(emitted.text, "*/\n#define UNIT"));
	provenance = json_tokener_parse(strstr(emitted.text, "made: ") + strlen("made: "));
	assert_string_equal(text_at(provenance, "/what_ifs/threads/a*~1b"), "3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_task_has_its_group_and_load),
		cmocka_unit_test(an_anonymous_file_names_nothing),
		cmocka_unit_test(a_c_file_keeps_it_within_its_comment),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
