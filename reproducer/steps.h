// SPDX-License-Identifier: 0BSD
#if USES_BIRTHS
static void give_birth(int queue);

#endif
static void wait_until(int64_t due_ns, int64_t period_ns) {
#if USES_ARRIVALS
	release_unit();
#endif
	self->period_ns = period_ns;
	sleep_until(self->due_ns = due_ns);
}
#if USES_QUEUES

static void pass_message(int queue, bool sends) {
#if USES_CONNECTIONS
	queue = follow_connection(queue, sends);
#endif
#if USES_ARRIVALS
	if (sends)
		pass_unit(queue, true);
	else if (queues[queue].carries_units)
		release_unit();
#endif
#if USES_BIRTHS
	if (queues[queue].mechanism >= NEW_THREAD && sends)
		give_birth(queue);
	else if (queues[queue].mechanism < NEW_THREAD)
		transfer(queue, sends);
#else
	transfer(queue, sends);
#endif
#if USES_ARRIVALS
	if (!sends)
		pass_unit(queue, false);
#endif
}
#endif

static void take_step(enum action action, double value) {
	int64_t ns = 1000 * value / load;
	if (action == WORK)
		work(value);
	else if (action == SLEEP)
		wait_until(now_ns() + ns, ns);
#if USES_IO
	else if (action == IO)
		sleep_until(now_ns() + (int64_t)(1000 * value));
#endif
	else if (action == TICK)
		wait_until(ADD(self->clock_ns, ns), ns * (self->task->shares_clock ? self->task->threads : 1));
#if USES_PACE
	else if (action == PACE)
		sleep_until(self->due_ns = self->due_ns + ns > now_ns() ? self->due_ns + ns : now_ns());
#endif
#if USES_YIELDS
	else if (action == YIELD)
		sched_yield();
#endif
#if USES_QUEUES
	else if (action == RECEIVE || action == SEND)
		pass_message((int)value, action == SEND);
#endif
#if USES_MUTEXES
	else if (action == LOCK || action == UNLOCK)
		(action == LOCK ? take_lock : release_lock)((int)value);
#endif
#if USES_BARRIERS
	else if (action == BARRIER)
		meet_at_barrier((int)value);
#endif
#if USES_ARRIVES
	else if (action == ARRIVE)
		begin_unit(self->due_ns);
#endif
#if USES_ISSUES
	else if (action == ISSUE) {
		release_unit();
		begin_unit(now_ns());
		pass_message((int)value, true);
		release_unit();
	}
#endif
#if USES_DONE
	else if (action == DONE)
		end_units((int)value);
#endif
}

/* Plays up to `end`, or to the END if that is NULL. */
static void play(const struct step *step, const struct step *end) {
	const struct step *first = step;
	sleep_until(0);
	for (int64_t turns = 1; step != end && step->action != END; step++) {
		if (step->action == REPEAT)
			turns = (int64_t)(first = step)->value;
		else if (step->action == AGAIN)
			step = --turns > 0 ? first : step;
		else
			take_step(step->action, step->value);
	}
}
