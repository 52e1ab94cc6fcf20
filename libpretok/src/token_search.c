/* Finds the leftmost, longest special token. */
#include "tokens.h"

static void add_lead(Leads *leads, uint8_t first, uint8_t second, size_t group) {
    const uint8_t nibbles[] = {first & 0x0F, first >> 4, second & 0x0F, second >> 4};
    for (size_t i = 0; i < 4; i++) leads->groups_by_nibble[i].bytes[nibbles[i]] |= (uint8_t)(1 << group);
    leads->is_lead[first][second] = true;
}

void pretok_index_tokens(Pass *pass, const Isa *isa) {
    memset(&pass->leads, 0, sizeof pass->leads);
    pass->isa = isa;
    pass->has_lstrip = false;
    /* A group for each first byte, as far as they go, lets few other pairs of bytes through. */
    for (size_t i = 0, group = 0; i < pass->count; i++) {
        Text content = pass->sorted[i].content;
        if (i && content.bytes[0] != pass->sorted[i - 1].content.bytes[0]) group = (group + 1) % 8;
        if (content.len > 1) add_lead(&pass->leads, content.bytes[0], content.bytes[1], group);
        else
            for (unsigned second = 0; second < 256; second++)
                add_lead(&pass->leads, content.bytes[0], (uint8_t)second, group);
        pass->has_lstrip |= pass->sorted[i].lstrip;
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
    for (size_t at = from; pass->count && at < text.len; at++) {
        Match match = longest_at(pass, text, at = pass->isa->find_lead(&pass->leads, text, at));
        if (match.token || match.may_grow) return match;
    }
    return (Match){text.len, NULL, false};
}
