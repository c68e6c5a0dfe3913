// SPDX-License-Identifier: GPL-2.0-or-later
/* One schedule, as each tool prints it and as people save it. */
#include <uchar.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/unit/imported.h"
#include "tracer/import/limits.h"

#define SCHEDULE                                                                                   \
	"a-1 [2]: b 0 0 20 unknown io; w:7 [0] x 10 20 50 peer<a-1 [2]: b preempted; "             \
	"a-1 [2]: b 40 50 70 io exit; w:7 [0] x 50 70 70 resumed running; "

/* clang-format off */
#define KEYED(a, w, cpu, plain, hard, d, r, x, arrow) \
	a cpu plain "7.000000: sched_stat_wait: comm=other pid=9 delay=5 [ns]\n" \
	"<idle>-0 " cpu plain "7.000100: sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=" r arrow " next_comm=a-1 [2]: b next_pid=11 next_prio=120\n" \
	a cpu plain "7.000110: sched_waking: comm=w:7 [0] x pid=12 prio=115 target_cpu=001\n" \
	a cpu plain "7.000120: sched_switch: prev_comm=a-1 [2]: b prev_pid=11 prev_prio=120 prev_state=" d arrow " next_comm=w:7 [0] x next_pid=12 next_prio=115\n" \
	"<idle>-0 [000] " hard "7.000140: sched_waking: comm=a-1 [2]: b pid=11 prio=120 target_cpu=001\n" \
	w cpu plain "7.000150: sched_switch: prev_comm=w:7 [0] x prev_pid=12 prev_prio=115 prev_state=" r arrow " next_comm=a-1 [2]: b next_pid=11 next_prio=120\n" \
	a cpu plain "7.000170: sched_switch: prev_comm=a-1 [2]: b prev_pid=11 prev_prio=120 prev_state=" x arrow " next_comm=w:7 [0] x next_pid=12 next_prio=115\n"

#define LETTERS(a, w, cpu, plain, hard) KEYED(a, w, cpu, plain, hard, "D", "R", "X", " ==>")
#define STATES(d, r, x) KEYED("<...>-11 ", "<...>-12 ", "[001] ", "", "", d, r, x, "")
#define FTRACE LETTERS("  a-1 [2]: b-11      ", "w:7 [0] x-12 ", "[001] ", "d..2.  ", "d.h3.  ")

