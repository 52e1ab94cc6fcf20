/* The least that a C program can do to list one regex's matches: no gaps, chains, empty matches or
 * bounds checks. Each library has a searching loop and an anchored one. See match_loops.py. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

static pcre2_code *code[2];
static pcre2_match_data *data;

int pcre2_prepare(const char *regex) {
    int error;
    PCRE2_SIZE offset;
    for (int anchored = 0; anchored < 2; anchored++) {
        uint32_t options = PCRE2_UTF | PCRE2_UCP | (anchored ? PCRE2_ANCHORED : 0);
        code[anchored] =
            pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED, options, &error, &offset, NULL);
        if (!code[anchored] || pcre2_jit_compile(code[anchored], PCRE2_JIT_COMPLETE)) return -1;
    }
    data = pcre2_match_data_create(1, NULL);
    return 0;
}

int64_t pcre2_loop(void *anchored, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    const pcre2_code *regex = code[anchored != NULL];
    const PCRE2_SIZE *found = pcre2_get_ovector_pointer(data);
    uint32_t *next = spans;
    for (size_t at = 0; at < len && pcre2_jit_match(regex, text, len, at, 0, data, NULL) >= 0;
         at = found[1]) {
        *next++ = found[0];
        *next++ = found[1];
    }
    return (next - spans) / 2;
}

/* Oniguruma is already loaded, and onigurumacffi ships no header. */
struct region {
    int allocated, count;
    int *starts, *ends;
};
extern char OnigEncodingUTF8, OnigSyntaxOniguruma;
int onig_new(void **, const char *, const char *, unsigned, void *, void *, void *);
struct region *onig_region_new(void);
int onig_match(void *, const uint8_t *, const uint8_t *, const uint8_t *, struct region *, unsigned);
int onig_search(void *, const uint8_t *, const uint8_t *, const uint8_t *, const uint8_t *, struct region *,
                unsigned);

static void *onig;
static struct region *region;

int onig_prepare(const char *regex) {
    region = onig_region_new();
    return onig_new(&onig, regex, regex + __builtin_strlen(regex), 0, &OnigEncodingUTF8, &OnigSyntaxOniguruma,
                    NULL);
}

int64_t onig_loop(void *anchored, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    const uint8_t *end = text + len;
    uint32_t *next = spans;
    for (size_t at = 0; at < len; at = next[-1]) {
        int result = anchored ? onig_match(onig, text, end, text + at, NULL, 0)
                              : onig_search(onig, text, end, text + at, end, region, 0);
        if (result < 0) break;
        *next++ = anchored ? at : (size_t)result;
        *next++ = anchored ? at + result : (size_t)region->ends[0];
    }
    return (next - spans) / 2;
}
