// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/perfetto/packets.h"

#include <sched.h>

/* Field numbers, from Perfetto's protos/perfetto/trace/perfetto_trace.proto. */
enum field {
	TRACE_PACKET = 1,

	PACKET_FTRACE_EVENTS = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_TRACK_DESCRIPTOR = 60,

	TREE_PROCESS = 1,
	TREE_THREAD = 2,
	PROCESS_PID = 1,
	PROCESS_PPID = 2,
	PROCESS_CMDLINE = 3,
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_TGID = 3,

	TRACK_UUID = 1,
	TRACK_THREAD = 4,
	TRACK_THREAD_PID = 1,
	TRACK_THREAD_TID = 2,

	MARK_TYPE = 9,
	MARK_TRACK = 11,
	MARK_NAME = 23,
	MARK_FLOW = 47,
	MARK_TERMINATING_FLOW = 48,

	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	EVENT_TIMESTAMP = 1,
	EVENT_PID = 2,
	EVENT_SCHED_SWITCH = 4,
	EVENT_SCHED_WAKING = 20,
	EVENT_TASK_NEWTASK = 235,

	/* Each *_COMM here is followed by the task's pid and its priority. */
	SWITCH_PREV_COMM = 1,
	SWITCH_PREV_STATE = 4,
	SWITCH_NEXT_COMM = 5,
	WAKING_COMM = 1,
	WAKING_TARGET_CPU = 5,

	NEWTASK_PID = 1,
	NEWTASK_COMM = 2,
	NEWTASK_CLONE_FLAGS = 3,
};

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_LENGTH = 2,
};

enum {
	MARK_INSTANT = 3,
	BUNDLE_SIZE = 16 << 10,
};

static void put_number(byte_vec *out, enum field field, int64_t value)
{
	put_unsigned(out, field << 3 | WIRE_VARINT);
	put_unsigned(out, value);
}

static void put_fixed(byte_vec *out, enum field field, uint64_t value)
{
	put_unsigned(out, field << 3 | WIRE_FIXED64);
	put_raw(out, &(uint64_t){ htole64(value) }, sizeof(value));
}

static void put_text(byte_vec *out, enum field field, const char *text)
{
	put_unsigned(out, field << 3 | WIRE_LENGTH);
	put_string(out, text);
}

/* Empties the message. */
static void put_message(byte_vec *out, enum field field, byte_vec *message)
{
	put_unsigned(out, field << 3 | WIRE_LENGTH);
	put_blob(out, message->at, message->len);
	message->len = 0;
}

/* Writes writer->body as the content of a packet. */
static void write_packet(struct packet_writer *writer, enum field field, int64_t time_ns)
{
	if (field != PACKET_FTRACE_EVENTS)
		put_number(&writer->packet, PACKET_TIMESTAMP, time_ns);
	put_number(&writer->packet, PACKET_SEQUENCE, 1);
	put_message(&writer->packet, field, &writer->body);
	put_message(&writer->body, TRACE_PACKET, &writer->packet);
	fwrite(writer->body.at, 1, writer->body.len, writer->out);
	writer->body.len = 0;
}

static void write_bundle(struct packet_writer *writer, uint32_t cpu)
{
	byte_vec *events = &writer->bundles.at[cpu];

	put_number(&writer->body, BUNDLE_CPU, cpu);
	put_raw(&writer->body, events->at, events->len);
	events->len = 0;
	write_packet(writer, PACKET_FTRACE_EVENTS, 0);
}

/* Adds writer->part as the content of a kernel event, which happened while `tid` ran. */
static void add_event(struct packet_writer *writer, enum field field, int64_t time_ns, uint32_t cpu,
		      uint32_t tid)
{
	put_number(&writer->body, EVENT_TIMESTAMP, time_ns);
	put_number(&writer->body, EVENT_PID, tid);
	put_message(&writer->body, field, &writer->part);
	vec_extend(&writer->bundles, cpu + 1);
	put_message(&writer->bundles.at[cpu], BUNDLE_EVENT, &writer->body);
	if (writer->bundles.at[cpu].len > BUNDLE_SIZE)
		write_bundle(writer, cpu);
}

void packet_writer_deinit(struct packet_writer *writer)
{
	for (uint32_t cpu = 0; cpu < writer->bundles.len; cpu++) {
		if (writer->bundles.at[cpu].len)
			write_bundle(writer, cpu);
		vec_free(&writer->bundles.at[cpu]);
	}
	vec_free(&writer->bundles);
	vec_free(&writer->part);
	vec_free(&writer->body);
	vec_free(&writer->packet);
}

