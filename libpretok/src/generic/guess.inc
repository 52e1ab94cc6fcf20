/* Guesses a text's script, which script.h explains, from a few of its characters. */

enum {
    SAMPLES = 64,
    /* A test costs time on every byte, so it needs this many votes. */
    FEWEST_FOR_RANGES = 20,
    FEWEST_FOR_ROWS = WIDE_LOOKUPS ? 2 : 8,
};

/* A character beyond ASCII. */
typedef struct {
    uint8_t bytes[4], length, class_id;
    bool is_repeated; /* the next character has its class */
    /* That of the test which can hold it, or 2 if none can. A row of one class needs no look at the last
     * byte. */
    uint8_t depth;
    uint32_t row;
} Sample;

/* Whether the row and the others of its 256 characters have one class, as in Han, Hangul or emoji. */
INLINE bool is_in_plain_page(const Tables *tables, size_t row) {
    const uint8_t *classes = tables->row_classes + row / 4 * 4;
    return classes[0] != SKIP && memcmp(classes, classes + 1, 3) == 0;
}

/* Returns their number, which is less by those that fell on ASCII. */
INLINE size_t take_samples(const Tables *tables, Text text, Sample samples[SAMPLES]) {
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const uint8_t *at = text.bytes + 3 + i * (text.len / SAMPLES);
        for (size_t back = 0; back < 3; back++) at -= !begins_character(*at);
        Sample *sample = &samples[count];
        const uint8_t *bytes = memcpy(sample->bytes, at, 4);
        if (bytes[0] < 0xC0) continue;
        size_t length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0), code_point = decode_one(bytes),
               row = code_point / ROW;
        sample->length = (uint8_t)length;
        sample->row = (uint32_t)row;
        sample->class_id = tables->map.class_of[code_point];
        sample->is_repeated = inner_class_at(tables->map, at + length) == sample->class_id;
        sample->depth = (uint8_t)(length - 2 - (length > 2 && is_in_plain_page(tables, row)));
        count++;
    }
    return count;
}

/* Counts the votes for values in a small hash table. Two that collide only spoil the guess. */
typedef struct {
    uint8_t votes[256];
    size_t most_votes;
    const Sample *winner;
} Ballot;

INLINE void vote(Ballot *ballot, uint32_t value, size_t weight, const Sample *voter) {
    size_t votes = ballot->votes[value * 0x9E3779B1u >> 24] += (uint8_t)weight;
    if (votes <= ballot->most_votes) return;
    ballot->most_votes = votes;
    ballot->winner = voter;
}

INLINE bool skips_last_byte(const Sample *sample) { return sample->depth + 2 < sample->length; }

/* Samples of one family can share a test. */
INLINE uint32_t family_of(const Sample *sample) {
    uint32_t deep_lead = sample->depth ? sample->bytes[0] : 0;
    uint32_t base = sample->bytes[sample->depth] & 0xF0;
    return (uint32_t)sample->depth << 24 | (uint32_t)sample->class_id << 16 | deep_lead << 8 | base;
}

INLINE bool is_in(const Ranges *ranges, const Sample *sample) {
    size_t pick = sample->bytes[sample->depth] % 16, byte = sample->bytes[sample->depth + 1];
    return byte >= ranges->from[pick] && byte < ranges->stop[pick];
}

/* Sets the range that the sample picks to the widest around it in which the class stays the same. */
INLINE void widen_around(const Tables *tables, const Sample *sample, Ranges *ranges) {
    const uint8_t *classes = skips_last_byte(sample) ? tables->row_classes + sample->row / ROW * ROW
                                                     : tables->map.class_of + sample->row * ROW;
    size_t pick = sample->bytes[sample->depth] % 16, place = sample->bytes[sample->depth + 1] % ROW;
    uint64_t others = places_that_differ(load_row(classes), row_of(sample->class_id));
    uint64_t below = others & low_bits(place + 1), above = others & ~below;
    ranges->from[pick] = (uint8_t)(0x80 + (below ? ROW - __builtin_clzll(below) : 0));
    ranges->stop[pick] = (uint8_t)(0x80 + (above ? __builtin_ctzll(above) : ROW));
}

