/* The match loop for PCRE2, on the JIT's fast path: pcre2_jit_match checks neither options nor UTF-8. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>

#include "loops.h"

/* The upper size only reserves addresses; pages are touched as the stack grows. */
enum { JIT_STACK_START_BYTES = 32 << 10, JIT_STACK_MOST_BYTES = 256 << 20 };

struct pcre2_matcher {
    pcre2_code *searching, *anchored;
    pcre2_match_data *data;
    const PCRE2_SIZE *offsets;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
};

CHAIN_INLINE int pcre2_find(void *matcher, const uint8_t *text, size_t len, struct search search,
                            struct match *found) {
    const struct pcre2_matcher *m = matcher;
    uint32_t options = search.not_empty_at_from ? PCRE2_NOTEMPTY_ATSTART : 0;
    int result = PCRE2_ERROR_NOMATCH;
    if (search.expect_no_gap)
        result = pcre2_jit_match(m->anchored, text, len, search.from, options, m->data, m->context);
    if (result == PCRE2_ERROR_NOMATCH)
        result = pcre2_jit_match(m->searching, text, len, search.from, options, m->data, m->context);
    if (result < 0) return result == PCRE2_ERROR_NOMATCH ? 0 : result - LIBRARY_ERROR_SHIFT;
    *found = (struct match){m->offsets[0], m->offsets[1]};
    return 1;
}

static int pcre2_stage(const struct stage *stage, const uint8_t *text, size_t len, struct output *out) {
    return split_by_stage(pcre2_find, pcre2_stage, stage, text, len, out);
}

int64_t pretok_pcre2_split(void *chain, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    return split_by_chain(pcre2_stage, chain, text, len, spans, capacity);
}

static pcre2_code *compile_with_jit(const char *regex, size_t len, uint32_t options, int *error) {
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    if (!context) return NULL;
    pcre2_set_newline(context, PCRE2_NEWLINE_LF);
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)regex, len, options, error, &offset, context);
    pcre2_compile_context_free(context);
    if (!code) return NULL;
    size_t machine_code_bytes = 0;
    *error = pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(code, PCRE2_INFO_JITSIZE, &machine_code_bytes);
    if (*error == 0 && machine_code_bytes > 0) return code;
    if (*error == 0) *error = PCRE2_ERROR_JIT_BADOPTION;
    pcre2_code_free(code);
    return NULL;
}

void *pretok_pcre2_new(const char *regex, size_t len, bool captures, char message[PCRE2_TEXT_SIZE]) {
    uint32_t options =
        PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | (captures ? 0 : PCRE2_NO_AUTO_CAPTURE);
    int error = PCRE2_ERROR_NOMEMORY;
    struct pcre2_matcher *m = calloc(1, sizeof *m);
    if (m && (m->searching = compile_with_jit(regex, len, options, &error)) &&
        (m->anchored = compile_with_jit(regex, len, options | PCRE2_ANCHORED, &error))) {
        error = PCRE2_ERROR_NOMEMORY;
        m->data = pcre2_match_data_create(1, NULL);
        m->context = pcre2_match_context_create(NULL);
        m->stack = pcre2_jit_stack_create(JIT_STACK_START_BYTES, JIT_STACK_MOST_BYTES, NULL);
        if (m->data && m->context && m->stack) {
            pcre2_jit_stack_assign(m->context, NULL, m->stack);
            m->offsets = pcre2_get_ovector_pointer(m->data);
            return m;
        }
    }
    pretok_pcre2_free(m);
    pretok_pcre2_message(error, message);
    return NULL;
}

void pretok_pcre2_free(void *matcher) {
    struct pcre2_matcher *m = matcher;
    if (!m) return;
    pcre2_jit_stack_free(m->stack);
    pcre2_match_context_free(m->context);
    pcre2_match_data_free(m->data);
    pcre2_code_free(m->anchored);
    pcre2_code_free(m->searching);
    free(m);
}

void pretok_pcre2_message(int code, char message[PCRE2_TEXT_SIZE]) {
    if (pcre2_get_error_message(code, (PCRE2_UCHAR *)message, PCRE2_TEXT_SIZE) < 0)
        snprintf(message, PCRE2_TEXT_SIZE, "error %d", code);
}

bool pretok_pcre2_about(char version[PCRE2_TEXT_SIZE], char unicode[PCRE2_TEXT_SIZE]) {
    uint32_t has_jit = 0;
    pcre2_config(PCRE2_CONFIG_VERSION, version);
    pcre2_config(PCRE2_CONFIG_UNICODE_VERSION, unicode);
    pcre2_config(PCRE2_CONFIG_JIT, &has_jit);
    return has_jit;
}
