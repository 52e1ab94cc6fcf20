/* What the match loops offer to the `_loops` module. Both contexts are chains of `struct stage`. */
#ifndef PRETOK_LOOPS_H
#define PRETOK_LOOPS_H

#include "chain.h"

int64_t pretok_onig_split(void *chain, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity);
int64_t pretok_pcre2_split(void *chain, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity);

enum { PCRE2_TEXT_SIZE = 256 };

/* Returns NULL and fills `message` if the regex does not compile, or not with the JIT. */
void *pretok_pcre2_new(const char *regex, size_t len, bool captures, char message[PCRE2_TEXT_SIZE]);
void pretok_pcre2_free(void *matcher);
void pretok_pcre2_message(int code, char message[PCRE2_TEXT_SIZE]);
/* Returns whether the library was built with its JIT. */
bool pretok_pcre2_about(char version[PCRE2_TEXT_SIZE], char unicode[PCRE2_TEXT_SIZE]);

#endif