static const char *const forms[] = {
	FTRACE,
	LETTERS("a-1 [2]: b-11 (   11) ", "w:7 [0] x-12 (-------) ", "[001] ", "dN.3 ", "d.H3 "),
	LETTERS("inst: <...>-11 ", "inst: <...>-12 ", "[001] ", "", ""),
	LETTERS("a-1 [2]-11 ", "w:7 [0] -12 ", "1", "d..2. ", "d.h3. "),
	/* PREEMPT_RT, with a flag for lazy preemption. */
	LETTERS("a-11 ", "w-12 ", "[001] ", "dNL.2.. ", "d..h2.. "),
	/* From Perfetto's traceconv, whose flags say nothing. */
	LETTERS("a-11 (11) ", "w-12 (11) ", "[001] ", ".... ", ".... "),
	KEYED("a-11 ", "w-12 ", "[001] ", "d..2 ", "d.h2 ", "D|K", "R+", "x", " ==>"),
	STATES("2", "256", "16"),
	STATES("130", "4096", "64"),
	STATES("2", "1024", "64"),
	STATES("0x2", "0x0", "0x20"),
	STATES("0x2 (2)", "0x100 (256)", "0x10 (16)"),
	/* An old kernel, through a plugin with a new one's letters. */
	STATES("D|I", "R", "P"),
	/* Early 4.14. */
	STATES("2", "4096", "6"),
	STATES("D", "R", "S|T"),
	/* Shifted by one. */
	STATES("4", "1", "64"),
	KEYED("a-11 ", "w-12 ", "[001] ", "d..2 ", "d.h2 ", "T", "S", "P", " ==>"),

	"cpus=2\n"
	"<idle>-0 [001] 7.000100: sched_switch:   swapper/1:0 [120] R ==> a-1 [2]: b:11 [120]\n"
	"a-11 [001] 7.000110: sched_waking:       comm=w:7 [0] x pid=12 prio=115 target_cpu=001\n"
	"a-11 [001] 7.000111: bprint:  two\n lines\n"
	"a-11 [001] 7.000120: sched_switch:       a-1 [2]: b:11 [120] D ==> w:7 [0] x:12 [115]\n"
	"<idle>-0 [000] 7.000140: sched_waking:   comm=a-1 [2]: b pid=11 prio=120 target_cpu=001\n"
	"w-12 [001] 7.000150: sched_switch:       w:7 [0] x:12 [115] R ==> a-1 [2]: b:11 [120]\n"
	"a-11 [001] 7.000170: sched_switch:       a-1 [2]: b:11 [120] Z ==> w:7 [0] x:12 [115]\n",

	"swapper     0 [001] 7.000100000: sched:sched_switch: swapper/1:0 [120] R ==> a-1 [2]: b:11 [120]\n"
	"a-1 [2]: b 11/11 [001] 7.000110000: 1 sched:sched_wakeup: w:7 [0] x:12 [115] success=1 CPU:001\n"
	"\tffffffff810b1234 try_to_wake_up+0x12 ([kernel.kallsyms])\n\n"
	"a-1 [2]: b 11 [001] 7.000120000: sched:sched_switch: a-1 [2]: b:11 [120] D ==> w:7 [0] x:12 [115]\n"
	"swapper 0/0 [000] 7.000140000: sched:sched_wakeup: a-1 [2]: b:11 [120] CPU:001\n"
	"w 12 [001] 7.000150000: sched:sched_switch: w:7 [0] x:12 [115] R ==> a-1 [2]: b:11 [120]\n"
	":-1 -1 [001] 7.000170000: sched:sched_switch: a-1 [2]: b:11 [120] X ==> w:7 [0] x:12 [115]\n",

	/* An old trace-cmd on a new kernel, and events with perf's terms and modifiers. */
	"swapper 0 [001] 7.000100: sched:sched_switch/period=1/k: swapper/1:0 [120] R ==> a-1 [2]: b:11 [120]\n"
	"a-11 [001] 7.000110: sched_wakeup: w:7 [0] x:12 [115]<CANT FIND FIELD success> CPU:001\n"
	"a 11 [001] 7.000120: sched:sched_switch:kp: a-1 [2]: b:11 [120] D ==> w:7 [0] x:12 [115]\n"
	"<idle>-0 [000] 7.000140: sched_wakeup: a-1 [2]: b:11 [120]<CANT FIND FIELD success> CPU:001\n"
	"w 12 [001] 7.000150: sched:sched_switch//: w:7 [0] x:12 [115] R ==> a-1 [2]: b:11 [120]\n"
	"a 11 [001] 7.000170: sched:sched_switch: a-1 [2]: b:11 [120] X ==> w:7 [0] x:12 [115]\n",

	/* Names that imitate the columns, and colours. */
	LETTERS("x-1 [0] 1.0: y-11 ", "1 [0] 2: z-12 ", "[001] ", "d..2 ", "d.h2 "),
	LETTERS("\033[32ma-11\033[0m ", "w-12 ", "[001] ", "\033[1md..2\033[m ", "d.h2 "),
	KEYED("a-11 ", "w-12 ", "[001] ", "d..2 ", "d.h2 ", "\033[01;31m\033[KD\033[m\033[K", "R", "X", " ==>"),

	"\033]0;root@board\aroot@board:~# " FTRACE,
	"capturing trace... done\nTRACE:\n# tracer: nop\n" FTRACE,
	"root@board:~# cat /sys/kernel/tracing/trace\n\n\n" FTRACE "\nroot@board:~# ",
	"\xef\xbb\xbf" FTRACE,
	"<!DOCTYPE html>\n<script class=\"trace-data\" type=\"application/text\">\n" FTRACE "</script>\n",
};
/* clang-format on */

