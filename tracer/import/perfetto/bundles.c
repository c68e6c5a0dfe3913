// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/bundles.h"

#include "tracer/import/perfetto/plain_events.h"

/* Sums of times stay far from overflow. */
#define LATEST_NS (UINT64_C(1) << 62)
#define NO_MORE UINT64_MAX

/* A bundle that is being read. */
struct bundle {
	struct bundle_reader *reader;
	struct event_log *log;
	const Recorded__CompactSched *compact;
	struct bundle_cpu *cpu;
	uint32_t cpu_number;
	uint64_t packet;
	bool is_damaged;
};

/* The next of a bundle's three sequences of events. */
struct position {
	size_t index;
	uint64_t time_ns;
};

void bundle_reader_deinit(struct bundle_reader *reader)
{
	vec_free(&reader->cpus);
	vec_free(&reader->names);
}

static bool set_interned_task(const struct bundle *bundle, struct task_info *info, uint32_t name,
			      int32_t tid, int32_t priority)
{
	if (name >= bundle->reader->names.len)
		return false;
	*info = bundle->reader->names.at[name];
	return task_info_set_ids(info, tid, priority);
}

static inline struct event begin_event(const struct bundle *bundle, enum event_kind kind,
				       uint64_t time_ns)
{
	return (struct event){
		.kind = kind,
		.time_ns = (int64_t)time_ns,
		.cpu = bundle->cpu_number,
		.current_tid = bundle->cpu->knows_current ? bundle->cpu->current.tid : NONE,
	};
}

static inline struct error *add_event(struct bundle *bundle, struct event *event, bool is_valid,
				      enum flagged_context flagged)
{
	bundle->is_damaged |= !is_valid;
	if (event->kind == EVENT_SWITCH) {
		bundle->cpu->current = event->other;
		bundle->cpu->knows_current = is_valid;
	}
	return is_valid ? event_log_add(bundle->log, event, flagged, bundle->packet) : NULL;
}

/* Who left is unknown at a CPU's first switch, which then reads as one from the idle task. */
static struct error *read_compact_switch(struct bundle *bundle, struct position at)
{
	const Recorded__CompactSched *compact = bundle->compact;
	struct event event = begin_event(bundle, EVENT_SWITCH, at.time_ns);

	if (bundle->cpu->knows_current) {
		event.subject = bundle->cpu->current;
		event.value = state_of_number(compact->switch_prev_state[at.index]);
	}
	return add_event(bundle, &event,
			 set_interned_task(bundle, &event.other,
					   compact->switch_next_comm_index[at.index],
					   compact->switch_next_pid[at.index],
					   compact->switch_next_prio[at.index]),
			 FLAGGED_NOTHING);
}

static struct error *read_compact_waking(struct bundle *bundle, struct position at)
{
	const Recorded__CompactSched *compact = bundle->compact;
	struct event event = begin_event(bundle, EVENT_WAKING, at.time_ns);

	return add_event(
		bundle, &event,
		set_interned_task(bundle, &event.subject, compact->waking_comm_index[at.index],
				  compact->waking_pid[at.index], compact->waking_prio[at.index]),
		at.index < compact->n_waking_common_flags
			? context_of_flags(compact->waking_common_flags[at.index])
			: FLAGGED_NOTHING);
}

static struct error *add_plain_event(struct bundle *bundle, struct plain_event *plain)
{
	plain->event.time_ns = (int64_t)plain->time_ns;
	plain->event.cpu = bundle->cpu_number;
	if (plain->kind == PLAIN_EVENT)
		return add_event(bundle, &plain->event, true, plain->flagged);
	if (plain->kind == PLAIN_ENTRY)
		event_log_enter_interrupt(bundle->log, bundle->cpu_number, plain->interrupt,
					  plain->event.time_ns, plain->device, plain->vector);
	else if (plain->kind == PLAIN_EXIT)
		irq_context_leave(&event_log_cpu(bundle->log, bundle->cpu_number)->irq,
				  plain->interrupt);
	bundle->is_damaged |= plain->kind == PLAIN_DAMAGED;
	return NULL;
}

static bool has_whole_columns(const Recorded__CompactSched *compact)
{
	size_t switches = compact->n_switch_timestamp, wakings = compact->n_waking_timestamp;

	return compact->n_switch_prev_state == switches && compact->n_switch_next_pid == switches &&
	       compact->n_switch_next_prio == switches &&
	       compact->n_switch_next_comm_index == switches && compact->n_waking_pid == wakings &&
	       compact->n_waking_prio == wakings && compact->n_waking_comm_index == wakings;
}

