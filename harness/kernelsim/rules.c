#include "kernelsim/rules.h"

#include <errno.h>
#include <linux/ioctl.h>
#include <string.h>

/* Returns from the calling function if @check refuses. */
#define REQUIRE(check)                             \
	do {                                       \
		struct verdict verdict_ = (check); \
		if (verdict_.errnum)               \
			return verdict_;           \
	} while (0)

static const struct verdict no_objection;

static struct verdict knows(const struct abi *abi, enum part part, uint64_t bits, int errnum)
{
	uint64_t unknown = bits & ~abi->known[part];

	if (!unknown)
		return no_objection;
	return refusal(errnum, abi_feature_name(part, unknown) ?: "unknown");
}

static uint64_t fields_in_use(const struct attr *attr)
{
	uint32_t units[sizeof(*attr) / FIELD_UNIT];
	uint64_t used = 0;

	memcpy(units, attr, sizeof(units));
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		used |= units[i] ? BIT(i) : 0;
	return used;
}

bool is_attr_size(uint32_t size)
{
	return !size || (size >= FIRST_ATTR_SIZE && size <= (uint32_t)getpagesize());
}

static struct verdict check_fields(const struct abi *abi, const struct open_request *request)
{
	uint64_t used = fields_in_use(&request->attr);
	uint64_t within_size = BIT(abi_attr_size(abi) / FIELD_UNIT) - 1;

	if (!is_attr_size(request->attr.size) || request->has_unknown_tail)
		return refusal(E2BIG, "size");
	REQUIRE(knows(abi, PART_FIELDS, used & ~within_size, E2BIG));
	return knows(abi, PART_FIELDS, used, EINVAL);
}

static struct verdict check_bits(const struct abi *abi, const struct attr *attr)
{
	REQUIRE(knows(abi, PART_FLAGS, attr->flags, EINVAL));
	REQUIRE(knows(abi, PART_SAMPLE, attr->sample_type, EINVAL));
	REQUIRE(knows(abi, PART_FORMAT, attr->read_format, EINVAL));
	if (!(attr->sample_type & SAMPLE_BRANCH_STACK))
		return no_objection;
	if (!(attr->branch_sample_type & ~BRANCH_MODES))
		return refusal(EINVAL, "no kind of branch");
	return knows(abi, PART_BRANCH, attr->branch_sample_type, EINVAL);
}

/* Such a kernel accepts inherit with SAMPLE_READ, though it cannot give the counts of children. */
static bool is_lax(const struct abi *abi)
{
	return !(abi->known[PART_RULES] & (RULE_CHECKS_INHERIT_READ | RULE_INHERIT_READ));
}

static struct verdict check_inheritance(const struct abi *abi, const struct attr *attr)
{
	uint64_t rules = (attr->read_format & FORMAT_GROUP ? RULE_INHERIT_GROUP : 0) |
			 (attr->sample_type & SAMPLE_READ && !is_lax(abi) ? RULE_INHERIT_READ : 0);

	return attr->flags & FLAG_INHERIT ? knows(abi, PART_RULES, rules, EINVAL) : no_objection;
}

static struct verdict check_event_exists(const struct abi *abi, const struct attr *attr)
{
	if ((attr->type == TYPE_HARDWARE || attr->type == TYPE_HW_CACHE) && attr->config >> 32)
		REQUIRE(knows(abi, PART_RULES, RULE_PMU_IN_CONFIG, EINVAL));
	switch (attr->type) {
	case TYPE_HARDWARE:
		return knows(abi, PART_HARDWARE, set_of((uint32_t)attr->config), ENOENT);
	case TYPE_SOFTWARE:
		return knows(abi, PART_SOFTWARE, set_of(attr->config), ENOENT);
	case TYPE_BREAKPOINT:
		return knows(abi, PART_TYPES, BIT(TYPE_BREAKPOINT), ENOENT);
	default:
		return no_objection;
	}
}

struct verdict judge_open(const struct simulated_kernel *kernel, const struct open_request *request)
{
	const struct abi *abi = &kernel->abi;
	const struct attr *attr = &request->attr;

	REQUIRE(knows(abi, PART_OPEN_FLAGS, request->flags, EINVAL));
	REQUIRE(check_fields(abi, request));
	REQUIRE(check_bits(abi, attr));
	REQUIRE(check_inheritance(abi, attr));

	struct verdict missing = check_event_exists(abi, attr);

	if (missing.errnum)
		return pmu_refusal(missing.errnum, missing.cause);
	if (kernel->replaced.types & set_of(attr->type))
		return pmu_judge(kernel->pmu, request);
	return no_objection;
}

struct verdict judge_ioctl(const struct simulated_kernel *kernel, struct ioctl_request request)
{
	return knows(&kernel->abi, PART_IOCTLS, set_of(_IOC_NR(request.command)), ENOTTY);
}

struct attr attr_for_real_kernel(const struct abi *abi, struct attr attr, struct verdict verdict)
{
	/* New kernels ask for privilege unless this bit is set, and the program cannot set it. */
	if (attr.flags & FLAG_EXCLUDE_KERNEL && attr.sample_type & SAMPLE_CALLCHAIN)
		attr.flags |= FLAG_EXCLUDE_CALLCHAIN_KERNEL & ~abi->known[PART_FLAGS];
	if (attr.sample_type & SAMPLE_READ && is_lax(abi)) /* or the real kernel might refuse */
		attr.flags &= ~FLAG_INHERIT;
	if (!verdict.takes_counter && !verdict.is_from_pmu)
		return attr;
	/* An event that does not exist gets ENOENT, once all else about it has been checked. */
	attr.type = TYPE_SOFTWARE;
	attr.config = verdict.takes_counter ? SOFTWARE_DUMMY : UINT32_MAX;
	if (verdict.is_ticking)
		attr.config = SOFTWARE_TASK_CLOCK;
	attr.sample_type &= ~SAMPLE_BRANCH_STACK;
	return attr;
}
