#include "unwind/unwind.h"

#include "unwind/step.h"

enum {
	MOST_FRAME_BYTES = 1 << 20, /* a frame pointer further than this from sp is data */
	MOST_FRAMELESS_CODE = 4096, /* from the start of a function that sets up no frame */
	MOST_COPY_REACH = 128 << 10, /* the largest copy, and a signal frame that it ends in */
	MOST_KERNEL_ENTRIES = UNWIND_MOST_ENTRIES / 2,
};

struct walk {
	struct rules *rules;
	const struct unwind_arch *arch;
	const struct space *space;
	const struct mapping *recent;
	struct machine_state state;
	struct rule rule; /* for `state` */
	bool came_by_record;
	bool came_from_go;

	struct words by_kernel; /* the user frames that it found by frame pointer */
	bool kernel_hit_limit; /* so there may be more of them */
	uint64_t first_fp; /* from which it started */
	uint32_t next_by_kernel; /* 0 until the walk has joined them */

	struct pp_error *error; /* sticky, as it can only be lack of memory */
};

/* False if there is no code at @address. */
static bool find_rule(struct walk *walk, uint64_t address, bool follows_call, struct rule *rule)
{
	const struct mapping *mapping = walk->recent;
	const struct rule *found;

	if (!mapping || !mapping_holds(mapping, address))
		mapping = walk->recent = space_find(walk->space, address);
	if (!mapping || mapping->is_data || walk->error)
		return false;
	walk->error = rules_find(walk->rules, mapping->object, address - mapping->bias,
				 follows_call, &found);
	if (walk->error)
		return false;
	*rule = *found;
	return true;
}

/* Where the function starts whose call returns to @address, if the call says; else 0. */
static uint64_t callee_of(uint64_t address, const struct rule *rule)
{
	return rule->call == CALL_DIRECT ? address + rule->callee : 0;
}

/*
 * Code without rules may have left fp alone, and then the record is that of a function further
 * out. It shows if the call was to a function that does have rules.
 */
static bool could_return_to(struct walk *walk, uint64_t address)
{
	struct rule caller, callee;

	if (!find_rule(walk, address, true, &caller))
		return false;
	if (caller.is_go || caller.call != CALL_DIRECT ||
	    !find_rule(walk, callee_of(address, &caller), false, &callee))
		return caller.is_go || caller.call != CALL_NONE;
	return callee.kind == RULE_NONE || callee.is_stub;
}

/* Finds the present fp among those that the kernel went through. */
static bool join_kernel_chain(struct walk *walk)
{
	const struct machine_state *state = &walk->state;
	uint64_t fp = walk->first_fp, return_address;

	for (uint32_t next = 1; next < walk->by_kernel.count; next++) {
		if (fp == state->registers[walk->arch->fp]) {
			walk->next_by_kernel = next;
			return true;
		}
		if (!state_read(state, fp + 8, &return_address) || !state_read(state, fp, &fp) ||
		    (return_address ^ words_at(&walk->by_kernel, next)) & walk->arch->address_mask)
			break;
	}
	return false;
}

/* Sound only as long as each function keeps a record, or nothing says that it does not. */
static enum walk_end step_by_kernel_chain(struct walk *walk)
{
	const struct rule *rule = &walk->rule;

	if (!(rule->keeps_record || rule->is_go || rule->kind == RULE_NONE))
		return WALK_COPY_EXHAUSTED;
	if (walk->next_by_kernel == walk->by_kernel.count)
		return walk->kernel_hit_limit ? WALK_DEPTH_LIMIT : WALK_COPY_EXHAUSTED;
	walk->state.pc =
		words_at(&walk->by_kernel, walk->next_by_kernel++) & walk->arch->address_mask;
	walk->state.follows_call = true;
	return WALK_WHOLE;
}

