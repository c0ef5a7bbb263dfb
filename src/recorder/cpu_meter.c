#include "recorder/cpu_meter.h"

#include "base/clock.h"
#include "capture/descriptor.h"
#include "host/procfs.h"

/* procfs rounds the user and the system time of reaped children down to 10 ms. */
enum { ROUNDING_NS = 20 * NS_PER_MILLISECOND };

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a - MIN_OF(a, b);
}

static uint64_t scale(uint64_t value, uint64_t part, uint64_t whole)
{
	return whole ? (uint64_t)((double)value * (double)part / (double)whole) : 0;
}

static bool samples_time(const struct event_spec *spec)
{
	const struct perf_event_attr *attr = &spec->attr;

	if (!attr->sample_period || attr->flags & PERF_ATTR_WRITE_BACKWARD ||
	    spec->is_kept_in_memory)
		return false;
	return attr_is_clock(attr) ||
	       (attr_is_cycles(attr) && attr->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING);
}

uint64_t cpu_timed_events(const struct event_specs *specs)
{
	const struct event_spec *first = NULL;
	uint64_t events = 0;

	for (size_t i = 0; i < MIN_OF(specs->count, (size_t)MAX_TIMED_EVENTS); i++) {
		const struct event_spec *spec = &specs->items[i];

		if (!samples_time(spec))
			continue;
		first = first ?: spec;
		if (spec == first || (spec->ordinal == first->ordinal && spec->cpus.count))
			events |= BIT(i);
	}
	return events;
}

/* The first timed event, or else the first event. */
static size_t main_event(const struct event_specs *specs)
{
	uint64_t timed = cpu_timed_events(specs);

	return timed ? (size_t)__builtin_ctzll(timed) : 0;
}

static bool is_enabled(const struct cpu_meter *meter)
{
	size_t event = main_event(meter->specs);

	vec_each(meter->descriptors, descriptor) {
		if (descriptor->event == event)
			return !(descriptor - descriptor->place)->is_off;
	}
	return false;
}

static void add_reaped(struct cpu_usage *usage, struct cpu_time time)
{
	usage->tree += time.user + time.system;
	usage->modes.user += time.user;
	usage->modes.system += time.system;
}

static struct pp_error *add_process(const struct cpu_meter *meter, int32_t pid,
				    struct cpu_usage *usage)
{
	struct task_time time;
	clockid_t clock;

	PP_TRY(task_time_read(meter->host, pid, false, &time));

	uint64_t own = clock_getcpuclockid(pid, &clock) ? 0 : clock_read(clock);

	usage->own += id_set_has(&meter->roots, pid) ? own : 0;
	usage->tree += own;
	usage->modes.user += time.own.user;
	usage->modes.system += time.own.system;
	add_reaped(usage, time.children);
	return NULL;
}

/* A process that is reaped meanwhile may be in no figure, and then seem to have run later. */
static struct pp_error *read_tree(const struct cpu_meter *meter, struct cpu_usage *usage,
				  size_t *descendants, bool *is_steady)
{
	PP_AUTO(id_set) struct id_set pids = {};
	bool is_command = meter->target->kind == TARGET_COMMAND;

	*usage = (struct cpu_usage){};
	*is_steady = true;
	if (is_command)
		add_reaped(usage, reaped_children_time());
	if (is_command && !meter->workload->pid)
		return NULL;
	vec_each(&meter->roots, pid)
		PP_TRY(id_set_add(&pids, *pid));
	if (!is_command || !meter->workload->is_held)
		PP_TRY(proc_add_descendants(meter->host, &pids));
	*descendants = pids.count - meter->roots.count;
	vec_each(&pids, pid) {
		PP_AUTO(pp_error)
		struct pp_error *error = *pid == getpid() ? NULL : add_process(meter, *pid, usage);

		if (error == pp_out_of_memory())
			return error;
		*is_steady &= !error || id_set_has(&meter->roots, *pid);
	}
	return NULL;
}

static struct pp_error *read_usage(const struct cpu_meter *meter, struct cpu_usage *usage,
				   size_t *descendants)
{
	uint64_t timed = cpu_timed_events(meter->specs);
	bool is_steady = false;

	for (int tries = 3; tries && !is_steady; tries--)
		PP_TRY(read_tree(meter, usage, descendants, &is_steady));
	usage->elapsed = clock_read(CLOCK_MONOTONIC);
	usage->stolen = stolen_time(meter->host);
	vec_each(meter->descriptors, descriptor) {
		const struct event_spec *spec = &meter->specs->items[descriptor->event];
		struct reading reading;

		if (!cpu_event_is_timed(timed, descriptor->event))
			continue;
		PP_TRY(descriptor_read(descriptor, meter->descriptors->kernel, spec, &reading));
		usage->count += reading.value;
		usage->running += attr_is_clock(&spec->attr) ? reading.value : reading.time_running;
	}
	return NULL;
}

static struct pp_error *find_roots(struct cpu_meter *meter)
{
	int32_t last = EVERY_THREAD;

	vec_each(meter->descriptors, descriptor) {
		struct proc_task task;

		if (descriptor->site.tid == last || descriptor->site.tid == EVERY_THREAD)
			continue;
		last = descriptor->site.tid;

		PP_AUTO(pp_error) struct pp_error *error = proc_read_task(meter->host, last, &task);

		if (error == pp_out_of_memory())
			return error;
		if (!error)
			PP_TRY(id_set_add(&meter->roots, task.pid));
	}
	return NULL;
}

