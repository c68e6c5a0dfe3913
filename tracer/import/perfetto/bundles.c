// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer/import/perfetto/bundles.h"

#include <linux/sched.h>

/* Sums of times stay far from overflow. */
#define LATEST_NS (UINT64_C(1) << 62)
#define NO_MORE UINT64_MAX

enum {
	TRACE_FLAG_HARDIRQ = 0x08,
	TRACE_FLAG_SOFTIRQ = 0x10,
	TRACE_FLAG_NMI = 0x40,
};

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

static enum flagged_context context_of(uint32_t flags)
{
	if (flags & (TRACE_FLAG_HARDIRQ | TRACE_FLAG_NMI))
		return FLAGGED_HARDIRQ;
	return flags & TRACE_FLAG_SOFTIRQ ? FLAGGED_SOFTIRQ : FLAGGED_TASK;
}

static bool set_task(struct task_info *info, const char *name, int32_t tid, int32_t priority)
{
	task_info_set_name(info, name, name + strnlen(name, THREAD_NAME_SIZE));
	return task_info_set_ids(info, tid, priority);
}

static bool set_interned_task(const struct bundle *bundle, struct task_info *info, uint32_t name,
			      int32_t tid, int32_t priority)
{
	if (name >= bundle->reader->names.len)
		return false;
	*info = bundle->reader->names.at[name];
	return task_info_set_ids(info, tid, priority);
}

static uint64_t state_of(int64_t number)
{
	return MIN((uint64_t)number, STATE_LETTER - 1);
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
		event.value = state_of(compact->switch_prev_state[at.index]);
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
			? context_of(compact->waking_common_flags[at.index])
			: FLAGGED_NOTHING);
}

static bool read_switch(const Recorded__Switch *fields, struct event *event)
{
	event->value = state_of(fields->prev_state);
	event->current_tid = fields->prev_pid;
	return set_task(&event->subject, fields->prev_comm, fields->prev_pid, fields->prev_prio) &&
	       set_task(&event->other, fields->next_comm, fields->next_pid, fields->next_prio);
}

/* Old kernels also report attempts on threads that were awake. */
static bool read_wakeup(const Recorded__Wakeup *fields, enum event_kind kind, struct event *event)
{
	event->kind = kind;
	return set_task(&event->subject, fields->comm, fields->success ? fields->pid : 0,
			fields->prio);
}

static bool read_birth(const char *name, int32_t tid, uint64_t clone_flags, struct event *event)
{
	event->kind = EVENT_BIRTH;
	event->value = !!(clone_flags & CLONE_THREAD);
	return set_task(&event->subject, name, tid, PRIORITY_UNKNOWN);
}

static bool read_transaction(const Recorded__Transaction *fields, bool is_receipt,
			     struct event *event)
{
	event->kind = EVENT_BINDER;
	event->value = (uint32_t)fields->debug_id;
	event->subject.tid = is_receipt ? TRANSACTION_RECEIPT
					: transaction_kind_of(fields->reply, fields->flags);
	return true;
}

static bool read_frequency(const Recorded__Frequency *fields, struct event *event)
{
	event->kind = EVENT_FREQUENCY;
	event->value = fields->state;
	event->subject.tid = fields->cpu_id;
	return fields->cpu_id < TRACE_MAX_CPUS;
}

