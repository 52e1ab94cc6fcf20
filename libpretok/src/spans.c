/* From a tile's cuts to the caller's pairs. */
#define _DEFAULT_SOURCE
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workspace.h"

/* Faulting a large result in page by page costs more than splitting the text. */
static void prefer_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size >= 4 << 20) {
        uintptr_t into_page = (uintptr_t)block % (uintptr_t)sysconf(_SC_PAGESIZE);
        madvise((void *)((uintptr_t)block - into_page), size + into_page, MADV_HUGEPAGE);
    }
#else
    (void)block, (void)size;
#endif
}

pretok_status pretok_reserve(Output *output, size_t more, size_t bytes) {
    size_t needed = output->spans.count + more, done = output->done += bytes;
    if (needed <= output->spans.capacity) return 0;
    if (!output->spans.grows) return PRETOK_ERROR_CAPACITY;
    /* Pages that are never written cost nothing, so the guess at the final size errs upward. */
    size_t to_come = past(output->total, done);
    /* Less than a tile is too little to guess from. */
    size_t capacity =
        needed + (done < TILE ? smaller(to_come, TILE)
                              : (size_t)(1.25 * (double)needed * (double)to_come / (double)done));
    uint32_t *pairs = realloc(output->spans.pairs, capacity * 2 * sizeof *pairs);
    if (!pairs) return PRETOK_ERROR_MEMORY;
    prefer_huge_pages(pairs, capacity * 2 * sizeof *pairs);
    output->spans.pairs = pairs;
    output->spans.capacity = capacity;
    return 0;
}

void pretok_skip_cuts(Output *output, const Cuts *cuts) {
    output->spans.count += cuts->start_count;
    output->offset += cuts->length;
    if (cuts->end_count) output->open = cuts->start_count && cuts->end_count <= cuts->start_count;
}

/* Leaves an open end unwritten: another thread may be writing it. */
void pretok_write_cuts(const Isa *isa, Output *output, const Cuts *cuts) {
    size_t first = output->spans.count, base = output->offset;
    if (output->open && cuts->end_count)
        output->spans.pairs[2 * first - 1] = (uint32_t)(base + cuts->ends[0]);
    pretok_skip_cuts(output, cuts);
    if (!cuts->end_count) return;
    size_t closed = cuts->start_count - output->open;
    if (closed)
        isa->write_pairs(cuts->starts, cuts->ends + 1, closed, (uint32_t)base,
                         output->spans.pairs + 2 * first);
    if (output->open) output->spans.pairs[2 * (first + closed)] = (uint32_t)(base + cuts->starts[closed]);
}

void pretok_close_piece(Output *output) {
    if (output->open) output->spans.pairs[2 * output->spans.count - 1] = (uint32_t)output->offset;
    output->open = false;
}

pretok_status pretok_write_piece(Output *output, Text text) {
    pretok_status status = pretok_reserve(output, 1, text.len);
    if (status) return status;
    uint32_t *pair = output->spans.pairs + 2 * output->spans.count++;
    pair[0] = (uint32_t)output->offset;
    pair[1] = (uint32_t)(output->offset += pretok_length_in(output->spans.unit, text));
    return PRETOK_OK;
}