struct pp_error *cpu_meter_start(struct cpu_meter *meter)
{
	const struct target *target = meter->target;
	struct cpu_measurement *file = &meter->file;
	size_t descendants = 0;

	PP_TRY(find_roots(meter));
	if (!meter->roots.count)
		return NULL;
	PP_TRY(read_usage(meter, &meter->last, &descendants));
	meter->last.count = meter->last.running = 0;
	meter->is_on = is_enabled(meter);
	file->attr = meter->specs->items[main_event(meter->specs)].attr;
	file->is_timed = cpu_timed_events(meter->specs);
	file->covers_tree = file->attr.flags & PERF_ATTR_INHERIT && !descendants &&
			    (target->kind == TARGET_COMMAND || !target->tids.count);
	return NULL;
}

/* A figure falls when a process leaves the tree. */
static struct pp_error *advance(struct cpu_meter *meter)
{
	struct cpu_usage *sum = &meter->file.usage, *last = &meter->last, now;
	size_t descendants;

	PP_TRY(read_usage(meter, &now, &descendants));
	sum->count += excess(now.count, last->count);
	sum->running += excess(now.running, last->running);
	/* Once the target has gone, only an event can tell how long it ran. */
	if (meter->is_on && (now.tree || meter->file.is_timed)) {
		sum->elapsed += now.elapsed - last->elapsed;
		sum->own += now.own ? excess(now.own, last->own) : excess(now.tree, last->tree);
		sum->tree += excess(now.tree, last->tree);
		sum->modes.user += excess(now.modes.user, last->modes.user);
		sum->modes.system += excess(now.modes.system, last->modes.system);
		sum->stolen += excess(now.stolen, last->stolen);
	}
	*last = now;
	return NULL;
}

struct pp_error *cpu_meter_check_enabled(struct cpu_meter *meter)
{
	if (!meter->roots.count || meter->is_on == is_enabled(meter))
		return NULL;
	PP_TRY(advance(meter));
	meter->is_on = !meter->is_on;
	meter->file.covers_tree = false; /* this reading came a moment after the switch */
	return NULL;
}

struct pp_error *cpu_meter_take(struct cpu_meter *meter, struct cpu_measurement *measurement)
{
	if (meter->roots.count)
		PP_TRY(advance(meter));
	*measurement = meter->file;
	meter->file.usage = (struct cpu_usage){};
	return NULL;
}

void cpu_meter_fini(struct cpu_meter *meter)
{
	id_set_fini(&meter->roots);
}

static uint64_t total_of(const struct cpu_measurement *measurement)
{
	const struct cpu_usage *usage = &measurement->usage;
	uint64_t counted =
		measurement->is_timed ? excess(usage->running, usage->stolen) : usage->own;

	if (measurement->covers_tree)
		return MAX_OF(counted, usage->tree);
	return measurement->has_set_id ? MAX_OF(counted, usage->own) : counted;
}

/* Converts units of the timed event. Unlike a clock, cycles count only in the sampled modes. */
static uint64_t time_of(const struct cpu_measurement *measurement, uint64_t excluded,
			uint64_t units)
{
	const struct cpu_usage *usage = &measurement->usage;

	if (attr_is_clock(&measurement->attr))
		return units;
	return scale(excess(usage->running, excluded), units, usage->count);
}

struct cpu_account cpu_account_of(const struct cpu_measurement *measurement,
				  struct cpu_samples samples, uint64_t *surplus)
{
	const struct perf_event_attr *attr = &measurement->attr;
	const struct cpu_usage *usage = &measurement->usage;
	uint64_t total = total_of(measurement), ticks = usage->modes.user + usage->modes.system;
	struct cpu_account account = { usage->elapsed, total, .sampled = total,
				       .outside = excess(usage->tree, total) };

	if (!measurement->is_timed || (!usage->count && !measurement->has_set_id))
		return account;
	if (measurement->has_set_id)
		account.set_id = excess(total, usage->running);
	if (attr->flags & PERF_ATTR_EXCLUDE_KERNEL)
		account.kernel = scale(total - account.set_id, usage->modes.system, ticks);
	if (attr->flags & PERF_ATTR_EXCLUDE_USER)
		account.user = scale(total - account.set_id, usage->modes.user, ticks);

	uint64_t excluded = account.kernel + account.user;
	uint64_t sampled = time_of(measurement, excluded, samples.periods);
	uint64_t period = attr->flags & PERF_ATTR_FREQ
				  ? NS_PER_SECOND / attr->sample_period
				  : time_of(measurement, excluded, attr->sample_period);

	account.sampled = MIN_OF(sampled + *surplus, total);
	*surplus = excess(sampled, total);
	account.margin = ROUNDING_NS + 2 * period;
	/* Each CPU on which a thread ran has a period of its own under way. */
	account.short_tasks = 2 * period * samples.exits;
	if (samples.exits && !measurement->has_set_id)
		account.short_tasks += excess(total, usage->running);
	/* The split by modes is only an estimate, or unknown once the target has gone. */
	if (attr->flags & PERF_ATTR_EXCLUDE_KERNEL)
		account.kernel =
			MAX_OF(account.kernel, excess(total - account.sampled,
						      account.set_id + account.short_tasks));
	return account;
}