static void assert_schedule(const void *bytes, size_t size)
{
	CLEANUP(imported_deinit) struct imported imported;

	import_bytes(&imported, bytes, size, NULL);
	assert_string_equal(imported.schedule, SCHEDULE);
	assert_int_equal(imported.trace.threads.at[1].sched.priority, -5);
	assert_true(imported.trace.complete && !imported.trace.lost);
}

static void every_form_gives_the_same_slices(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		assert_schedule(forms[i], strlen(forms[i]));
}

static void lines_may_end_in_any_way(void **state)
{
	static const char *const ends[] = { "\r\n", "\r\r\n", "\r", " \n\n", "\\n\\\n" };

	for (size_t form = 0; form < ARRAY_SIZE(forms); form++) {
		for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
			AUTO_VEC byte_vec text = { 0 };

			for (const char *at = forms[form]; *at; at++)
				put_raw(&text, *at == '\n' ? ends[i] : at,
					*at == '\n' ? strlen(ends[i]) : 1);
			assert_schedule(text.at, text.len);
		}
		assert_schedule(forms[form], strlen(forms[form]) - 1);
	}
}

static void a_last_line_may_be_cut_anywhere(void **state)
{
	static const char text[] = FTRACE
		"w-12 [001] d..2 7.000190: sched_switch: prev_comm=w prev_pid=12 prev_prio=115 prev_state=S ==> next_comm=new next_pid=13 next_prio=120";
	size_t whole = strlen(text);

	for (size_t size = strlen(FTRACE); size < whole - 2; size++)
		assert_schedule(text, size);
	for (size_t size = whole - 2; size <= whole; size++) {
		CLEANUP(imported_deinit) struct imported imported;

		import_bytes(&imported, text, size, NULL);
		assert_int_equal(imported.trace.threads.at[2].sched.policy, POLICY_OTHER);
	}
}

/* One text gives the same threads, slices, CPUs and messages as another. */
static bool same_import(const char *text, size_t size, const char *clean)
{
	CLEANUP(imported_deinit) struct imported ours;
	CLEANUP(imported_deinit) struct imported theirs;

	import_bytes(&ours, text, size, NULL);
	import_bytes(&theirs, clean, strlen(clean), NULL);
	assert_string_equal(ours.error, "");
	return strcmp(ours.schedule, theirs.schedule) == 0 &&
	       strcmp(ours.notices, theirs.notices) == 0 &&
	       ours.trace.threads.len == theirs.trace.threads.len &&
	       ours.trace.duration_ns == theirs.trace.duration_ns &&
	       ours.trace.machine.online_cpus == theirs.trace.machine.online_cpus &&
	       ours.trace.lost == theirs.trace.lost;
}

static void any_event_may_be_the_one_that_is_cut(void **state)
{
	/* Each counts as whole once its first part is there, and as absent before. */
	static const char *const events[][2] = {
		{ "sched_waking: comm=new pid=130 prio=120 target_cpu=0", "01" },
		{ "sched_wakeup: comm=new pid=130 prio=120 success=0 target_cpu=0", "01" },
		{ "sched_wakeup_new: new:130 [120] CPU:0", "01" },
		{ "sched_switch: w:7 [0] x:12 [115] S ==> new:130 [120]", "" },
		{ "sched_process_fork: comm=w pid=12 child_comm=w child_pid=130", "" },
		{ "task_newtask: pid=130 comm=w clone_flags=3d0f00 oom_score_adj=0", "" },
		{ "sched_stat_runtime: comm=w pid=12 runtime=20000 [ns]", "" },
		{ "cpu_frequency: state=500000 cpu_id=1", "2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		AUTO_FREE char *whole = must_printf(FTRACE "w-12 [001] d..2 7.000190: %s%s\n",
						    events[i][0], events[i][1]);
		int counts_from = (int)(strlen(whole) - strlen(events[i][1]) - 1);

		for (int size = sizeof(FTRACE) - 1; whole[size]; size++) {
			AUTO_FREE char *ended = must_printf("%.*s^C\nroot@board:~# ", size, whole);

			assert_true(same_import(whole, size, size < counts_from ? FTRACE : whole));
			assert_true(same_import(ended, strlen(ended),
						size < counts_from ? FTRACE : whole));
		}
	}
}

