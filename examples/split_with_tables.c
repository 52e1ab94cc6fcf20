/* Splits a text with libpretok, by a model that is chosen at run time.
 *
 *     pretok-bench emit --model o200k --lang tables --name o200k --out .
 *     cc split_with_tables.c $(pkg-config --cflags --libs pretok) -o split
 *     ./split "It's 2026" <o200k.pretok */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pretok.h>

int main(int argc, char **argv) {
    static char file[1 << 24];
    const char *text = argc > 1 ? argv[1] : "";
    pretok_tables *tables;
    pretok_workspace *workspace = NULL;
    pretok_spans spans = {.grows = true};
    pretok_status status = pretok_tables_load(file, fread(file, 1, sizeof file, stdin), NULL, &tables);
    if (!status && !(workspace = pretok_workspace_new(tables))) status = PRETOK_ERROR_MEMORY;
    if (!status)
        status = pretok_split_text(workspace, (const uint8_t *)text, strlen(text), PRETOK_CHECK_UTF8, &spans);
    if (status) fprintf(stderr, "%s\n", pretok_status_message(status));
    for (size_t i = 0; !status && i < spans.count; i++)
        printf("[%.*s]", (int)(spans.pairs[2 * i + 1] - spans.pairs[2 * i]), text + spans.pairs[2 * i]);
    free(spans.pairs), pretok_workspace_free(workspace), pretok_tables_free(tables);
    return status != PRETOK_OK;
}
