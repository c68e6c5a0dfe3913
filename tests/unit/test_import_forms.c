// SPDX-License-Identifier: GPL-2.0-or-later
/* One story, as each tool prints it and as people save it. */
#include <zlib.h>
#include <zstd.h>

#include "tests/unit/imported.h"
#include "tracer/import/limits.h"

#define STORY                                                                                      \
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
	/* From Perfetto's traceconv, whose flags say nothing. */
	LETTERS("a-11 (11) ", "w-12 (11) ", "[001] ", ".... ", ".... "),
	KEYED("a-11 ", "w-12 ", "[001] ", "d..2 ", "d.h2 ", "D|K", "R+", "x", " ==>"),
	STATES("2", "256", "16"),
	STATES("130", "4096", "64"),
	STATES("2", "1024", "64"),
	STATES("0x2", "0x0", "0x20"),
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

	"capturing trace... done\nTRACE:\n# tracer: nop\n" FTRACE,
	"root@board:~# cat /sys/kernel/tracing/trace\n\n\n" FTRACE "\nroot@board:~# ",
	"\xef\xbb\xbf" FTRACE,
	"<!DOCTYPE html>\n<script class=\"trace-data\" type=\"application/text\">\n" FTRACE "</script>\n",
};
/* clang-format on */

static void assert_story(const void *bytes, size_t size)
{
	CLEANUP(imported_deinit) struct imported imported;

	import_bytes(&imported, bytes, size, NULL);
	assert_string_equal(imported.story, STORY);
	assert_int_equal(imported.trace.threads.at[1].sched.priority, -5);
	assert_true(imported.trace.complete && !imported.trace.lost);
}

static void every_form_tells_the_same_story(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		assert_story(forms[i], strlen(forms[i]));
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
			assert_story(text.at, text.len);
		}
		assert_story(forms[form], strlen(forms[form]) - 1);
	}
}

static void a_last_line_may_be_cut_anywhere(void **state)
{
	static const char text[] = FTRACE
		"w-12 [001] d..2 7.000190: sched_switch: prev_comm=w prev_pid=12 prev_prio=115 prev_state=S ==> next_comm=new next_pid=13 next_prio=120";
	size_t whole = strlen(text);

	for (size_t size = strlen(FTRACE); size < whole - 2; size++)
		assert_story(text, size);
	for (size_t size = whole - 2; size <= whole; size++) {
		CLEANUP(imported_deinit) struct imported imported;

		import_bytes(&imported, text, size, NULL);
		assert_int_equal(imported.trace.threads.at[2].sched.policy, POLICY_OTHER);
	}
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
		assert_story(text.at, text.len);
	}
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
	assert_story(members.at, members.len);
	put_zstd(&frames, text, 100);
	put_zstd(&frames, text + 100, strlen(text) - 100);
	assert_story(frames.at, frames.len);
	put_zstd(&both, members.at, members.len);
	assert_story(both.at, both.len);
	put_raw(&atrace, "done\nTRACE:\n", 12);
	put_deflated(&atrace, text, strlen(text), false);
	assert_story(atrace.at, atrace.len);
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
		assert_string_equal(imported.story, STORY);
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
	REFUSED("\x0a\x04\x08\x01\x10\x02\x0a\x02\x08\x03", "traceconv systrace");
	REFUSED("WLSYNTH\x1a\x01\0\0\0", "a wlsynth trace already");
	REFUSED("\xfd"
		"7zXZ\0",
		"xz -d");
	REFUSED("a-1 [000] d..2 7.000100: sched_waking: comm=b pid=2 prio=120 target_cpu=000\n",
		"no sched_switch events");
	REFUSED("a-1 [000] d..2 7.000100: sched_switch: prev_comm=a prev_pid=1\n next_pid=2\n",
		"see line 1");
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
	assert_story(text.at, text.len);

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
		cmocka_unit_test(every_form_tells_the_same_story),
		cmocka_unit_test(lines_may_end_in_any_way),
		cmocka_unit_test(a_last_line_may_be_cut_anywhere),
		cmocka_unit_test(utf16_is_read_in_either_order),
		cmocka_unit_test(compression_is_undone),
		cmocka_unit_test(a_cut_archive_is_incomplete_and_a_damaged_one_refused),
		cmocka_unit_test(what_cannot_be_used_names_its_cause),
		cmocka_unit_test(limits_hold),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