static void unrelated_events_change_nothing(void **state)
{
	AUTO_VEC byte_vec text = { 0 };
	const char *clean = "##### CPU 0 buffer started ####\n" FTRACE;

	for (const char *at = clean; *at; at++) {
		put_raw(&text, at, 1);
		for (int i = 0; *at == '\n' && i < 30; i++) {
			AUTO_FREE char *line = must_printf(
				"z-99 (99) [%d] .... 7.0001%02d: tracing_mark_write: a-1 [0] 1.0: sched_switch: \n",
				i % 2 ? 7 : 9000, 30 + i);

			put_raw(&text, line, strlen(line));
		}
	}
	assert_true(same_import((char *)text.at, text.len, clean));
}

static void odd_fields_are_read(void **state)
{
	static const char text[] =
		"a-1 [0] 1.0: sched_switch: prev_comm=\033[31ma prev_pid=0x1 (1) prev_prio=0xffffffff (-1) prev_state=0x1 (1) next_comm=b next_pid=0xc (12) next_prio=0x78 (120)\n"
		"[0] 1.5: sched_switch: prev_comm=b prev_pid=12 prev_prio=120 prev_state=S ==> next_comm=c next_pid=3 next_prio=120\n"
		"b 12 [0] 2.0: sched:sched_switch: b:12 [120] S ==> c:3 [120] ffffffff81000000 std::f:4 [5]\n";
	CLEANUP(imported_deinit) struct imported imported;

	import_bytes(&imported, text, strlen(text), NULL);
	assert_string_equal(
		imported.schedule,
		"\033[31ma 0 0 0 unknown sleep; b 0 0 1000000 unknown sleep; c 1000000 1000000 1000000 unknown running; ");
	assert_int_equal(imported.trace.lost, 1);
	assert_holds(imported.notices, "the first at line 2");
}

static void utf16_is_read_in_either_order(void **state)
{
	for (int variant = 0; variant < 4; variant++) {
		AUTO_VEC byte_vec text = { 0 };
		bool big_endian = variant & 1;

		if (variant & 2)
			put_raw(&text, big_endian ? "\xfe\xff" : "\xff\xfe", 2);
		for (const char *at = FTRACE; *at; at++)
			put_raw(&text, (char[]){ big_endian ? '\0' : *at, big_endian ? *at : '\0' },
				2);
		assert_schedule(text.at, text.len);
	}
}

static void put_utf16(byte_vec *out, const char16_t *text)
{
	for (; *text; text++)
		put_raw(out, (uint8_t[]){ *text & 0xff, *text >> 8 }, 2);
}

/* `padding` blank lines come first, to move the name across the end of a read. */
static void assert_utf16_name(const char16_t *name, size_t padding, const char *expected)
{
	CLEANUP(imported_deinit) struct imported imported;
	AUTO_VEC byte_vec text = { 0 };

	while (padding--)
		put_utf16(&text, u"\n");
	put_utf16(&text, u"a-1 [000] 1.0: sched_switch: a:1 [120] S ==> ");
	put_utf16(&text, name);
	put_utf16(&text, u":2 [120]\na-3 [001] 2.0: sched_switch: c:3 [120] S ==> d:4 [120]\n");
	import_bytes(&imported, text.at, text.len, NULL);
	assert_string_equal(imported.error, "");
	assert_int_equal(imported.trace.threads.len, 4);
	assert_string_equal(imported.trace.threads.at[1].name, expected);
}

