/* Passes over the text in which no special token begins, after the Teddy search of Hyperscan. */

static TARGET size_t find_lead(const Leads *leads, Text text, size_t at) {
    for (; at + BLOCK < text.len; at += BLOCK) {
        Row groups = row_of(0xFF);
        UNROLL(4)
        for (size_t nibble = 0; nibble < 4; nibble++) {
            Row keys = load_row(text.bytes + at + nibble / 2);
            FOR_PARTS (part) keys.part[part] = bits_down(keys.part[part], nibble % 2 * 4, 0x0F);
            Row allowed = look_up(&leads->groups_by_nibble[nibble], 16, keys);
            FOR_PARTS (part) groups.part[part] &= allowed.part[part];
        }
        for (uint64_t places = places_that_differ(groups, row_of(0)); places; places &= places - 1) {
            size_t place = at + (size_t)__builtin_ctzll(places);
            if (is_lead(leads, text.bytes + place)) return place;
        }
    }
    return pretok_scalar.find_lead(leads, text, at);
}
