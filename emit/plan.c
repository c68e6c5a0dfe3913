// SPDX-License-Identifier: GPL-2.0-or-later
#include "emit/plan.h"

#include <math.h>

#include "emit/lower/adjust.h"
#include "model/sample/low_rate_threads.h"

enum {
	TIMELINE_ACTIVATIONS = 200000,
	BYTES_PER_SOLO = 1024,
	MOST_IDLE_TASKS = 8, /* in a group; more share one */
	MOST_AT_ONE_INSTANT = 10000,
	MOST_SPLITS = 3, /* how many times the rare threads of a component are set apart */
};

struct plan_options plan_defaults(void)
{
	return (struct plan_options){
		.cost_scale = 1, .max_size = 64000, .scale_work = 1, .scale_rate = 1
	};
}

int32_t whole_seconds(int64_t ns)
{
	return MAX((ns + NS_PER_S / 2) / NS_PER_S, 1);
}

static struct error *find_wanted_threads(struct plan *plan, const struct workload *workload)
{
	const struct grouping *grouping = &workload->grouping;

	plan->wanted_threads = NEW(uint32_t, grouping->groups.len);
	vec_each(count, &plan->options->thread_counts) {
		size_t index = 0;

		while (index < grouping->groups.len &&
		       strcmp(grouping->groups.at[index].name, count->group) != 0)
			index++;
		if (index == grouping->groups.len)
			return error_new("%s has no group '%s'; 'wlsynth report' lists its groups",
					 workload->trace.name, count->group);
		plan->wanted_threads[index] = count->threads;
	}
	return NULL;
}

/* A thread that waits for a post that never comes costs nothing, and ends when rt-app does. */
static void add_idle_tasks(const struct plan *plan, struct script *script)
{
	const struct grouping *grouping = &plan->ctx.workload->grouping;
	bool upstream = plan->options->settings.dialect == DIALECT_UPSTREAM;

	vec_each(group, &grouping->groups) {
		uint32_t wanted = plan->wanted_threads[group - grouping->groups.at];
		/* Upstream could not end a 1.0 file in which they shared a task. */
		bool pooled = upstream || wanted || group->threads.len > MOST_IDLE_TASKS;

		for (size_t i = 0;
		     group->role == ROLE_IDLE && i < (pooled ? 1 : group->threads.len); i++) {
			struct task *task = vec_push(&script->tasks,
						     { .thread = group->threads.at[i],
						       .pooled = pooled,
						       .instances = pooled ? group->threads.len : 1,
						       .queues = upstream });
			struct phase *phase = vec_push(&task->phases, { .repeats = 1 });

			vec_push(&phase->ops, { .kind = OP_AWAIT });
		}
	}
}

static void apply_correction(const struct correction *correction, struct task *task)
{
	task_scale_work(task, correction->work);
	task_add_work(task, llround(correction->extra_work_ns));
	/* The pace of any other task is not set by its own sleeps. */
	if (!task_has(task, OP_AWAIT) && !task_has(task, OP_MEET) && !task_has(task, OP_CLOCK))
		task_scale_durations(task, correction->sleep);
}

static struct shortfall assemble(const struct plan *plan, bool what_ifs, int32_t duration_s,
				 struct script *script)
{
	CLEANUP(script_deinit) struct script whole = { .once = plan->options->exact };

	vec_each(act, &plan->plans) {
		struct script copy;

		script_copy(&copy, &act->drafts.at[0].script);
		script_append(&whole, &copy);
	}
	add_idle_tasks(plan, &whole);
	vec_each(task, &whole.tasks)
		apply_correction(
			&plan->corrections[plan->ctx.workload->grouping.group_of[task->thread]],
			task);
	if (what_ifs)
		apply_what_ifs(&whole, &plan->ctx);

	return script_for_rtapp(script, &whole, &plan->ctx, duration_s);
}

struct shortfall plan_assemble(const struct plan *plan, struct script *script)
{
	return assemble(plan, true, plan->options->settings.duration_s, script);
}

void plan_assemble_as_traced(const struct plan *plan, int32_t duration_s, struct script *script)
{
	assemble(plan, false, duration_s, script);
}

static size_t plan_size(const struct plan *plan)
{
	CLEANUP(script_deinit) struct script script;

	plan_assemble(plan, &script);
	return rtapp_file_size(&script, &plan->ctx.workload->grouping, &plan->options->settings);
}

bool plan_fits(const struct plan *plan)
{
	return plan->options->exact || plan_size(plan) <= plan->options->max_size;
}

/* The root flattens the shares: a sample's error falls with the root of its size. */
static double weight_of(const struct component *component, const struct workload *workload)
{
	return sqrt(ratio(component->activations, workload->summary.activations) +
		    ratio(component->run_ns, workload->summary.run_ns)) +
	       0.01;
}

static double total_weight(const wakeup_index_vec *indexes, const struct workload *workload)
{
	double weight = 0;

	vec_each(index, indexes)
		weight += weight_of(&index->component, workload);
	return weight;
}

static void set_low_rate_threads_apart(const struct plan *plan, wakeup_index_vec *indexes,
				       size_t bytes)
{
	const struct workload *workload = plan->ctx.workload;
	double weight = total_weight(indexes, workload);

	for (size_t split = 0, first = 0; split < MOST_SPLITS; split++) {
		size_t end = indexes->len;

		for (; first < end; first++) {
			struct wakeup_index *index = &indexes->at[first], rare;
			size_t activations = activations_in(
				bytes * weight_of(&index->component, workload) / weight);

			if (split_off_low_rate_threads(index, activations, plan->wanted_threads,
						       &rare))
				vec_push(indexes, rare);
		}
	}
}

