#include "events/vendor.h"

#include <perfmon/pfmlib_perf_event.h>

bool vendor_event_named(const char *name, struct vendor_encoding *encoding)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t request = { .attr = &attr, .size = sizeof(request) };
	pfm_event_info_t event = { .size = sizeof(event) };

	if (pfm_initialize() != PFM_SUCCESS)
		return false;

	/* The library also names the kernel's generic events, which are not a vendor's. */
	bool is_known = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						  &request) == PFM_SUCCESS &&
			pfm_get_event_info(request.idx, PFM_OS_NONE, &event) == PFM_SUCCESS &&
			event.pmu != PFM_PMU_PERF_EVENT;

	pfm_terminate();
	if (is_known)
		*encoding = (struct vendor_encoding){ attr.type, attr.config, attr.config1,
						      attr.config2 };
	return is_known;
}
