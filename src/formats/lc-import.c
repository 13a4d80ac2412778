#include "formats/lc-import.h"

#include "formats/lc-format.h"
#include "formats/lc-unpack.h"

static gboolean is_visible(const char *name)
{
    return *name != '.';
}

void lc_import_select(LcSource *source)
{
    if (source->is_archive) {
        g_autofree char *path = source->path;

        source->path = g_path_get_dirname(path);
        source->chosen_file = g_path_get_basename(path);
        source->is_archive = FALSE;
    }
    g_ptr_array_set_size(source->names, 0);
    if (source->chosen_file == NULL) {
        lc_source_select_more(source, "", is_visible);
        return;
    }
    g_ptr_array_add(source->names, g_strdup(source->chosen_file));
    source->anchor_path = strcmp(source->path, ".") == 0
                              ? g_strdup(source->chosen_file)
                              : g_build_filename(source->path, source->chosen_file, NULL);
}

void lc_import_pass_on(const LcImport *import, LcCause cause, const LcWarning *warning)
{
    LcWarning placed = *warning;

    placed.file = lc_builder_intern(import->builder, import->file);
    lc_builder_warn(import->builder, cause, &placed);
}

void lc_import_warn(const LcImport *import, LcCause cause, gint64 offset, guint64 line,
                    const char *detail_format, ...)
{
    LcWarning warning = {
        .count = 1, .offset = offset, .process = LC_NO_PROCESS, .index = LC_NO_EVENT, .line = line};
    va_list arguments;

    va_start(arguments, detail_format);
    g_vsnprintf(warning.detail, sizeof warning.detail, detail_format, arguments);
    va_end(arguments);
    lc_import_pass_on(import, cause, &warning);
}

void lc_import_fail(const LcImport *import, LcError code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *path = g_build_filename(import->folder, import->file, NULL);
    lc_builder_abort(import->builder, g_error_new(LC_ERROR, (int)code, "%s: %s", path, message));
}

void lc_import_plain_line_ends(GString *text)
{
    gsize size = 0;

    if (memchr(text->str, '\r', text->len) == NULL)
        return;
    for (gsize i = 0; i < text->len; i++) {
        if (text->str[i] != '\r' || text->str[i + 1] != '\n')
            text->str[size++] = (char)(text->str[i] == '\r' ? '\n' : text->str[i]);
    }
    g_string_truncate(text, size);
}

GString *lc_import_read_text(LcInput *input)
{
    GString *text = lc_input_read_all(input, 0);

    if (text != NULL)
        lc_import_plain_line_ends(text);
    return text;
}

void lc_import_add_member(GString *pairs, const LcJson *member)
{
    lc_pairs_add_sized(pairs, member->key, member->key_size, member->text, member->size);
    if (member->type <= LC_JSON_ARRAY && memchr(member->text, '\n', member->size) != NULL) {
        gsize start = pairs->len - 1 - strnlen(member->text, member->size);

        g_string_truncate(pairs, start + lc_json_minify(pairs->str + start, pairs->len - 1 - start));
        g_string_append_c(pairs, '\0');
    }
}

static void note_format(LcImport *import, const LcFormat *format)
{
    if (!g_ptr_array_find(import->formats, format->name, NULL))
        g_ptr_array_add(import->formats, (gpointer)format->name);
}

