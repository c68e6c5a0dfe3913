// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/perfetto/packets.h"

#include <sched.h>
#include <trace.pb-c.h>

enum {
	BUNDLE_SIZE = 16 << 10,
	/* Bounds any message without its bundle: a few numbers, and two short names. */
	MAX_MESSAGE_SIZE = 512,
};

static void write_packet(struct packet_writer *writer, Perfetto__TracePacket *packet)
{
	Perfetto__Trace trace = PERFETTO__TRACE__INIT;

	packet->trusted_packet_sequence_id = 1;
	trace.n_packet = 1;
	trace.packet = &packet;
	vec_reserve(&writer->packed, packet->ftrace_events.len + MAX_MESSAGE_SIZE);
	fwrite(writer->packed.at, 1, perfetto__trace__pack(&trace, writer->packed.at), writer->out);
}

static Perfetto__TracePacket packet_at(int64_t time_ns)
{
	Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;

	packet.has_timestamp = true;
	packet.timestamp = time_ns;
	return packet;
}

static void extend_bundle(byte_vec *packed, const Perfetto__FtraceEventBundle *more)
{
	vec_reserve(packed, packed->len + MAX_MESSAGE_SIZE);
	packed->len += perfetto__ftrace_event_bundle__pack(more, packed->at + packed->len);
}

static void write_bundle(struct packet_writer *writer, uint32_t cpu)
{
	Perfetto__FtraceEventBundle bundle = PERFETTO__FTRACE_EVENT_BUNDLE__INIT;
	Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
	byte_vec *packed = &writer->bundles.at[cpu];

	bundle.has_cpu = true;
	bundle.cpu = cpu;
	extend_bundle(packed, &bundle);
	packet.has_ftrace_events = true;
	packet.ftrace_events = (ProtobufCBinaryData){ packed->len, packed->at };
	write_packet(writer, &packet);
	packed->len = 0;
}

/* `tid` is the thread that was running at the event. */
static void add_event(struct packet_writer *writer, Perfetto__FtraceEvent *event, int64_t time_ns,
		      uint32_t cpu, uint32_t tid)
{
	Perfetto__FtraceEventBundle bundle = PERFETTO__FTRACE_EVENT_BUNDLE__INIT;

	event->timestamp = time_ns;
	event->pid = tid;
	bundle.n_event = 1;
	bundle.event = &event;
	vec_extend(&writer->bundles, cpu + 1);
	extend_bundle(&writer->bundles.at[cpu], &bundle);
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
	vec_free(&writer->packed);
}

/* Not const, because protobuf-c's strings are not. It only reads them. */
static char *comm_of(const struct perfetto_task *task)
{
	return task->tid ? (char *)task->name : "swapper";
}

static void write_process_tree(struct packet_writer *writer, int64_t time_ns,
			       const struct perfetto_task *task, const struct perfetto_task *parent)
{
	Perfetto__ProcessTree__Process process = PERFETTO__PROCESS_TREE__PROCESS__INIT;
	Perfetto__ProcessTree__Thread thread = PERFETTO__PROCESS_TREE__THREAD__INIT;
	Perfetto__ProcessTree tree = PERFETTO__PROCESS_TREE__INIT;
	Perfetto__TracePacket packet = packet_at(time_ns);

	if (task->tid == task->tgid) {
		process.pid = task->tgid;
		process.ppid = parent->tgid;
		process.cmdline = comm_of(task);
		tree.process = &process;
	}
	thread.tid = task->tid;
	thread.name = comm_of(task);
	thread.tgid = task->tgid;
	tree.thread = &thread;
	packet.process_tree = &tree;
	write_packet(writer, &packet);
}

static void write_track(struct packet_writer *writer, int64_t time_ns,
			const struct perfetto_task *task)
{
	Perfetto__TrackDescriptor__Thread thread = PERFETTO__TRACK_DESCRIPTOR__THREAD__INIT;
	Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
	Perfetto__TracePacket packet = packet_at(time_ns);

	thread.pid = task->tgid;
	thread.tid = task->tid;
	track.uuid = task->track;
	track.thread = &thread;
	packet.track_descriptor = &track;
	write_packet(writer, &packet);
}

void write_names(struct packet_writer *writer, int64_t time_ns, const struct perfetto_task *task,
		 const struct perfetto_task *parent)
{
	write_process_tree(writer, time_ns, task, parent);
	write_track(writer, time_ns, task);
}

void write_birth(struct packet_writer *writer, int64_t time_ns, const struct perfetto_task *parent,
		 const struct perfetto_task *child)
{
	Perfetto__TaskNewtask newtask = PERFETTO__TASK_NEWTASK__INIT;
	Perfetto__FtraceEvent event = PERFETTO__FTRACE_EVENT__INIT;
	bool forked = child->tid == child->tgid;

	newtask.pid = child->tid;
	newtask.comm = comm_of(child);
	newtask.clone_flags = forked ? 0 : CLONE_THREAD;
	event.task_newtask = &newtask;
	/* Perfetto puts a new thread in its creator's process. */
	add_event(writer, &event, time_ns, 0,
		  forked || parent->tgid == child->tgid ? parent->tid : child->tgid);
}

void write_waking(struct packet_writer *writer, int64_t time_ns, uint32_t cpu,
		  const struct perfetto_task *waker, const struct perfetto_task *wakee,
		  uint32_t target_cpu)
{
	Perfetto__SchedWaking waking = PERFETTO__SCHED_WAKING__INIT;
	Perfetto__FtraceEvent event = PERFETTO__FTRACE_EVENT__INIT;

	waking.comm = comm_of(wakee);
	waking.pid = wakee->tid;
	waking.prio = wakee->prio;
	waking.target_cpu = target_cpu;
	event.sched_waking = &waking;
	add_event(writer, &event, time_ns, cpu, waker->tid);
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
	Perfetto__SchedSwitch sched_switch = PERFETTO__SCHED_SWITCH__INIT;
	Perfetto__FtraceEvent event = PERFETTO__FTRACE_EVENT__INIT;

	sched_switch.prev_comm = comm_of(prev);
	sched_switch.prev_pid = prev->tid;
	sched_switch.prev_prio = prev->prio;
	sched_switch.prev_state = states[ending];
	sched_switch.next_comm = comm_of(next);
	sched_switch.next_pid = next->tid;
	sched_switch.next_prio = next->prio;
	event.sched_switch = &sched_switch;
	add_event(writer, &event, time_ns, cpu, prev->tid);
}

/* Writes an instant event that starts or ends the current flow. */
static void write_flow_end(struct packet_writer *writer, const struct perfetto_task *task,
			   int64_t time_ns, char *name, bool terminates)
{
	Perfetto__TrackEvent event = PERFETTO__TRACK_EVENT__INIT;
	Perfetto__TracePacket packet = packet_at(time_ns);

	event.type = PERFETTO__TRACK_EVENT__TYPE__INSTANT;
	event.track_uuid = task->track;
	event.name = name;
	event.has_flow_id = !terminates;
	event.has_terminating_flow_id = terminates;
	event.flow_id = event.terminating_flow_id = writer->flows;
	packet.track_event = &event;
	write_packet(writer, &packet);
}

void write_flow(struct packet_writer *writer, const struct perfetto_task *from, int64_t from_ns,
		const struct perfetto_task *to, int64_t to_ns, enum via via)
{
	char name[32] = "wake: ";

	strncat(name, via_name(via), sizeof(name) - strlen(name) - 1);
	writer->flows++;
	write_flow_end(writer, from, from_ns, name, false);
	write_flow_end(writer, to, to_ns, "woken", true);
}
