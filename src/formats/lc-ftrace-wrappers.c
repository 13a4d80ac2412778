/* Finds the text within what systrace and atrace put around it. */
#include "formats/lc-ftrace-private.h"
#include "formats/lc-unpack.h"

#define LINES_TO_TRY 200
#define LONGEST_TAG 256
#define LONGEST_CHATTER 4096

static gboolean is_html(const char *head, const char *end)
{
    const char *first = lc_skip_space(head, end);

    return end - first > 9 &&
           (g_ascii_strncasecmp(first, "<!doctype", 9) == 0 || g_ascii_strncasecmp(first, "<html", 5) == 0 ||
            g_ascii_strncasecmp(first, "<script", 7) == 0 || LC_BEGINS_WITH(first, end, "<!--"));
}

/* What follows atrace's line "TRACE:", or NULL. */
static const char *find_atrace_data(const char *head, const char *end)
{
    const char *mark = LC_FIND(head, head + MIN(end - head, LONGEST_CHATTER), "TRACE:");
    const char *after = mark ? mark + strlen("TRACE:") : end;

    after += LC_BEGINS_WITH(after, end, "\r");
    return LC_BEGINS_WITH(after, end, "\n") && (mark == head || mark[-1] == '\n') ? after + 1 : NULL;
}

LcLikeness lc_ftrace_sniff(const char *head, const char *end, const LcReadOptions *options G_GNUC_UNUSED)
{
    LcFtraceLine line;

    if (is_html(head, end) || find_atrace_data(head, end) != NULL)
        return LC_LIKELY;
    for (guint i = 0; i < LINES_TO_TRY && head < end; i++, head = MIN(lc_line_end(head, end) + 1, end)) {
        if (LC_BEGINS_WITH(head, end, "# tracer:") ||
            (*head != '{' && lc_ftrace_split_line(head, lc_line_end(head, end), &line)))
            return LC_LIKELY;
    }
    return LC_UNLIKE;
}

static gboolean import_base64(LcInput *input, gpointer import)
{
    g_autoptr(GString) text = lc_input_read_all(input, 0);
    gsize size = 0;

    if (text != NULL && text->len > 1)
        g_base64_decode_inplace(text->str, &size);
    return text != NULL && lc_unpack_bytes(input, text->str, size, lc_import_inner, import);
}

/* The viewer's own code mentions these too, but never at the start of a line. */
static LcUnpackedFunc find_block(const char *start, const char *end)
{
    start = lc_skip_space(start, end);
    if (LC_BEGINS_WITH(start, end, "var linuxPerfData = \"") ||
        (LC_BEGINS_WITH(start, end, "<script") && LC_FIND(start, end, "class=\"trace-data\"")))
        return lc_import_inner;
    return LC_BEGINS_WITH(start, end, "<script") && LC_FIND(start, end, "id=\"viewer-data\"") ? import_base64
                                                                                              : NULL;
}

static gboolean skip_line(LcInput *input)
{
    for (; lc_input_has(input, 1); input->next = input->end) {
        const guint8 *feed = memchr(input->next, '\n', (gsize)(input->end - input->next));

        if (feed != NULL) {
            input->next = feed + 1;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean import_html(LcImport *import, LcInput *input)
{
    guint n_before = import->n_found;

    do {
        lc_input_has(input, LONGEST_TAG);

        const char *start = (const char *)input->next;
        const char *end = lc_line_end(start, start + MIN(input->end - input->next, LONGEST_TAG));
        LcUnpackedFunc visit = find_block(start, end);
        if (visit == NULL)
            continue;

        const char *opening =
            memchr(start, *lc_skip_space(start, end) == '<' ? '>' : '"', (gsize)(end - start));
        input->next = (const guint8 *)(opening ? opening + 1 : end);
        if (!lc_unpack_until(input, "</script>", visit, import))
            break;
    } while (skip_line(input));
    return import->n_found > n_before;
}

static gboolean import_inflated(LcInput *input, gpointer data)
{
    LcImport *import = data;

    import->n_found += lc_ftrace_read_text(import, input) != FALSE;
    return TRUE;
}

gboolean lc_ftrace_import(LcImport *import, LcInput *input)
{
    const char *head = (const char *)input->next;
    const char *end = (const char *)input->end;
    const guint8 *data = (const guint8 *)find_atrace_data(head, end);
    guint n_before = import->n_found;

    if (is_html(head, end))
        return import_html(import, input);

    /* zlib's header is a multiple of 31. */
    if (data == NULL || input->end - data < 2 || data[0] != 0x78 || (data[0] * 256 + data[1]) % 31 != 0)
        return lc_ftrace_read_text(import, input);
    input->next = data;
    lc_unpack_zlib(input, import_inflated, import);
    return import->n_found > n_before;
}
