#include "views/script_branches.h"

#include "abi/branch.h"
#include "views/script_fields.h"
#include "views/script_places.h"

static struct pp_error *write_end(struct out *out, struct frames *frames, const struct step *step,
				  uint32_t fields, uint64_t address)
{
	bool is_named = !(fields & FIELD_BRSTACK);
	struct frame frame = {};
	uint32_t number;

	if (is_named || fields & FIELD_DSO)
		frame = frames_locate_in_any_mode(frames, step, address);
	if (is_named) {
		PP_TRY(frames_number(frames, &frame, &number));
		PP_TRY(frame_write_symbol(out, frames, number, true));
	} else {
		out_string(out, "0x");
		out_hex(out, address, 0, ' ');
	}
	if (fields & FIELD_DSO)
		frame_write_object(out, &frame);
	out_char(out, '/');
	return NULL;
}

struct pp_error *branches_write(struct out *out, struct frames *frames, const struct step *step,
				uint32_t fields)
{
	uint32_t count = sample_branch_count(step->attr, &step->sample);

	for (uint32_t i = 0; i < count; i++) {
		struct branch branch = sample_branch(&step->sample, i);

		/* perf runs the first symbol into the field before it. */
		if (fields & FIELD_BRSTACK || (!i && fields & FIELD_IP))
			out_char(out, ' ');
		PP_TRY(write_end(out, frames, step, fields, branch.from));
		PP_TRY(write_end(out, frames, step, fields, branch.to));
		out_string(out, branch.was_mispredicted ? "M/"
				: branch.was_predicted	? "P/"
							: "-/");
		out_string(out, branch.in_transaction ? "X/" : "-/");
		out_string(out, branch.aborted_transaction ? "A/" : "-/");
		out_decimal(out, branch.cycles, 0, ' ');
		out_char(out, '/');
		out_string(out, branch_type_name(branch.type));
		out_char(out, ' ');
	}
	return NULL;
}

static bool shows_frame(const struct mapping *mapping, const struct frame *frame)
{
	return mapping && mapping->object == frame->object &&
	       mapping_holds(mapping, frame->offset + mapping->bias);
}

/* A frame is shared by processes, so it has lost its address. Most are in the sample's mapping. */
static uint64_t address_of(const struct tasks *tasks, const struct step *step,
			   const struct frame *frame)
{
	const struct space *space = frame->cpumode == PERF_RECORD_MISC_USER
					    ? &step->thread->process->space
					    : &tasks->modules;

	if (shows_frame(step->mapping, frame))
		return frame->offset + step->mapping->bias;
	if (shows_frame(&tasks->kernel, frame))
		return frame->offset + tasks->kernel.bias;
	vec_each(&space->runs, run) {
		vec_each(run, mapping) {
			if (shows_frame(mapping, frame))
				return frame->offset + mapping->bias;
		}
	}
	return frame->offset;
}

void branches_write_chain(struct out *out, const struct frames *frames, const struct step *step)
{
	vec_each(&frames->chain, number) {
		out_char(out, '\t');
		out_hex(out,
			address_of(&frames->timeline->tasks, step, &frames->all.items[*number]),
			ADDRESS_WIDTH, ' ');
		out_char(out, '\n');
	}
}
