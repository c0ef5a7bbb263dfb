#include "recorder/jit_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#include "abi/sideband.h"
#include "host/procfs.h"
#include "symbols/jit_map.h"
#include "symbols/naming.h"

/* File times are coarse, and so are these. */
enum { CLOCK_SLACK_SECONDS = 2 };

enum life { LIVING, GONE, GONE_BEFORE_THIS_FILE };

struct jit_process {
	int32_t pid;
	enum life life;
	struct proc_identity identity;
	int tmp, map; /* or -1, as they are once it has gone */
	struct pp_error *refusal; /* of the last file that was found */
	struct overlay symbols;
};

static void let_go(struct jit_process *process)
{
	fd_cleanup(&process->tmp);
	fd_cleanup(&process->map);
}

static void process_fini(struct jit_process *process)
{
	let_go(process);
	pp_error_free(process->refusal);
	overlay_fini(&process->symbols);
}

static struct jit_process *find(const struct jit_watch *watch, int32_t pid)
{
	vec_each(&watch->processes, process) {
		if (process->pid == pid)
			return process;
	}
	return NULL;
}

/* Through any thread, since one that has exited has no root. */
static struct pp_error *open_tmp(const struct host *host, struct jit_process *process)
{
	PP_AUTO(id_set) struct id_set tids = {};
	PP_AUTO(heap) char *ours = NULL;

	pp_error_free(proc_list_threads(host, process->pid, &tids));
	for (size_t i = 0; i < tids.count && process->tmp < 0; i++) {
		PP_AUTO(heap) char *path = NULL;

		PP_TRY(host_path(host, &path, "/proc/%d/task/%d/root/tmp", process->pid,
				 tids.items[i]));
		process->tmp = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	}
	if (process->tmp >= 0 || process->identity.own_pid != process->pid)
		return NULL;
	PP_TRY(host_path(host, &ours, "/tmp"));
	process->tmp = open(ours, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return NULL;
}

static struct pp_error *open_map(const struct jit_process *process, int *fd)
{
	const struct proc_identity *identity = &process->identity;
	PP_AUTO(fd) int opened = -1;
	char name[sizeof("perf--2147483648.map")];
	struct stat status;

	snprintf(name, sizeof(name), "perf-%d.map", identity->own_pid);
	PP_TRY(jit_map_open(process->tmp, name, &opened, &status));
	if (status.st_uid != identity->user)
		return pp_fail("%s belongs to user %u, and not to user %u", name, status.st_uid,
			       identity->user);
	if (status.st_mtime + CLOCK_SLACK_SECONDS < identity->started)
		return pp_fail("%s is older than the process", name);
	*fd = fd_take(&opened);
	return NULL;
}

/* Also if it is open, since another file may have taken its name. */
static void look_for_map(struct jit_process *process)
{
	int fd = -1;
	struct pp_error *error = process->tmp < 0 ? NULL : open_map(process, &fd);

	if (fd >= 0) {
		fd_cleanup(&process->map);
		process->map = fd;
	}
	if (error && error->errnum == ENOENT)
		pp_error_free(error);
	else
		process->refusal = pp_first_error(error, process->refusal);
}

static struct pp_error *start_watching(const struct jit_watch *watch, struct jit_process *process)
{
	/* Of a process that has gone already, only a map that we could have written is trusted. */
	process->identity = (struct proc_identity){ process->pid, geteuid(), watch->began };
	process->life = LIVING;
	pp_error_free(proc_read_identity(watch->host, process->pid, &process->identity));
	PP_TRY(open_tmp(watch->host, process));
	look_for_map(process);
	return NULL;
}

struct pp_error *jit_watch_note(struct jit_watch *watch, const struct record *record)
{
	struct jit_process *process;
	struct mmap_record mmap;

	if (!record_is_mmap(record) || !mmap_record_decode(record, &mmap) ||
	    !(mmap.prot & PROT_EXEC) || mmap.pid <= 0 || !naming_is_anonymous(mmap.path))
		return NULL;
	process = find(watch, mmap.pid);
	if (process)
		return process->life == LIVING || kill(mmap.pid, 0)
			       ? NULL
			       : start_watching(watch, process);
	PP_TRY(vec_push(&watch->processes, (struct jit_process){ mmap.pid, .tmp = -1, .map = -1 }));
	return start_watching(watch, vec_last(&watch->processes));
}

static struct pp_error *read_map(struct jit_process *process)
{
	struct pp_error *error;

	look_for_map(process);
	if (process->map < 0)
		return NULL;
	error = jit_map_read(process->map, &process->symbols);
	if (error == pp_out_of_memory())
		return error;
	pp_error_free(process->refusal);
	process->refusal = error;
	return NULL;
}

static void forget(struct jit_watch *watch, struct jit_process *process)
{
	process_fini(process);
	*process = watch->processes.items[--watch->processes.count];
}

struct pp_error *jit_watch_poll(struct jit_watch *watch)
{
	for (size_t i = watch->processes.count; i--;) {
		struct jit_process *process = &watch->processes.items[i];

		if (process->life != LIVING)
			continue;
		if (!kill(process->pid, 0) || errno != ESRCH) {
			look_for_map(process);
			continue;
		}
		PP_TRY(read_map(process));
		let_go(process);
		process->life = GONE;
		if (!process->symbols.symbols.count && !process->refusal)
			forget(watch, process);
	}
	return NULL;
}

struct pp_error *jit_watch_read(struct jit_watch *watch, int32_t pid, struct overlay **symbols,
				struct flaw *flaw)
{
	struct jit_process *process = find(watch, pid);

	if (process)
		PP_TRY(read_map(process));
	*symbols = process && process->symbols.symbols.count ? &process->symbols : NULL;
	if (*symbols)
		*flaw = (struct flaw){};
	else if (process && process->refusal)
		*flaw = (struct flaw){ FLAW_JIT_MAP_REFUSED, process->refusal->message };
	else
		*flaw = (struct flaw){ FLAW_NO_JIT_MAP, "the process wrote no map of its code" };
	return NULL;
}

void jit_watch_end_file(struct jit_watch *watch)
{
	for (size_t i = watch->processes.count; i--;) {
		struct jit_process *process = &watch->processes.items[i];

		if (process->life == GONE_BEFORE_THIS_FILE) {
			forget(watch, process);
		} else if (process->life == GONE) {
			process->life = GONE_BEFORE_THIS_FILE;
		} else {
			overlay_fini(&process->symbols);
			process->symbols = (struct overlay){};
		}
	}
}

void jit_watch_fini(struct jit_watch *watch)
{
	vec_each(&watch->processes, process)
		process_fini(process);
	vec_fini(&watch->processes);
}
