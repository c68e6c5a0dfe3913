// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/bundles.h"

/* Sums of times stay far from overflow. */
#define LATEST_NS (UINT64_C(1) << 62)
#define NO_MORE UINT64_MAX
/* All CPUs share Perfetto's buffer, so one that it overwrote may have few events left. */
#define IDLE_CPU_SHARE 0.02

enum {
	MOST_NOTED = 64 /* sequences, and kinds of generic event */
};

/* A bundle that is being read. */
struct bundle {
	struct bundle_reader *reader;
	struct event_log *log;
	const Recorded__CompactSched *compact;
	struct bundle_cpu *cpu;
	struct bundle_source *source;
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
	vec_free(&reader->generic_interrupts);
	vec_free(&reader->wrapped_sequences);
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
		.current_tid = bundle->source->knows_current ? bundle->source->current.tid : NONE,
	};
}

static inline bool is_repeated(struct bundle *bundle, const struct event *event)
{
	struct span *own = &bundle->source->by_kind[event->kind];

	*own = (struct span){ own->from_ns ?: event->time_ns, event->time_ns };
	for (uint32_t i = 0; i < bundle->cpu->count; i++) {
		const struct span *other = &bundle->cpu->sources[i].by_kind[event->kind];

		if (other != own && other->to_ns && event->time_ns >= other->from_ns &&
		    event->time_ns <= other->to_ns)
			return true;
	}
	return false;
}

static inline struct error *add_event(struct bundle *bundle, struct event *event, bool is_valid,
				      enum flagged_context flagged)
{
	bundle->is_damaged |= !is_valid;
	if (event->kind == EVENT_SWITCH) {
		bundle->source->current = event->other;
		bundle->source->knows_current = is_valid;
	}
	return is_valid && !is_repeated(bundle, event)
		       ? event_log_add(bundle->log, event, flagged, bundle->packet)
		       : NULL;
}

/* Who left is unknown at a CPU's first switch, which then reads as one from the idle task. */
static struct error *read_compact_switch(struct bundle *bundle, struct position at)
{
	const Recorded__CompactSched *compact = bundle->compact;
	struct event event = begin_event(bundle, EVENT_SWITCH, at.time_ns);