/* Those that may need less than their share come first, and leave the rest to the others. */
static int compare_needs(const void *left, const void *right)
{
	const struct component *a = &((const struct wakeup_index *)left)->component;
	const struct component *b = &((const struct wakeup_index *)right)->component;

	return COMPARE(b->solo, a->solo) ?: COMPARE(a->activations, b->activations) ?: COMPARE(a->threads.at[0], b->threads.at[0]);
}

static int compare_first_threads(const void *left, const void *right)
{
	return COMPARE(((const struct component_plan *)left)->component.threads.at[0],
		       ((const struct component_plan *)right)->component.threads.at[0]);
}

static struct error *draft_acts(struct plan *plan, const wakeup_index_vec *indexes, size_t bytes)
{
	double weight = total_weight(indexes, plan->ctx.workload);

	vec_each(index, indexes) {
		struct component_plan *act = vec_push(&plan->plans, (struct component_plan){ 0 });
		double own_weight = weight_of(&index->component, plan->ctx.workload);

		TRY(component_plan_init(act, &plan->ctx, index,
					plan->options->exact
						? SIZE_MAX
						: (size_t)(bytes * fmin(own_weight / weight, 1))));
		bytes -= MIN(bytes, act->drafts.at[0].bytes);
		weight -= own_weight;
	}
	vec_sort(&plan->plans, compare_first_threads);
	return NULL;
}

static void clear_acts(struct plan *plan)
{
	vec_each(act, &plan->plans)
		component_plan_deinit(act);
	vec_free(&plan->plans);
}

/* An act's size is known only roughly until it stands among the others, so this may take two tries.
 */
static struct error *fill_file(struct plan *plan, wakeup_index_vec *indexes)
{
	size_t limit = plan->options->max_size,
	       fixed = plan_size(plan) + limit / (plan->options->leave_room ? 12 : 64);

	if (!plan->options->exact)
		set_low_rate_threads_apart(plan, indexes, limit - MIN(fixed, limit));
	vec_sort(indexes, compare_needs);
	for (int attempt = 0;; attempt++) {
		size_t size;

		TRY(draft_acts(plan, indexes, limit - MIN(fixed, limit)));
		if (plan->options->exact || attempt == 2 || fixed >= limit ||
		    (size = plan_size(plan)) <= limit)
			return NULL;
		fixed += size - limit + limit / 100;
		clear_acts(plan);
	}
}

/* No excerpt could be cut from among them. */
static struct error *check_clock(const struct wakeup_index *index)
{
	size_t most = MOST_AT_ONE_INSTANT + 2 * index->component.threads.len;

	for (size_t i = most; i < index->wakeups.len; i++) {
		if (index->wakeups.at[i].time_ns == index->wakeups.at[i - most].time_ns)
			return error_new(
				"%s has over %zu wake-ups at one instant, so its clock stood still; record it with another, or leave that part out with --from or --to",
				index->timeline->workload->trace.name, most);
	}
	return NULL;
}

static struct costs costs_under(const struct workload *workload, uint32_t cpus, double scale)
{
	double all_ns = (double)cpus * span_length(workload->summary.span);
	double idle_ns = fmax(all_ns - workload->summary.run_ns, all_ns / 100);

	return (struct costs){ scale, ratio(idle_ns, all_ns),
			       ratio(idle_ns, workload->summary.activations) };
}

struct error *plan_init(struct plan *plan, struct workload *workload,
			const struct plan_options *options)
{
	CLEANUP(components_deinit) component_vec components = { 0 };
	CLEANUP(wakeup_indexes_deinit) wakeup_index_vec indexes = { 0 };

	*plan = (struct plan){ .options = options,
			       .corrections =
				       NEW(struct correction, workload->grouping.groups.len) };
	for (size_t group = 0; group < workload->grouping.groups.len; group++)
		plan->corrections[group] = (struct correction){ .work = 1, .sleep = 1 };

	TRY(find_wanted_threads(plan, workload));
	TRY(find_components(workload, options->exact ? 0 : options->max_size / BYTES_PER_SOLO,
			    plan->wanted_threads, &components));
	timeline_init(&plan->timeline, workload, &components,
		      options->exact ? INFINITY : TIMELINE_ACTIVATIONS);
	plan->ctx = (struct emit_ctx){
		.workload = workload,
		.timeline = &plan->timeline,
		.settings = options->settings,
		.machine = { plan->timeline.cpus, plan->timeline.idle_exit_ns,
			     costs_under(workload, plan->timeline.cpus, options->cost_scale),
			     workload->trace.threads.at },
		.exact = options->exact,
		.what_ifs = { options->scale_work, options->scale_rate, plan->wanted_threads },
	};
	vec_each(component, &components)
		wakeup_index_init(vec_push(&indexes, (struct wakeup_index){ 0 }), &plan->timeline,
				  component);
	vec_each(index, &indexes)
		TRY(check_clock(index));
	return fill_file(plan, &indexes);
}

void plan_deinit(struct plan *plan)
{
	clear_acts(plan);
	timeline_deinit(&plan->timeline);
	free(plan->wanted_threads);
	free(plan->corrections);
}