void write_names(struct packet_writer *writer, int64_t time_ns, const struct perfetto_task *task,
		 const struct perfetto_task *parent)
{
	if (task->tid == task->tgid) {
		put_number(&writer->part, PROCESS_PID, task->tgid);
		put_number(&writer->part, PROCESS_PPID, parent->tgid);
		put_text(&writer->part, PROCESS_CMDLINE, task->name);
		put_message(&writer->body, TREE_PROCESS, &writer->part);
	}
	put_number(&writer->part, THREAD_TID, task->tid);
	put_text(&writer->part, THREAD_NAME, task->name);
	put_number(&writer->part, THREAD_TGID, task->tgid);
	put_message(&writer->body, TREE_THREAD, &writer->part);
	write_packet(writer, PACKET_PROCESS_TREE, time_ns);

	put_number(&writer->body, TRACK_UUID, task->track);
	put_number(&writer->part, TRACK_THREAD_PID, task->tgid);
	put_number(&writer->part, TRACK_THREAD_TID, task->tid);
	put_message(&writer->body, TRACK_THREAD, &writer->part);
	write_packet(writer, PACKET_TRACK_DESCRIPTOR, time_ns);
}

void write_birth(struct packet_writer *writer, int64_t time_ns, const struct perfetto_task *parent,
		 const struct perfetto_task *child)
{
	bool forked = child->tid == child->tgid;

	put_number(&writer->part, NEWTASK_PID, child->tid);
	put_text(&writer->part, NEWTASK_COMM, child->name);
	put_number(&writer->part, NEWTASK_CLONE_FLAGS, forked ? 0 : CLONE_THREAD);
	/* Perfetto puts a new thread in its creator's process. */
	add_event(writer, EVENT_TASK_NEWTASK, time_ns, 0,
		  forked || parent->tgid == child->tgid ? parent->tid : child->tgid);
}

static void put_task(byte_vec *out, enum field comm, const struct perfetto_task *task)
{
	put_text(out, comm, task->tid ? task->name : "swapper");
	put_number(out, comm + 1, task->tid);
	put_number(out, comm + 2, task->prio);
}

void write_waking(struct packet_writer *writer, int64_t time_ns, uint32_t cpu,
		  const struct perfetto_task *waker, const struct perfetto_task *wakee,
		  uint32_t target_cpu)
{
	put_task(&writer->part, WAKING_COMM, wakee);
	put_number(&writer->part, WAKING_TARGET_CPU, target_cpu);
	add_event(writer, EVENT_SCHED_WAKING, time_ns, cpu, waker->tid);
}

void write_switch(struct packet_writer *writer, int64_t time_ns, uint32_t cpu,
		  const struct perfetto_task *prev, enum ending ending,
		  const struct perfetto_task *next)
{
	/* Perfetto reads these as Linux 4.4's, in a trace that names no kernel: R+, S, D, X, R. */
	static const int states[END_COUNT] = { [END_PREEMPTED] = 0x800,
					       [END_SLEEP] = 0x1,
					       [END_IO] = 0x2,
					       [END_EXIT] = 0x10,
					       [END_RUNNING] = 0 };

	put_task(&writer->part, SWITCH_PREV_COMM, prev);
	put_number(&writer->part, SWITCH_PREV_STATE, states[ending]);
	put_task(&writer->part, SWITCH_NEXT_COMM, next);
	add_event(writer, EVENT_SCHED_SWITCH, time_ns, cpu, prev->tid);
}

static void write_mark(struct packet_writer *writer, const struct perfetto_task *task,
		       int64_t time_ns, const char *name, enum field flow)
{
	put_number(&writer->body, MARK_TYPE, MARK_INSTANT);
	put_number(&writer->body, MARK_TRACK, task->track);
	put_text(&writer->body, MARK_NAME, name);
	put_fixed(&writer->body, flow, writer->arrows);
	write_packet(writer, PACKET_TRACK_EVENT, time_ns);
}

void write_arrow(struct packet_writer *writer, const struct perfetto_task *from, int64_t from_ns,
		 const struct perfetto_task *to, int64_t to_ns, enum via via)
{
	char name[32] = "wake: ";

	strncat(name, via_name(via), sizeof(name) - strlen(name) - 1);
	writer->arrows++;
	write_mark(writer, from, from_ns, name, MARK_FLOW);
	write_mark(writer, to, to_ns, "woken", MARK_TERMINATING_FLOW);
}