static void import_content(LcImport *import, LcInput *input)
{
    guint n_before = import->n_found;

    lc_input_skip_byte_order_mark(input);
    lc_input_has(input, LC_HEAD_SIZE);

    g_autoptr(GString) start = g_string_new_len((const char *)input->next,
                                                (gssize)MIN((gsize)(input->end - input->next), LC_HEAD_SIZE));
    lc_import_plain_line_ends(start);

    const char *head = start->str;
    const char *end = head + start->len;
    const LcFormat *format = lc_format_sniff(head, end, import->options,
                                             import->is_picky || import->depth > 0 ? LC_LIKELY : LC_POSSIBLE);

    if (LC_BEGINS_WITH(head, end, "\xff\xfe") || LC_BEGINS_WITH(head, end, "\xfe\xff")) {
        if (!import->is_picky)
            lc_import_fail(import, LC_ERROR_UNREADABLE, _("the file is in UTF-16; save it as UTF-8"));
    } else if (head == end && import->depth == 0 && !import->is_picky && input->failure == NULL) {
        lc_import_fail(import, LC_ERROR_UNKNOWN_FORMAT, _("the file is empty"));
    } else if (format != NULL) {
        g_string_free(g_steal_pointer(&start), TRUE);
        import->depth++;
        import->n_found += format->import(import, input) != FALSE;
        if (--import->depth == 0 && import->n_found > n_before)
            note_format(import, format);
    }
}

gboolean lc_import_inner(LcInput *input, gpointer data)
{
    LcImport *import = data;
    const LcInput *outermost = input;

    while (outermost->outer != NULL)
        outermost = outermost->outer;

    gboolean is_member = import->depth == 0 && strcmp(input->name, outermost->name) != 0;
    g_autofree char *file = g_steal_pointer(&import->file);

    import->file = is_member ? g_build_filename(file, input->name, NULL) : g_strdup(file);
    import->is_picky |= is_member;
    import_content(import, input);
    g_free(import->file);
    import->file = g_steal_pointer(&file);
    return !lc_builder_is_aborted(import->builder) && lc_progress_advance(import->progress, 0);
}

static gboolean import_file(LcInput *input, guint worker G_GNUC_UNUSED, gpointer data)
{
    LcImport *import = data;
    guint n_before = import->n_found;

    lc_unpack(input, lc_import_inner, import);
    if (input->is_refused)
        lc_import_fail(import, LC_ERROR_LIMIT, "%s", input->failure);
    else if (input->failure != NULL && import->n_found == n_before && !import->is_picky)
        lc_import_fail(import, LC_ERROR_UNREADABLE, _("the file cannot be read: %s"), input->failure);
    else if (input->failure != NULL)
        lc_import_warn(import, LC_CAUSE_UNREADABLE_FILE, LC_NO_OFFSET, 0, "%s", input->failure);
    return !lc_builder_is_aborted(import->builder);
}

static void import_source(LcImport *import, const LcSource *source, gboolean is_alone)
{
    guint n_before = import->n_found;

    import->folder = is_alone ? lc_source_shown_folder(source) : "";
    import->has_several_files = !is_alone || source->names->len > 1;
    if (source->format != NULL) {
        import->file = g_strdup(is_alone ? "" : source->path);
        if (!g_ptr_array_find(import->formats, source->format->name, NULL))
            source->format->import_source(import, source);
        note_format(import, source->format);
        g_clear_pointer(&import->file, g_free);
        return;
    }
    for (guint i = 0; i < source->names->len && !lc_builder_is_aborted(import->builder); i++) {
        import->file =
            g_build_filename(is_alone ? "" : lc_source_shown_folder(source), source->names->pdata[i], NULL);
        import->is_picky = source->chosen_file == NULL;
        lc_source_read_one(source, source->names->pdata[i], import_file, import, import->progress);
        g_clear_pointer(&import->file, g_free);
    }
    if (import->n_found == n_before)
        lc_builder_abort(import->builder, lc_format_unknown_error(source));
}

void lc_import_read(const LcSource *source, const LcReadOptions *options, LcBuilder *builder,
                    LcProgress *progress)
{
    g_autoptr(LcTimeline) timeline = lc_timeline_new(builder);
    g_autoptr(GPtrArray) formats = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    LcImport import = {.builder = builder,
                       .timeline = timeline,
                       .options = options,
                       .progress = progress,
                       .formats = formats};

    for (const LcSource *next = source; next != NULL && !lc_builder_is_aborted(builder); next = next->next)
        import_source(&import, next, source->next == NULL);

    g_autofree char *name = g_strjoinv("+", (char **)formats->pdata);
    lc_builder_set_format(builder, name);
    lc_timeline_finish(timeline, progress);
}