static void note_interrupt(const struct bundle *bundle, const Recorded__Event *plain)
{
	static const struct {
		Recorded__Event__KindCase entry, exit;
		enum interrupt kind;
	} types[] = {
#define INTERRUPT(name, kind)                                                                      \
	{ RECORDED__EVENT__KIND_##name##_ENTRY, RECORDED__EVENT__KIND_##name##_EXIT, kind }
		INTERRUPT(SOFTIRQ, INTERRUPT_SOFTIRQ),
		INTERRUPT(IRQ_HANDLER, INTERRUPT_DEVICE),
		INTERRUPT(HRTIMER_EXPIRE, INTERRUPT_HRTIMER),
		INTERRUPT(TIMER_EXPIRE, INTERRUPT_TIMER_WHEEL),
#undef INTERRUPT
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		enum interrupt kind = types[i].kind;

		if (plain->kind_case == types[i].entry)
			event_log_enter_interrupt(
				bundle->log, bundle->cpu_number, kind, (int64_t)plain->timestamp,
				kind == INTERRUPT_DEVICE ? plain->irq_handler_entry->name : "",
				kind == INTERRUPT_SOFTIRQ ? plain->softirq_entry->vec : 0);
		else if (plain->kind_case == types[i].exit)
			irq_context_leave(&event_log_cpu(bundle->log, bundle->cpu_number)->irq,
					  kind);
	}
}

static struct error *read_plain_event(struct bundle *bundle, const Recorded__Event *plain)
{
	struct event event = begin_event(bundle, EVENT_SWITCH, plain->timestamp);
	bool is_valid;

	event.current_tid = plain->pid < IMPORT_MAX_TID ? plain->pid : NONE;
	switch (plain->kind_case) {
	case RECORDED__EVENT__KIND_SCHED_SWITCH:
		is_valid = read_switch(plain->sched_switch, &event);
		break;
	case RECORDED__EVENT__KIND_SCHED_WAKING:
		is_valid = read_wakeup(plain->sched_waking, EVENT_WAKING, &event);
		break;
	case RECORDED__EVENT__KIND_SCHED_WAKEUP:
		is_valid = read_wakeup(plain->sched_wakeup, EVENT_WAKEUP, &event);
		break;
	case RECORDED__EVENT__KIND_SCHED_WAKEUP_NEW:
		is_valid = read_wakeup(plain->sched_wakeup_new, EVENT_BIRTH, &event);
		break;
	case RECORDED__EVENT__KIND_TASK_NEWTASK:
		is_valid = read_birth(plain->task_newtask->comm, plain->task_newtask->pid,
				      plain->task_newtask->clone_flags, &event);
		break;
	case RECORDED__EVENT__KIND_SCHED_PROCESS_FORK:
		is_valid = read_birth(plain->sched_process_fork->child_comm,
				      plain->sched_process_fork->child_pid, 0, &event);
		break;
	case RECORDED__EVENT__KIND_BINDER_TRANSACTION:
		is_valid = read_transaction(plain->binder_transaction, false, &event);
		break;
	case RECORDED__EVENT__KIND_BINDER_TRANSACTION_RECEIVED:
		is_valid = read_transaction(plain->binder_transaction_received, true, &event);
		break;
	case RECORDED__EVENT__KIND_CPU_FREQUENCY:
		is_valid = read_frequency(plain->cpu_frequency, &event);
		break;
	default:
		note_interrupt(bundle, plain);
		return NULL;
	}
	return add_event(bundle, &event, is_valid,
			 plain->has_common_flags ? context_of(plain->common_flags)
						 : FLAGGED_NOTHING);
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
	for (size_t i = 0; i < compact->n_intern_table; i++)
		set_task(vec_push(&reader->names, { 0 }), compact->intern_table[i], 0, 0);
}

static inline struct position compact_at(size_t index, uint64_t before_ns, const uint64_t *steps_ns,
					 size_t count)
{
	return (struct position){ index, index < count ? before_ns + steps_ns[index] : NO_MORE };
}

static inline struct position plain_at(size_t index, const Recorded__Bundle *fields)
{
	return (struct position){ index, index < fields->n_event ? fields->event[index]->timestamp
								 : NO_MORE };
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
	struct position plain = plain_at(0, fields);
	uint64_t next_ns;

	while ((next_ns = MIN(plain.time_ns, MIN(waking.time_ns, change.time_ns))) < LATEST_NS) {
		bundle->cpu->latest_ns = MAX(bundle->cpu->latest_ns, next_ns);
		if (plain.time_ns == next_ns) {
			TRY(read_plain_event(bundle, fields->event[plain.index]));
			plain = plain_at(plain.index + 1, fields);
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