	if (bundle->source->knows_current) {
		event.subject = bundle->source->current;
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
		event_log_leave_interrupt(bundle->log, bundle->cpu_number, plain->interrupt);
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

static inline struct position plain_at(const struct bundle *bundle, size_t index,
				       const Recorded__Bundle *fields, struct plain_event *plain)
{
	const ProtobufCBinaryData *bytes;

	if (index == fields->n_event)
		return (struct position){ index, NO_MORE };
	bytes = &fields->event[index];
	read_plain_event(
		(struct cursor){ .at = bytes->data,
				 .end = bytes->len ? bytes->data + bytes->len : bytes->data },
		&bundle->reader->generic_interrupts, plain);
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
	struct position plain = plain_at(bundle, 0, fields, &event);
	uint64_t next_ns;

	while ((next_ns = MIN(plain.time_ns, MIN(waking.time_ns, change.time_ns))) < LATEST_NS) {
		bundle->source->latest_ns = MAX(bundle->source->latest_ns, next_ns);
		if (plain.time_ns == next_ns) {
			TRY(add_plain_event(bundle, &event));
			plain = plain_at(bundle, plain.index + 1, fields, &event);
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
	bundle->source->knows_current = false;
	return event_log_add_loss(bundle->log, bundle->cpu_number, 1);
}

static void note_generic_events(struct bundle_reader *reader, const Recorded__Bundle *fields)
{
	for (size_t i = 0; i < fields->n_generic_event_descriptors; i++) {
		const Recorded__EventDescriptor *event = fields->generic_event_descriptors[i];
		const char *name = event->event_descriptor ? event->event_descriptor->name : NULL;
		struct generic_interrupt interrupt = { (uint32_t)event->field_id };

		if (name && !find_generic_interrupt(&reader->generic_interrupts, interrupt.type) &&
		    reader->generic_interrupts.len < MOST_NOTED &&
		    interrupt_named(name, strlen(name), &interrupt.kind, &interrupt.is_entry))
			vec_push(&reader->generic_interrupts, interrupt);
	}
}

/* Every sequence's first packet has the mark, whether or not a ring buffer overwrote others. */
static void note_dropped_packet(struct bundle_reader *reader, const Recorded__Packet *packet)
{
	bool is_known = false;

	vec_each(cpu, &reader->cpus) {
		for (struct bundle_source *source = cpu->sources;
		     source < cpu->sources + cpu->count; source++) {
			source->may_have_hole |= source->sequence == packet->sequence;
			is_known |= source->sequence == packet->sequence;
		}
	}
	if (!is_known && !packet->first_packet_on_sequence && packet->ftrace_events &&
	    reader->wrapped_sequences.len < MOST_NOTED)
		vec_push(&reader->wrapped_sequences, packet->sequence);
}

/* Its events are whole from the end of the bundle before its first, which versions before 44 omit.
 */
static void add_source(struct bundle *bundle, const Recorded__Packet *packet)
{
	const Recorded__Bundle *fields = packet->ftrace_events;

	bundle->cpu->count++;
	bundle->source->sequence = packet->sequence;
	bundle->source->covered_ns =
		MIN(fields->previous_bundle_end_timestamp ?: fields->last_read_event_timestamp,
		    LATEST_NS);
	if (!fields->has_previous_bundle_end_timestamp && !fields->has_last_read_event_timestamp &&
	    indices_hold(&bundle->reader->wrapped_sequences, packet->sequence))
		bundle->log->idle_share = MAX(bundle->log->idle_share, IDLE_CPU_SHARE);
}

static struct error *find_source(struct bundle *bundle, const Recorded__Packet *packet)
{
	struct bundle_cpu *cpu = bundle->cpu;
	uint32_t index = 0;

	while (index < cpu->count && cpu->sources[index].sequence != packet->sequence)
		index++;
	if (index == IMPORT_MAX_SOURCES)
		return error_new("%s has more than %d ftrace data sources", bundle->log->name,
				 IMPORT_MAX_SOURCES);
	bundle->log->source = index;
	bundle->source = &cpu->sources[index];
	if (index == cpu->count)
		add_source(bundle, packet);
	return NULL;
}

/* The kernel's buffer overran, or Perfetto's own dropped the bundle before. */
static bool follows_hole(const struct bundle_source *source, const Recorded__Bundle *fields)
{
	if (fields->lost_events || !source->latest_ns)
		return fields->lost_events;
	if (fields->has_previous_bundle_end_timestamp)
		return fields->previous_bundle_end_timestamp > source->latest_ns;
	return source->may_have_hole && (!fields->has_last_read_event_timestamp ||
					 fields->last_read_event_timestamp > source->latest_ns);
}

/* By the source whose switches reach back furthest. */
static void note_coverage(const struct bundle *bundle)
{
	uint64_t covered_ns = NO_MORE;

	for (uint32_t i = 0; i < bundle->cpu->count; i++) {
		if (bundle->cpu->sources[i].by_kind[EVENT_SWITCH].to_ns)
			covered_ns = MIN(covered_ns, bundle->cpu->sources[i].covered_ns);
	}
	if (covered_ns != NO_MORE)
		event_log_cpu(bundle->log, bundle->cpu_number)->covered_ns = (int64_t)covered_ns;
}

struct error *read_bundle(struct bundle_reader *reader, const Recorded__Packet *packet,
			  uint64_t number)
{
	static const Recorded__CompactSched none = RECORDED__COMPACT_SCHED__INIT;
	const Recorded__Bundle *fields = packet->ftrace_events;
	struct bundle bundle = { .reader = reader, .log = reader->log, .packet = number };

	if (packet->previous_packet_dropped)
		note_dropped_packet(reader, packet);
	if (!fields)
		return NULL;
	if (fields->cpu >= TRACE_MAX_CPUS)
		return error_new("%s has a CPU beyond the limit of %d", reader->log->name,
				 TRACE_MAX_CPUS);
	vec_extend(&reader->cpus, fields->cpu + 1);
	bundle.compact = fields->compact_sched ?: &none;
	bundle.cpu_number = fields->cpu;
	bundle.cpu = &reader->cpus.at[fields->cpu];
	TRY(find_source(&bundle, packet));
	note_generic_events(reader, fields);
	reader->log->has_one_clock = !fields->ftrace_clock;
	bundle.is_damaged = !has_whole_columns(bundle.compact);
	if (bundle.is_damaged || follows_hole(bundle.source, fields))
		TRY(add_hole(&bundle));
	bundle.source->may_have_hole = false;
	if (!bundle.is_damaged) {
		intern_names(reader, bundle.compact);
		TRY(merge_events(&bundle, fields));
	}
	note_coverage(&bundle);
	if (bundle.is_damaged)
		event_log_note_unreadable(reader->log, number);
	return NULL;
}
