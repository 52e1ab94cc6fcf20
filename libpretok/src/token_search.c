/* Finds the leftmost, longest special token. Vectors pass over the text in which none can begin. */
#include "tokens.h"

typedef uint8_t Segment __attribute__((vector_size(16)));

static void widen_lead(Lead *lead, Text content) {
    for (size_t i = 0; i < 2; i++) {
        lead->masks[i] &= i < content.len ? (uint8_t)~(lead->values[i] ^ content.bytes[i]) : 0;
        lead->values[i] &= lead->masks[i];
    }
}

static bool has_new_first_byte(const Pass *pass, size_t i) {
    return i == 0 || pass->sorted[i].content.bytes[0] != pass->sorted[i - 1].content.bytes[0];
}

void pretok_index_tokens(Pass *pass) {
    size_t first_bytes = 0;
    for (size_t i = 0; i < pass->count; i++) first_bytes += has_new_first_byte(pass, i);
    /* Each first byte has a lead of its own. If they are too many, neighbours share one. */
    size_t per_lead = (first_bytes + MOST_LEADS - 1) / MOST_LEADS, rank = 0;
    memset(pass->first_pairs, 0, sizeof pass->first_pairs);
    pass->lead_count = 0;
    pass->has_lstrip = false;
    for (size_t i = 0; i < pass->count; i++) {
        Text content = pass->sorted[i].content;
        uint8_t first = content.bytes[0], second = content.len > 1 ? content.bytes[1] : 0;
        if (has_new_first_byte(pass, i) && rank++ % per_lead == 0)
            pass->leads[pass->lead_count++] = (Lead){{0xFF, 0xFF}, {first, second}};
        widen_lead(&pass->leads[pass->lead_count - 1], content);
        if (content.len > 1) pass->first_pairs[first * 4 + second / 64] |= 1ull << second % 64;
        else memset(&pass->first_pairs[first * 4], 0xFF, 256 / 8);
        pass->has_lstrip |= pass->sorted[i].lstrip;
    }
}

static bool may_begin_token(const Pass *pass, const uint8_t *bytes) {
    return pass->first_pairs[bytes[0] * 4 + bytes[1] / 64] >> bytes[1] % 64 & 1;
}

/* Passes over whole blocks while no lead occurs in them. Reads one byte past a block. */
static inline __attribute__((always_inline)) size_t skip_blocks(const Lead *leads, size_t count, Text text,
                                                                size_t at) {
    for (; at + BLOCK < text.len; at += BLOCK) {
        Segment found = {0};
        UNROLL(4)
        for (size_t part = at; part < at + BLOCK; part += sizeof found) {
            Segment firsts, seconds;
            memcpy(&firsts, text.bytes + part, sizeof firsts);
            memcpy(&seconds, text.bytes + part + 1, sizeof seconds);
            for (const Lead *lead = leads; lead < leads + count; lead++)
                found |= (Segment)((firsts & lead->masks[0]) == lead->values[0]) &
                         (Segment)((seconds & lead->masks[1]) == lead->values[1]);
        }
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        if (halves[0] | halves[1]) break;
    }
    return at;
}

/* A constant count keeps the leads in registers. */
static size_t skip_leadless(const Pass *pass, Text text, size_t at) {
    static_assert(MOST_LEADS == 4, "each count has a case");
    switch (pass->lead_count) {
    case 1:
        return skip_blocks(pass->leads, 1, text, at);
    case 2:
        return skip_blocks(pass->leads, 2, text, at);
    case 3:
        return skip_blocks(pass->leads, 3, text, at);
    default:
        return skip_blocks(pass->leads, 4, text, at);
    }
}

/* The first of tokens that agree before `depth` whose byte there is `least` or more. */
static const Token *first_from(const Token *low, const Token *high, size_t depth, unsigned least) {
    if (low == high || low->content.bytes[depth] >= least) return low;
    if (high[-1].content.bytes[depth] < least) return high;
    while (low < high) {
        const Token *middle = low + (high - low) / 2;
        if (middle->content.bytes[depth] < least) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* The tokens that begin with the same bytes are neighbours, and the shortest leads. */
static Match longest_at(const Pass *pass, Text text, size_t at) {
    const Token *low = pass->sorted, *high = low + pass->count, *longest = NULL;
    for (size_t depth = 0; low < high && at + depth < text.len; depth++) {
        low = first_from(low, high, depth, text.bytes[at + depth]);
        high = first_from(low, high, depth, text.bytes[at + depth] + 1u);
        if (low < high && low->content.len == depth + 1) longest = low++;
    }
    return (Match){at, longest, low < high};
}

Match pretok_find_token(const Pass *pass, Text text, size_t from) {
    for (size_t at = from; pass->count && at < text.len;) {
        at = skip_leadless(pass, text, at);
        for (size_t stop = smaller(at + BLOCK, text.len); at < stop; at++) {
            if (at + 1 < text.len && !may_begin_token(pass, text.bytes + at)) continue;
            Match match = longest_at(pass, text, at);
            if (match.token || match.may_grow) return match;
        }
    }
    return (Match){text.len, NULL, false};
}
