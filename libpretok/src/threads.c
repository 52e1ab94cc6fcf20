/* One large text on several threads, with the same result as on one.
 *
 * Threads take chunks in turn and cut them side by side. Each then waits until the chunk before has been
 * counted, claims its place in the output, and writes there while the next is being counted. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "workspace.h"

#ifndef CHUNK_TILES
#define CHUNK_TILES 16
#endif
enum { CHUNK = CHUNK_TILES * TILE, MAX_THREADS = 256 };

typedef struct {
    const Tables *tables;
    Text text;
    pretok_utf8 utf8;
    pretok_unit unit;
    atomic_size_t taken, counted, written; /* numbers of chunks */
    atomic_int error;
    /* These belong to the thread whose chunk is next to be counted. */
    Output *output;
    uint16_t left;
} Job;

/* Waits are shorter than a sleep and a wake-up would be. False if the job has failed. */
static bool wait_for(Job *job, atomic_size_t *counter, size_t value) {
    while (*counter != value && !job->error) sched_yield();
    return !job->error;
}

static int split_chunk(Job *job, Workspace *workspace, Cuts *cuts, size_t chunk) {
    Text text = job->text;
    size_t from = chunk * CHUNK, to = smaller(from + CHUNK, text.len), tiles = (to - from + TILE - 1) / TILE;
    int nearby = pretok_nearby_left_state(workspace, text, from), error;
    if (nearby == UNSETTLED && !wait_for(job, &job->counted, chunk)) return 0;
    uint16_t left = nearby == UNSETTLED ? job->left : (uint16_t)nearby;
    size_t pieces = 0;
    for (size_t i = 0; i < tiles; pieces += cuts[i++].start_count)
        if ((error =
                 pretok_cut_tile(workspace, text, from + i * TILE, job->utf8, job->unit, &left, &cuts[i])))
            return error;

    if (!wait_for(job, &job->counted, chunk)) return 0;
    bool must_grow = job->output->spans.count + pieces > job->output->spans.capacity;
    if (must_grow && !wait_for(job, &job->written, chunk)) return 0;
    if ((error = pretok_reserve(job->output, pieces, to - from))) return error;
    Output place = *job->output;
    for (size_t i = 0; i < tiles; i++) pretok_skip_cuts(job->output, &cuts[i]);
    job->left = left;
    job->counted++;

    for (size_t i = 0; i < tiles; i++) pretok_write_cuts(job->tables->isa, &place, &cuts[i]);
    job->written++;
    return 0;
}

static void *work(void *argument) {
    Job *job = argument;
    Workspace *workspace = pretok_workspace_new(job->tables);
    Cuts *cuts = malloc(CHUNK_TILES * sizeof *cuts);
    int error = workspace && cuts ? 0 : PRETOK_ERROR_MEMORY;
    for (size_t chunk; !error && !job->error && (chunk = job->taken++) * CHUNK < job->text.len;)
        error = split_chunk(job, workspace, cuts, chunk);
    if (error) job->error = error;
    free(cuts);
    pretok_workspace_free(workspace);
    return NULL;
}

pretok_status pretok_split_shared(const Tables *tables, Text text, pretok_utf8 utf8, size_t threads,
                                  Output *output) {
    if (text.len > UINT32_MAX) return PRETOK_ERROR_TOO_LONG;
    Job job = {.tables = tables, .text = text, .utf8 = utf8, .unit = output->spans.unit, .output = output};
    pthread_t others[MAX_THREADS];
    size_t started = 0;
    threads = smaller(smaller(threads, MAX_THREADS), (text.len + CHUNK - 1) / CHUNK);
    /* If the system refuses a thread, those that run take its chunks. */
    while (started + 1 < threads && pthread_create(&others[started], NULL, work, &job) == 0) started++;
    work(&job);
    while (started) pthread_join(others[--started], NULL);
    if (!job.error) pretok_close_piece(output);
    return job.error;
}

pretok_status pretok_split_in_parallel(const Tables *tables, const uint8_t *text, size_t len,
                                       pretok_utf8 utf8, size_t threads, pretok_spans *spans) {
    Output output = {.spans = *spans, .total = len};
    pretok_status status = pretok_split_shared(tables, (Text){text, len}, utf8, threads, &output);
    *spans = output.spans;
    return status;
}