static enum walk_end step_beyond_copy(struct walk *walk)
{
	if (!state_knows(&walk->state, walk->arch->fp) || !join_kernel_chain(walk))
		return WALK_COPY_EXHAUSTED;
	return step_by_kernel_chain(walk);
}

/*
 * Whether interrupted code without rules has set up no frame, or not yet. What would then be its
 * return address may also be left from an earlier call, so the call must fit the code.
 */
static bool is_frameless(struct walk *walk)
{
	struct machine_state caller = walk->state, by_record = walk->state;
	uint64_t pc = walk->state.pc, start;
	struct rule rule;

	if (walk->rule.is_stub)
		return true;
	if (step_from_frameless(walk->arch, &caller) || !find_rule(walk, caller.pc, true, &rule))
		return false;
	if (rule.call == CALL_INDIRECT) /* the one way from a binary into generated code */
		return space_find(walk->space, pc) != space_find(walk->space, caller.pc) &&
		       (walk->arch->call_pushes || step_by_record(walk->arch, &by_record) ||
			by_record.pc != caller.pc);
	start = callee_of(caller.pc, &rule);
	if (pc - start >= MOST_FRAMELESS_CODE)
		return false;
	if (step_by_record(walk->arch, &by_record) || !find_rule(walk, by_record.pc, true, &rule))
		return true;
	/* Of two functions that start before pc, it is in the nearer. */
	return pc - start < pc - callee_of(by_record.pc, &rule);
}

static enum walk_end step_by_frame_pointer(struct walk *walk)
{
	struct machine_state *state = &walk->state;
	uint64_t fp = state->registers[walk->arch->fp];
	enum walk_end end;

	if (!state_knows(state, walk->arch->fp) || fp % 8)
		return WALK_NO_RULE;
	/* Go moves between stacks, and links their frames. */
	if (!walk->rule.is_go && fp - state->registers[walk->arch->sp] > MOST_FRAME_BYTES)
		return WALK_NO_RULE;
	walk->came_by_record = true;
	end = step_by_record(walk->arch, state);
	if (end == WALK_COPY_EXHAUSTED || (end && walk->rule.is_go))
		end = step_beyond_copy(walk);
	return end || could_return_to(walk, state->pc) ? end : WALK_NO_RULE;
}

/*
 * Go's rules say nothing of fp, nor of the change of stack by which it calls C or the vdso. They
 * serve only to tell whether an interrupted function has its record in place.
 */
static bool has_go_record(const struct walk *walk)
{
	const struct unwind_arch *arch = walk->arch;
	const struct offsets *offsets = &walk->rule.offsets;
	const uint64_t *registers = walk->state.registers;

	if (!walk->rule.is_go || !(offsets->saved & BIT(arch->return_address)))
		return false;
	if (walk->came_by_record || (walk->state.follows_call && !walk->came_from_go))
		return true;
	if (registers[arch->fp] - registers[arch->sp] > MOST_FRAME_BYTES) /* on another stack */
		return registers[arch->fp] && offsets->cfa_offset > arch->call_pushes;
	return registers[arch->fp] + 8 == registers[walk->rule.cfa_register] + offsets->cfa_offset +
						  offsets_slot(offsets, arch->return_address);
}

static enum walk_end step(struct walk *walk)
{
	struct machine_state *state = &walk->state;
	enum walk_end end;

	if (walk->next_by_kernel) {
		end = step_by_kernel_chain(walk);
		if (!end && walk->rule.kind == RULE_NONE && !could_return_to(walk, state->pc))
			return WALK_NO_RULE;
		return end;
	}
	switch (walk->rule.kind) {
	case RULE_OFFSETS:
		if (unlikely(has_go_record(walk)))
			return step_by_frame_pointer(walk);
		walk->came_by_record = false;
		end = step_by_offsets(walk->arch, &walk->rule, state);
		return end == WALK_COPY_EXHAUSTED ? step_beyond_copy(walk) : end;
	case RULE_EXPRESSIONS:
		walk->came_by_record = false;
		return step_by_expressions(walk->arch, walk->rule.frame, state);
	case RULE_SIGNAL:
		walk->came_by_record = false;
		return step_over_signal(walk->arch, state);
	case RULE_NO_FILE:
		return WALK_NO_FILE;
	default:
		if (!state->follows_call && is_frameless(walk))
			return step_from_frameless(walk->arch, state);
		return step_by_frame_pointer(walk);
	}
}