static void a_lone_surrogate_is_replaced_and_its_neighbours_kept(void **state)
{
	assert_utf16_name(u"x\xd83dyz", 0, "x\ufffdyz");
	assert_utf16_name(u"x\xde00yz", 0, "x\ufffdyz");
	assert_utf16_name(u"x\xd83d", 0, "x\ufffd");
	assert_utf16_name(u"\xd83d\U0001f600", 0, "\ufffd\U0001f600");
}

static void a_surrogate_pair_may_span_two_reads(void **state)
{
	for (size_t padding = 32700; padding < 32740; padding++)
		assert_utf16_name(u"\u00e9\U0001f600z", padding, "\u00e9\U0001f600z");
}

static void put_deflated(byte_vec *out, const void *bytes, size_t size, bool gzip)
{
	z_stream zlib = { .next_in = (void *)bytes, .avail_in = size };

	assert_int_equal(deflateInit2(&zlib, 6, Z_DEFLATED, gzip ? 31 : 15, 8, 0), Z_OK);
	vec_reserve(out, out->len + deflateBound(&zlib, size));
	zlib.next_out = out->at + out->len;
	zlib.avail_out = out->cap - out->len;
	assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
	out->len += zlib.total_out;
	deflateEnd(&zlib);
}

static void put_zstd(byte_vec *out, const void *bytes, size_t size)
{
	vec_reserve(out, out->len + ZSTD_compressBound(size));
	out->len += ZSTD_compress(out->at + out->len, out->cap - out->len, bytes, size, 1);
}

static void compression_is_undone(void **state)
{
	AUTO_VEC byte_vec members = { 0 }, frames = { 0 }, both = { 0 }, atrace = { 0 };
	const char *text = FTRACE;

	put_deflated(&members, text, 100, true);
	put_deflated(&members, text + 100, strlen(text) - 100, true);
	assert_schedule(members.at, members.len);
	put_zstd(&frames, text, 100);
	put_zstd(&frames, text + 100, strlen(text) - 100);
	assert_schedule(frames.at, frames.len);
	put_zstd(&both, members.at, members.len);
	assert_schedule(both.at, both.len);
	put_raw(&atrace, "done\nTRACE:\n", 12);
	put_deflated(&atrace, text, strlen(text), false);
	assert_schedule(atrace.at, atrace.len);
	for (int returns = 1; returns <= 2; returns++) {
		both.len = 0;
		vec_each(byte, &atrace) {
			put_raw(&both, "\r\r", *byte == '\n' ? returns : 0);
			vec_push(&both, *byte);
		}
		assert_schedule(both.at, both.len);
	}
}

static void assert_refused(const void *bytes, size_t size, const char *cause)
{
	CLEANUP(imported_deinit) struct imported imported;

	import_bytes(&imported, bytes, size, NULL);
	assert_holds(imported.error, cause);
}

#define REFUSED(text, cause) assert_refused(text, sizeof(text) - 1, cause)

static void a_cut_archive_is_incomplete_and_a_damaged_one_refused(void **state)
{
	for (int gzip = 0; gzip < 2; gzip++) {
		CLEANUP(imported_deinit) struct imported imported;
		AUTO_VEC byte_vec packed = { 0 };

		for (int i = 0; i < 2; i++) {
			const char *text = i ? "a last line\n" : FTRACE;

			gzip ? put_deflated(&packed, text, strlen(text), true)
			     : put_zstd(&packed, text, strlen(text));
		}
		import_bytes(&imported, packed.at, packed.len - 3, NULL);
		assert_string_equal(imported.schedule, SCHEDULE);
		assert_false(imported.trace.complete);
		assert_holds(imported.notices, "cut off");
		memset(packed.at + 12, 0xff, 40);
		assert_refused(packed.at, packed.len, "cannot decompress");
	}
}