static void intern_names(struct bundle_reader *reader, const Recorded__CompactSched *compact)
{
	reader->names.len = 0;
	for (size_t i = 0; i < compact->n_intern_table; i++) {
		const char *name = compact->intern_table[i];

		task_info_set_name(vec_push(&reader->names, { 0 }), name, name + strlen(name));
	}
}

static inline struct position compact_at(size_t index, uint64_t before_ns, const uint64_t *steps_ns,
					 size_t count)
{
	return (struct position){ index, index < count ? before_ns + steps_ns[index] : NO_MORE };
}

static inline struct position plain_at(size_t index, const Recorded__Bundle *fields,
				       struct plain_event *plain)
{
	const ProtobufCBinaryData *bytes;

	if (index == fields->n_event)
		return (struct position){ index, NO_MORE };
	bytes = &fields->event[index];
	read_plain_event(
		(struct cursor){ .at = bytes->data,
				 .end = bytes->len ? bytes->data + bytes->len : bytes->data },
		plain);
	return (struct position){ index, plain->time_ns };
}

/* At one time, a switch comes last: the others were by the thread that then left. */
static struct error *merge_events(struct bundle *bundle, const Recorded__Bundle *fields)
{
	const Recorded__CompactSched *compact = bundle->compact;
	const uint64_t *switch_steps = compact->switch_timestamp,
		       *waking_steps = compact->waking_timestamp;
	size_t switches = compact->n_switch_timestamp, wakings = compact->n_waking_timestamp;
	struct position change = compact_at(0, 0, switch_steps, switches);
	struct position waking = compact_at(0, 0, waking_steps, wakings);
	struct plain_event event;
	struct position plain = plain_at(0, fields, &event);
	uint64_t next_ns;

	while ((next_ns = MIN(plain.time_ns, MIN(waking.time_ns, change.time_ns))) < LATEST_NS) {
		bundle->cpu->latest_ns = MAX(bundle->cpu->latest_ns, next_ns);
		if (plain.time_ns == next_ns) {
			TRY(add_plain_event(bundle, &event));
			plain = plain_at(plain.index + 1, fields, &event);
		} else if (waking.time_ns == next_ns) {
			TRY(read_compact_waking(bundle, waking));
			waking = compact_at(waking.index + 1, next_ns, waking_steps, wakings);
		} else {
			TRY(read_compact_switch(bundle, change));
			change = compact_at(change.index + 1, next_ns, switch_steps, switches);
		}
	}
	bundle->is_damaged |= next_ns != NO_MORE;
	return NULL;
}

static struct error *add_hole(struct bundle *bundle)
{
	bundle->cpu->knows_current = false;
	return event_log_add_loss(bundle->log, bundle->cpu_number, 1);
}

struct error *read_bundle(struct bundle_reader *reader, const Recorded__Bundle *fields,
			  uint64_t packet)
{
	static const Recorded__CompactSched none = RECORDED__COMPACT_SCHED__INIT;
	struct bundle bundle = { .reader = reader,
				 .log = reader->log,
				 .compact = fields->compact_sched ?: &none,
				 .cpu_number = fields->cpu,
				 .packet = packet };

	if (fields->cpu >= TRACE_MAX_CPUS)
		return error_new("%s has a CPU beyond the limit of %d", reader->log->name,
				 TRACE_MAX_CPUS);
	vec_extend(&reader->cpus, fields->cpu + 1);
	bundle.cpu = &reader->cpus.at[fields->cpu];
	reader->log->has_one_clock = !fields->ftrace_clock;
	/* The kernel's buffer overran, or Perfetto's own dropped the bundle before. */
	if (fields->lost_events || (bundle.cpu->latest_ns &&
				    fields->previous_bundle_end_timestamp > bundle.cpu->latest_ns))
		TRY(add_hole(&bundle));
	bundle.is_damaged = !has_whole_columns(bundle.compact);
	if (bundle.is_damaged) {
		TRY(add_hole(&bundle));
	} else {
		intern_names(reader, bundle.compact);
		TRY(merge_events(&bundle, fields));
	}
	if (bundle.is_damaged)
		event_log_note_unreadable(reader->log, packet);
	return NULL;
}