/* By the ABIs, a chain of records ends with a null frame pointer. */
static bool is_outermost(const struct walk *walk)
{
	const struct rule *rule = &walk->rule;

	if (rule->kind == RULE_OUTERMOST)
		return true;
	/* The kernel does not say why it stopped, but Go's records lead nowhere else. */
	if (walk->next_by_kernel)
		return rule->is_go && walk->next_by_kernel == walk->by_kernel.count &&
		       !walk->kernel_hit_limit;
	return walk->came_by_record && (rule->kind == RULE_NONE || rule->is_go) &&
	       !walk->state.registers[walk->arch->fp];
}

/* What lies behind a step that failed with @end. */
static enum walk_end cause_of(const struct walk *walk, enum walk_end end)
{
	const struct machine_state *state = &walk->state;

	if (walk->rule.is_damaged)
		return WALK_DAMAGED_RULES;
	if (end == WALK_COPY_EXHAUSTED && state_knows(state, walk->arch->sp) &&
	    state->registers[walk->arch->sp] - state->stack_start > MOST_COPY_REACH)
		return WALK_OTHER_STACK;
	return end;
}

/* There must be room for UNWIND_MOST_ENTRIES. */
static enum walk_end append_frames(struct walk *walk, struct unwinder *unwinder)
{
	const struct machine_state *state = &walk->state;
	uint64_t *entries = unwinder->chain.items;
	size_t *count = &unwinder->chain.count;

	for (bool is_first = true; *count + 2 + WALK_END_COUNT <= UNWIND_MOST_ENTRIES;
	     is_first = false) {
		if (!find_rule(walk, state->pc, state->follows_call, &walk->rule))
			return WALK_BAD_CALLER;
		if (!is_first && (!state->follows_call || walk->rule.kind == RULE_SIGNAL))
			entries[(*count)++] = PERF_CONTEXT_USER;
		entries[(*count)++] = state->pc;
		if (is_outermost(walk))
			return WALK_WHOLE;

		enum walk_end end = step(walk);

		if (end)
			return cause_of(walk, end);
		walk->came_from_go = walk->rule.is_go;
	}
	return WALK_COPY_EXHAUSTED;
}

static bool sampled_register(const struct perf_event_attr *attr, const struct sample *sample,
			     unsigned bit, uint64_t *value)
{
	if (!(attr->sample_regs_user & BIT(bit)))
		return false;
	*value = words_at(&sample->user_regs.values,
			  __builtin_popcountll(attr->sample_regs_user & (BIT(bit) - 1)));
	return true;
}

/* False if the registers are not those of @arch. */
static bool load_state(const struct unwind_arch *arch, const struct perf_event_attr *attr,
		       const struct sample *sample, struct machine_state *state)
{
	if (!arch || sample->user_regs.abi != PERF_SAMPLE_REGS_ABI_64)
		return false;
	for (unsigned number = 0; number < arch->register_count; number++) {
		if (sampled_register(attr, sample, arch->sampled[number],
				     &state->registers[number]))
			state->known |= BIT(number);
	}
	state->stack_start = state->registers[arch->sp];
	state->stack = sample->user_stack;
	state->swapped = sample->user_regs.values.swapped;
	return sampled_register(attr, sample, arch->sampled_pc, &state->pc) &&
	       state_knows(state, arch->sp);
}