static void what_cannot_be_used_names_its_cause(void **state)
{
	REFUSED("", "is empty");
	REFUSED("Dear list,\nplease find attached\n", "has no line from ftrace");
	REFUSED("\x0a\x04\x08\x01\x10\x02\x0a\x02\x08\x03", "no sched_switch events");
	REFUSED("WLSYNTH\x1a\x01\0\0\0", "a wlsynth trace already");
	REFUSED("\xfd"
		"7zXZ\0",
		"xz -d");
	REFUSED("a-1 [000] d..2 7.000100: sched_waking: comm=b pid=2 prio=120 target_cpu=000\n",
		"no sched_switch events");
	REFUSED("a-1 [000] d..2 7.000100: sched_switch: prev_comm=a prev_pid=1\n next_pid=2\n",
		"see line 1");
	REFUSED("a 1 7.1: sched:sched_switch: prev_comm=a prev_pid=1\n", "lacks the usual columns");
	REFUSED("a-1 [000] d..2 70001: sched_switch: a:1 [120] S ==> b:2 [120]\n", "echo mono");
	REFUSED("a-1 [000] d..2 7.1: sched_switch: a:1 [120] S ==> b:2 [120]\n", "covers no time");
	REFUSED("a-1 [9000] d..2 7.1: sched_switch: a:1 [120] S ==> b:2 [120]\n",
		"beyond the limit");
	REFUSED(FTRACE "a-1 [001] d..2 6.1: sched_switch: a:1 [120] S ==> b:2 [120]\n",
		"time goes back by 900 ms at line 8");
	REFUSED(FTRACE "a-1 [001] d..2 99999999.1: sched_switch: a:1 [120] S ==> b:2 [120]\n",
		"more than a year");
}

static void limits_hold(void **state)
{
	AUTO_VEC byte_vec text = { 0 }, packed = { 0 };

	vec_extend(&text, IMPORT_MAX_PREAMBLE + 2 * IMPORT_MAX_LINE);
	memset(text.at, 'x', text.len);
	assert_refused(text.at, 2 * (size_t)IMPORT_MAX_LINE, "line 1 is longer than");
	for (size_t i = 0; i < text.len; i += 4096)
		text.at[i] = '\n';
	assert_refused(text.at, text.len, "without a line of trace");
	put_zstd(&packed, text.at, text.len);
	assert_refused(packed.at, packed.len, "grows more than 500 times");

	/* A systrace page has its viewer on long lines. */
	text.len = 3 * (size_t)IMPORT_MAX_LINE;
	memset(text.at, 'x', text.len);
	memcpy(text.at, "<html>\n", strlen("<html>\n") + 1);
	put_raw(&text, "\n" FTRACE, strlen(FTRACE) + 1);
	assert_schedule(text.at, text.len);

	for (int i = 0; i <= IMPORT_MAX_LAYERS; i++) {
		packed.len = 0;
		put_deflated(&packed, text.at, text.len, true);
		SWAP(text, packed);
	}
	assert_refused(text.at, text.len, "times over");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_gives_the_same_slices),
		cmocka_unit_test(lines_may_end_in_any_way),
		cmocka_unit_test(a_last_line_may_be_cut_anywhere),
		cmocka_unit_test(any_event_may_be_the_one_that_is_cut),
		cmocka_unit_test(unrelated_events_change_nothing),
		cmocka_unit_test(odd_fields_are_read),
		cmocka_unit_test(utf16_is_read_in_either_order),
		cmocka_unit_test(a_lone_surrogate_is_replaced_and_its_neighbours_kept),
		cmocka_unit_test(a_surrogate_pair_may_span_two_reads),
		cmocka_unit_test(compression_is_undone),
		cmocka_unit_test(a_cut_archive_is_incomplete_and_a_damaged_one_refused),
		cmocka_unit_test(what_cannot_be_used_names_its_cause),
		cmocka_unit_test(limits_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