/* Takes the samples that the test holds off the list, and returns the number left. */
INLINE size_t choose_ranges(const Tables *tables, size_t class_id, size_t depth, Sample *samples,
                            size_t count, Script *script) {
    Ballot ballot = {0};
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        /* Two rows can hold an alphabet too, so there a test gains only by the slots that it saves. */
        size_t gain = skips_last_byte(sample) ? 2 : script->is_repeatable && sample->is_repeated;
        if (sample->class_id == class_id && sample->depth == depth)
            vote(&ballot, family_of(sample), gain, sample);
    }
    if (ballot.most_votes < FEWEST_FOR_RANGES) return count;
    uint32_t family = family_of(ballot.winner);
    Ranges *ranges = &script->ranges[depth];
    ranges->base = (uint8_t)family;
    if (depth) script->deep_lead = ballot.winner->bytes[0];

    /* Where samples pick one range and disagree on it, the majority wins. */
    int support[16] = {0};
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        if (family_of(sample) != family) continue;
        int *own = &support[sample->bytes[depth] % 16];
        if (*own <= 0) widen_around(tables, sample, ranges);
        *own += is_in(ranges, sample) ? 1 : -1;
    }
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (family_of(&samples[i]) != family || !is_in(ranges, &samples[i])) samples[left++] = samples[i];
    return left;
}

/* Also fills in the classes of the rows' keys. */
INLINE void choose_rows(const Tables *tables, const Sample *samples, size_t count, Script *script) {
    const Sample *first = NULL;
    size_t served = 0;
    for (size_t nth = 0; nth < 2; nth++) {
        Ballot ballot = {.winner = first};
        for (const Sample *sample = samples; sample < samples + count; sample++)
            if (first ? sample->length == first->length && sample->row != first->row : sample->length < 4)
                vote(&ballot, sample->row, 1, sample);
        const Sample *winner = ballot.winner;
        if (!winner) return;
        script->row_leads[nth] = winner->bytes[0];
        script->row_bytes[nth] = winner->bytes[winner->length - 2];
        memcpy(script->classes.bytes + FIRST_ROW_KEY + nth * ROW, tables->map.class_of + winner->row * ROW,
               ROW);
        served += ballot.most_votes;
        first = winner;
    }
    if (served >= FEWEST_FOR_ROWS) script->row_length = first->length;
}

/* Fills an empty script. Returns false if no test is worth its cost. Reads up to four bytes past the text. */
static TARGET __attribute__((noinline)) bool guess_script(const Tables *tables, Text text, Script *script) {
    Sample samples[SAMPLES];
    size_t count = take_samples(tables, text, samples);
    Ballot ballot = {0};
    for (size_t i = 0; i < count; i++) vote(&ballot, samples[i].class_id, 1, &samples[i]);
    if (!ballot.winner) return false;
    uint8_t class_id = ballot.winner->class_id;

    script->is_repeatable = tables->repeatable_classes >> class_id & 1;
    for (size_t depth = 0; depth < 2; depth++)
        count = choose_ranges(tables, class_id, depth, samples, count, script);
    choose_rows(tables, samples, count, script);

    uint8_t *classes = script->classes.bytes;
    memcpy(classes, tables->map.class_of + 1, RANGE_KEY);
    classes[RANGE_KEY] = class_id;
    for (size_t key = 0; has_small_classes(tables) && key < 128; key++)
        classes[key] |= (uint8_t)(classes[key + 128] << 4);
    if (tables->isa->prepare) tables->isa->prepare(&script->classes);
    return script->ranges[0].base || script->ranges[1].base || script->row_length;
}
