#include "perfdata/packer.h"

#include "perfdata/stored_record.h"

enum { HEADER_SIZE = sizeof(struct perf_event_header) };

_Static_assert(ZSTD_COMPRESSBOUND(PACKER_INPUT_SIZE) <= MOST_RECORD_BODY_BYTES,
	       "one flush fits one record");

static struct pp_error *pack_slice(struct packer *packer, ZSTD_inBuffer slice, struct out *out)
{
	char *record = out_extend(out, HEADER_SIZE + MOST_RECORD_BODY_BYTES);

	if (!record)
		return out_flush(out);

	ZSTD_outBuffer body = { .dst = record + HEADER_SIZE, .size = MOST_RECORD_BODY_BYTES };
	size_t left = ZSTD_compressStream2(packer->encoder, &body, &slice, ZSTD_e_flush);
	struct perf_event_header header = { .type = PERF_RECORD_COMPRESSED,
					    .size = HEADER_SIZE + body.pos };

	if (left)
		return pp_fail("cannot compress records: %s", ZSTD_getErrorName(left));
	memcpy(record, &header, sizeof(header));
	out->size -= MOST_RECORD_BODY_BYTES - body.pos;
	return NULL;
}

static struct pp_error *pack_run(struct packer *packer, const uint8_t *at, const uint8_t *end,
				 struct out *out)
{
	while (at < end) {
		ZSTD_inBuffer slice = { .src = at, .size = MIN_OF(end - at, PACKER_INPUT_SIZE) };

		PP_TRY(pack_slice(packer, slice, out));
		at += slice.size;
	}
	return NULL;
}

static struct pp_error *make_encoder(struct packer *packer)
{
	packer->encoder = ZSTD_createCCtx();
	if (!packer->encoder)
		return pp_out_of_memory();
	ZSTD_CCtx_setParameter(packer->encoder, ZSTD_c_compressionLevel, packer->level);
	return NULL;
}

struct pp_error *packer_pack(struct packer *packer, struct cursor records, struct out *out)
{
	const uint8_t *run = records.at;
	struct record record;

	if (!packer->encoder)
		PP_TRY(make_encoder(packer));
	while (stored_record_take(&records, &record)) {
		if (record.type < PERF_RECORD_HEADER_ATTR)
			continue;
		PP_TRY(pack_run(packer, run, record.bytes, out));
		out_bytes(out, record.bytes, records.at - record.bytes);
		run = records.at;
	}
	PP_TRY(pack_run(packer, run, records.at, out));
	return out_flush(out);
}

void packer_restart(struct packer *packer)
{
	if (packer->encoder)
		ZSTD_CCtx_reset(packer->encoder, ZSTD_reset_session_only);
}

void packer_fini(struct packer *packer)
{
	ZSTD_freeCCtx(PP_TAKE(packer->encoder));
}