/* Copies the part of @chain before its user frames, and returns those. */
static struct words append_kernel_part(struct unwinder *unwinder, struct words chain)
{
	while (chain.count) {
		uint64_t entry = words_at(&chain, 0);

		chain.bytes += sizeof(entry);
		chain.count--;
		if (entry == PERF_CONTEXT_USER_DEFERRED)
			return (struct words){};
		if (entry == PERF_CONTEXT_USER)
			break;
		if (unwinder->chain.count < MOST_KERNEL_ENTRIES)
			unwinder->chain.items[unwinder->chain.count++] = entry;
	}
	return chain;
}

/* The caller that frame pointers skip while it is known only to the link register; else 0. */
static uint64_t caller_of_leaf(struct walk *walk, const struct perf_event_attr *attr,
			       const struct sample *sample)
{
	const struct unwind_arch *arch = walk->arch;
	struct rule rule;
	uint64_t link;

	if (!attr_has_link_register(attr, arch) || !walk->by_kernel.count ||
	    sample->user_regs.abi != PERF_SAMPLE_REGS_ABI_64 ||
	    !sampled_register(attr, sample, arch->sampled[arch->return_address], &link) ||
	    !find_rule(walk, words_at(&walk->by_kernel, 0), false, &rule))
		return 0;
	if (rule.kind == RULE_OFFSETS ? rule.offsets.saved & BIT(arch->return_address)
				      : !rule.is_stub)
		return 0;
	return link & arch->address_mask;
}

/* Without a copy, or for a 32-bit process, frame pointers are nearly all that there is. */
static enum walk_end append_unchecked(struct unwinder *unwinder, const struct sample *sample,
				      struct words frames, uint64_t skipped_caller)
{
	for (uint32_t i = 0; i < MIN_OF(frames.count, MOST_KERNEL_ENTRIES / 2); i++) {
		unwinder->chain.items[unwinder->chain.count++] = words_at(&frames, i);
		if (!i && skipped_caller)
			unwinder->chain.items[unwinder->chain.count++] = skipped_caller;
	}
	if (!frames.count && sample->cpumode == PERF_RECORD_MISC_USER)
		unwinder->chain.items[unwinder->chain.count++] = sample->ip;
	return frames.count || !sample->user_stack.size ? WALK_WHOLE : WALK_FOREIGN;
}

struct pp_error *unwind_sample(struct unwinder *unwinder, const struct space *space,
			       const struct perf_event_attr *attr, const struct sample *sample)
{
	struct walk walk = { &unwinder->rules, unwinder->rules.arch, .space = space };

	unwinder->chain.count = 0;
	unwinder->end = WALK_WHOLE;
	PP_TRY(vec_reserve(&unwinder->chain, UNWIND_MOST_ENTRIES));
	walk.by_kernel = append_kernel_part(unwinder, sample->callchain);
	walk.kernel_hit_limit = callchain_is_full(attr, &sample->callchain);
	if (!sample->user_regs.abi) /* a kernel thread */
		return NULL;
	unwinder->chain.items[unwinder->chain.count++] = PERF_CONTEXT_USER;
	if (attr_has_stack_copies(attr) && load_state(walk.arch, attr, sample, &walk.state)) {
		walk.first_fp = walk.state.registers[walk.arch->fp];
		unwinder->end = append_frames(&walk, unwinder);
		if (unwinder->end && !sample->user_stack.size)
			unwinder->end = WALK_NO_COPY;
	} else {
		unwinder->end = append_unchecked(unwinder, sample, walk.by_kernel,
						 caller_of_leaf(&walk, attr, sample));
		if (!unwinder->end && walk.kernel_hit_limit)
			unwinder->end = WALK_DEPTH_LIMIT;
	}
	for (unsigned i = 0; i < unwinder->end; i++)
		unwinder->chain.items[unwinder->chain.count++] = PERF_CONTEXT_USER;
	return walk.error;
}

void unwinder_fini(struct unwinder *unwinder)
{
	rules_fini(&unwinder->rules);
	vec_fini(&unwinder->chain);
}
