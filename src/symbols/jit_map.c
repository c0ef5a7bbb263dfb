#include "symbols/jit_map.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>

#include "base/parse.h"
#include "base/text.h"
#include "symbols/regular_file.h"

/* A longer line is no name. This also bounds what a file without newlines can cost. */
enum { BUFFER_SIZE = 256 << 10 };

/* Writers that buffer write multiples of this, so a line that stops at one is probably torn. */
enum { WRITE_SIZE = 1024 };

struct pp_error *jit_map_open(int directory, const char *path, int *fd, struct stat *status)
{
	return regular_file_open(directory, path, O_NOFOLLOW, fd, status);
}

/* Steps over a number, with or without 0x, and the blanks that must follow it. */
static bool take_field(char **text, uint64_t *number)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*number = strtoull(*text, text, 16);

	size_t blanks = strspn(*text, " \t");

	*text += blanks;
	return blanks && !errno;
}

static struct pp_error *add_line(struct overlay *symbols, char *line)
{
	struct symbol symbol = {};
	uint64_t size;

	line += byte_order_mark_size(line);
	line = trim(line);
	if (!take_field(&line, &symbol.start) || !take_field(&line, &size) ||
	    __builtin_add_overflow(symbol.start, size, &symbol.end) || !size)
		return NULL;
	symbol.name = line;
	return overlay_add(symbols, &symbol);
}

struct pp_error *jit_map_read(int fd, struct overlay *symbols)
{
	PP_AUTO(heap) char *buffer = malloc(BUFFER_SIZE + 1);
	bool is_within_long_line = false;
	struct stat status;

	if (!buffer)
		return pp_out_of_memory();
	if (fstat(fd, &status))
		return pp_errno(errno, "cannot read the map");
	/* No further than it reaches now, since its writer may be quicker than we are. */
	for (off_t offset = 0; offset < status.st_size;) {
		ssize_t got = TEMP_FAILURE_RETRY(pread(fd, buffer, BUFFER_SIZE, offset));
		char *line = buffer;

		if (got <= 0)
			return got ? pp_errno(errno, "cannot read the map") : NULL;
		unify_line_ends(buffer, got);
		if (got < BUFFER_SIZE && (offset + got) % WRITE_SIZE && buffer[got - 1] != '\n')
			buffer[got++] = '\n';
		for (char *end; (end = memchr(line, '\n', buffer + got - line)); line = end + 1) {
			*end = '\0';
			if (!is_within_long_line)
				PP_TRY(add_line(symbols, line));
			is_within_long_line = false;
		}
		is_within_long_line = line == buffer;
		offset += is_within_long_line ? got : line - buffer;
	}
	return NULL;
}

enum flaw_kind jit_map_flaw(const struct pp_error *cause)
{
	return cause->errnum == ENOENT ? FLAW_NO_JIT_MAP : FLAW_JIT_MAP_REFUSED;
}

struct pp_error *jit_map_load(const char *path, bool is_forced, struct overlay *symbols)
{
	PP_AUTO(fd) int fd = -1;
	struct stat status;

	PP_TRY(jit_map_open(AT_FDCWD, path, &fd, &status));
	if (!is_forced && status.st_uid && status.st_uid != geteuid())
		return pp_fail("%s belongs to user %u, so it is read only with -f", path,
			       status.st_uid);
	return jit_map_read(fd, symbols);
}

int32_t jit_map_pid(const struct object *object)
{
	if (object->kind != OBJECT_ANONYMOUS || !starts_with(object->path, JIT_MAP_PREFIX))
		return 0;
	return (int32_t)strtol(object->path + strlen(JIT_MAP_PREFIX), NULL, 10);
}
