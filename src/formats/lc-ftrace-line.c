/* One line of text becomes a kernel record. */
#include "formats/lc-ftrace-private.h"

#define MOST_DIGITS 9
#define MOST_MARKER_FIELDS 5

static inline gboolean is_digit(char character)
{
    return (guchar)(character - '0') < 10;
}

static inline const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

static inline const char *back_over_blanks(const char *start, const char *at)
{
    while (at > start && at[-1] == ' ')
        at--;
    return at;
}

/* Moves over the digits. LC_UNKNOWN_ID if there are none. */
static inline gint32 read_id(const char **at, const char *end)
{
    const char *start = *at;
    gint32 number = 0;

    for (; *at < end && is_digit(**at) && *at - start < MOST_DIGITS; ++*at)
        number = number * 10 + (**at - '0');
    return *at > start ? number : LC_UNKNOWN_ID;
}

static inline const char *back_over_digits(const char *start, const char *at)
{
    while (at > start && is_digit(at[-1]))
        at--;
    return at;
}

/* A name may hold anything, so this goes from the right. */
static inline gboolean split_task(const char *start, const char *end, LcFtraceLine *line)
{
    end = back_over_blanks(start, end);
    line->tgid = LC_UNKNOWN_ID;
    if (end > start && end[-1] == ')') {
        const char *open = end - 1;

        while (open > start && *open != '(')
            open--;

        const char *digits = skip_blanks(open + 1, end);
        line->tgid = read_id(&digits, end);
        end = back_over_blanks(start, open);
    }

    const char *digits = back_over_digits(start, end);
    if (digits == end || digits == start || digits[-1] != '-')
        return FALSE;
    line->task = (LcSpan){start, end};
    line->name = (LcSpan){start, digits - 1};
    line->tid = read_id(&digits, end);
    return digits == end;
}

/* A clock that counts has no fraction, and is taken as nanoseconds. */
static inline gboolean split_time(const char *at, const char *end, LcFtraceLine *line)
{
    const char *colon = at;
    gboolean has_fraction = FALSE;

    for (; colon < end && (is_digit(*colon) || *colon == '.'); colon++)
        has_fraction |= *colon == '.';
    if (colon == at || colon == end || *colon != ':')
        return FALSE;
    line->rest = (LcSpan){skip_blanks(colon + 1, end), end};
    return lc_parse_scaled(at, (gsize)(colon - at), has_fraction ? 9 : 0, &line->time);
}

gboolean lc_ftrace_split_line(const char *text, const char *end, LcFtraceLine *line)
{
    text = skip_blanks(text, end);
    for (const char *at = text; (at = memchr(at, '[', (gsize)(end - at))) != NULL;) {
        const char *bracket = at++;
        gint32 cpu = read_id(&at, end);

        if (cpu < 0 || cpu > G_MAXINT16 || at == end || *at != ']' || !split_task(text, bracket, line))
            continue;
        line->cpu = (gint16)cpu;
        line->cpu_digits = (LcSpan){bracket + 1, at};
        while (line->cpu_digits.start + 1 < at && *line->cpu_digits.start == '0')
            line->cpu_digits.start++;

        const char *word = skip_blanks(at + 1, end);
        const char *space = word;
        while (space < end && *space != ' ')
            space++;
        line->flags = (LcSpan){word, space > word && space[-1] == ':' ? word : space};
        if (split_time(skip_blanks(line->flags.end, end), end, line))
            return TRUE;
    }
    return FALSE;
}

/* The kernel writes <...> for a name that it has forgotten, and systrace <123>. */
static inline LcStringId intern_task(LcNames *names, LcSpan name)
{
    return lc_span_size(name) == 0 || (*name.start == '<' && name.end[-1] == '>')
               ? 0
               : lc_names_intern(names, name.start, lc_span_size(name));
}

static inline LcStringId intern(LcNames *names, LcSpan span)
{
    return lc_names_intern(names, span.start, lc_span_size(span));
}

/* What follows "key=", for a short key; or NULL. memmem() takes longer to set up than to search. */
LC_ALWAYS_INLINE const char *find_after(LcSpan text, const char *key, gsize size)
{
    for (const char *at = text.start + size - 1;
         at < text.end && (at = memchr(at, '=', (gsize)(text.end - at))) != NULL; at++) {
        if (memcmp(at + 1 - size, key, size) == 0)
            return at + 1;
    }
    return NULL;
}

#define FIND_AFTER(text, literal) find_after(text, literal, sizeof(literal) - 1)

/* Reads "…comm=NAME …pid=N", and returns what follows; or NULL. */
LC_ALWAYS_INLINE const char *read_thread(LcSpan text, const char *comm_key, const char *pid_key, LcSpan *name,
                                         gint32 *tid)
{
    const char *comm = find_after(text, comm_key, strlen(comm_key));
    const char *pid = comm ? find_after((LcSpan){comm, text.end}, pid_key, strlen(pid_key)) : NULL;

    if (pid != NULL) {
        *name = (LcSpan){comm, pid - strlen(pid_key)};
        *tid = read_id(&pid, text.end);
    }
    return pid;
}

/* trace-cmd's own form, "NAME:PID [PRIORITY]". */
static const char *read_short_thread(LcSpan text, LcSpan *name, gint32 *tid)
{
    for (const char *at = text.start; (at = memchr(at, ':', (gsize)(text.end - at))) != NULL;) {
        const char *colon = at++;
        gint32 number = read_id(&at, text.end);
        const char *close =
            LC_BEGINS_WITH(at, text.end, " [") ? memchr(at, ']', (gsize)(text.end - at)) : NULL;

        if (number >= 0 && close != NULL) {
            *name = (LcSpan){text.start, colon};
            *tid = number;
            return skip_blanks(close + 1, text.end);
        }
    }
    return NULL;
}

static void read_switch(LcSpan details, LcNames *names, LcKernelRecord *record)
{
    LcSpan name = {0};
    LcSpan other = {0};
    const char *at = read_thread(details, "prev_comm=", " prev_pid=", &name, &record->tid);
    const char *state = at ? FIND_AFTER(((LcSpan){at, details.end}), "prev_state=")
                           : read_short_thread(details, &name, &record->tid);

    if (state == NULL || state == details.end)
        return;
    if (at != NULL) {
        read_thread((LcSpan){state, details.end}, "next_comm=", " next_pid=", &other, &record->other);
    } else {
        const char *arrow = LC_FIND(state, details.end, "==> ");
        read_short_thread((LcSpan){arrow ? arrow + 4 : details.end, details.end}, &other, &record->other);
    }
    record->state = (char)(is_digit(*state) ? lc_kernel_state_letter(read_id(&state, details.end)) : *state);
    record->name = intern_task(names, name);
    record->other_name = intern_task(names, other);
}

static void read_details(LcSpan event, LcSpan details, LcNames *names, LcKernelRecord *record)
{
    LcSpan other = {0};

    if (record->type == LC_KERNEL_SWITCH) {
        read_switch(details, names, record);
    } else if (record->type == LC_KERNEL_FORK) {
        read_thread(details, "child_comm=", " child_pid=", &other, &record->other);
    } else if (record->type == LC_KERNEL_WAKING || record->type == LC_KERNEL_WAKEUP) {
        if (read_thread(details, "comm=", " pid=", &other, &record->other) == NULL)
            read_short_thread(details, &other, &record->other);
    } else if (record->type == LC_KERNEL_INTERRUPT_ENTRY) {
        const char *name = FIND_AFTER(details, "name=");

        name = name ? name : FIND_AFTER(details, "action=");
        other = (LcSpan){name ? name : details.end,
                         details.end - (name != NULL && name < details.end && details.end[-1] == ']')};
    } else if (LC_SPAN_IS(event, "binder_transaction") || LC_SPAN_IS(event, "binder_transaction_received")) {
        const char *number = FIND_AFTER(details, "transaction=");
        gboolean gives = LC_SPAN_IS(event, "binder_transaction");

        if (number != NULL) {
            record->key = lc_key_add('b', g_ascii_strtoull(number, NULL, 10));
            record->role = gives ? LC_ROLE_GIVE : LC_ROLE_TAKE;
            record->item.kind = gives ? LC_KIND_SEND : LC_KIND_RECV;
            record->item.needs_message = TRUE;
        }
    }
    if (other.start != NULL)
        record->other_name = intern_task(names, other);
}

/* Takes off React Native's `<0>` and `<T123>`, and keeps the last as a command with its argument. */
static LcSpan undecorate(LcSpan name, GString *text)
{
    const char *open =
        lc_span_size(name) > 3 && name.end[-1] == '>' ? back_over_digits(name.start, name.end - 1) : NULL;

    if (open == NULL || open == name.end - 1 || open - name.start < 2)
        return name;

    const char *argument = open - (open[-1] == '-');
    if (argument - name.start > 2 && g_ascii_isupper(argument[-1]) && argument[-2] == '<') {
        LC_PAIRS_ADD(text, "command", argument - 1, 1);
        LC_PAIRS_ADD(text, "argument", argument, (gsize)(name.end - 1 - argument));
        name.end = argument - 2;
    }
    if (lc_span_size(name) > 3 && memcmp(name.end - 3, "<0>", 3) == 0)
        name.end -= 3;
    return name;
}

/* "a=1;b=2" */
static void add_marker_arguments(LcSpan list, GString *text)
{
    while (list.start < list.end) {
        const char *stop = memchr(list.start, ';', lc_span_size(list));
        LcSpan pair = {list.start, stop ? stop : list.end};
        const char *equals = memchr(pair.start, '=', lc_span_size(pair));

        if (equals != NULL)
            lc_pairs_add_sized(text, pair.start, (gsize)(equals - pair.start), equals + 1,
                               (gsize)(pair.end - equals - 1));
        else if (lc_span_size(pair) > 0)
            LC_PAIRS_ADD(text, "text", pair.start, lc_span_size(pair));
        list.start = pair.end + 1;
    }
}

static gboolean read_counter(const LcSpan *fields, LcNames *names, LcKernelRecord *record)
{
    char *end = NULL;

    record->item.value = lc_span_size(fields[3]) > 0 ? g_ascii_strtod(fields[3].start, &end) : 0;
    if (end == NULL || end == fields[3].start || end > fields[3].end) {
        record->item.value = 0;
        return FALSE;
    }
    record->item.type = LC_ITEM_COUNT;
    record->item.name = intern(names, fields[2]);
    record->item.category = intern(names, fields[4]);
    record->key = lc_key_add_text(record->item.name, fields[1].start, lc_span_size(fields[1]));
    return TRUE;
}

static void read_async(char letter, const LcSpan *fields, LcNames *names, GString *text,
                       LcKernelRecord *record)
{
    LcSpan name = undecorate(fields[2], text);

    record->item.type = LC_ITEM_SPAN;
    record->item.name = intern(names, name);
    record->item.duration = letter == 'S' ? LC_OPEN_END : 0;
    record->role = letter == 'S' ? LC_ROLE_OPEN : letter == 'F' ? LC_ROLE_CLOSE : LC_ROLE_NONE;
    record->key =
        lc_key_add_text(lc_key_add_text(record->item.name, fields[1].start, lc_span_size(fields[1])),
                        fields[3].start, lc_span_size(fields[3]));
    if (letter == 'T') {
        g_autofree char *step = g_strdup_printf("%.*s: %.*s", (int)lc_span_size(name), name.start,
                                                (int)lc_span_size(fields[4]), fields[4].start);

        record->item.name = lc_names_intern(names, step, strlen(step));
        LC_PAIRS_ADD(text, "step", fields[4].start, lc_span_size(fields[4]));
    }
    if (letter != 'F')
        LC_PAIRS_ADD(text, "id", fields[3].start, lc_span_size(fields[3]));
}

/* Returns FALSE if the text is no marker that we know. */
static gboolean read_marker(LcSpan details, LcNames *names, GString *text, LcKernelRecord *record)
{
    LcSpan fields[MOST_MARKER_FIELDS];
    const char *at = details.start;

    if (at == details.end || (at + 1 < details.end && at[1] != '|'))
        return FALSE;
    for (guint i = 0; i < MOST_MARKER_FIELDS; i++) {
        const char *bar = i + 1 < MOST_MARKER_FIELDS && at < details.end
                              ? memchr(at, '|', (gsize)(details.end - at))
                              : NULL;

        fields[i] = (LcSpan){at, bar ? bar : details.end};
        at = bar ? bar + 1 : details.end;
    }

    char letter = *details.start;
    if (letter == 'B' || letter == 'E') {
        record->item.type = letter == 'B' ? LC_ITEM_BEGIN : LC_ITEM_END;
        record->item.name =
            letter == 'B' ? intern(names, undecorate(fields[2], text)) : lc_names_intern(names, "E", 1);
        record->item.category = intern(names, fields[4]);
        add_marker_arguments(fields[3], text);
    } else if (letter == 'S' || letter == 'T' || letter == 'F') {
        read_async(letter, fields, names, text, record);
    } else if (letter == 'I' && lc_span_size(fields[2]) > 0) {
        record->item.name = intern(names, undecorate(fields[2], text));
        record->item.category = intern(names, fields[4]);
        add_marker_arguments(fields[3], text);
    } else {
        return letter == 'C' && read_counter(fields, names, record);
    }
    at = fields[1].start;

    /* Only a slice is sure to name the writer's own process. */
    gint32 pid = letter == 'B' ? read_id(&at, fields[1].end) : LC_UNKNOWN_ID;
    record->tgid = record->tgid > 0 ? record->tgid : pid;
    return TRUE;
}

/* The third flag says whether a hard or soft interrupt was being served. */
static LcKernelContext read_context(LcSpan flags)
{
    if (lc_span_size(flags) < 4)
        return LC_CONTEXT_UNKNOWN;
    return g_ascii_isalpha(flags.start[2]) ? LC_CONTEXT_INTERRUPT : LC_CONTEXT_THREAD;
}

void lc_ftrace_make_record(const LcFtraceLine *line, LcNames *names, GString *text, LcKernelRecord *record)
{
    LcSpan event = {line->rest.start, line->rest.start};

    while (event.end < line->rest.end && *event.end != ':' && *event.end != ' ' && *event.end != '(')
        event.end++;
    if (event.end == event.start || *event.start == '<')
        event.end = line->rest.end;

    gboolean has_colon = event.end < line->rest.end && *event.end == ':';
    LcSpan details = {skip_blanks(event.end + has_colon, line->rest.end), line->rest.end};
    gboolean is_marker =
        LC_SPAN_IS(event, "tracing_mark_write") || LC_SPAN_IS(event, "0") || LC_SPAN_IS(event, "print");
    LcSpan marker = details;
    gsize start = lc_kept_text_begin(text);

    *record = (LcKernelRecord){.item = {.time = line->time, .type = LC_ITEM_EVENT, .kind = LC_KIND_OTHER},
                               .tid = line->tid,
                               .tgid = line->tgid,
                               .other = LC_UNKNOWN_ID,
                               .cpu = line->cpu,
                               .context = (guint8)read_context(line->flags)};

    /* trace-cmd puts the writing function, or its address, in front. */
    const char *colon =
        is_marker && *event.start == 'p' ? memchr(details.start, ':', lc_span_size(details)) : NULL;
    if (colon != NULL && (LC_BEGINS_WITH(details.start, colon, "tracing_mark_write") ||
                          LC_BEGINS_WITH(details.start, colon, "0x")))
        marker.start = skip_blanks(colon + 1, details.end);
    if (!is_marker || !read_marker(marker, names, text, record)) {
        record->item.name = intern(names, event);
        record->type = (guint8)lc_kernel_type_of(event.start, lc_span_size(event));
        if (!has_colon && LC_BEGINS_WITH(event.start, event.end, "sys_"))
            record->type = LC_BEGINS_WITH(details.start, details.end, "(")    ? LC_KERNEL_CALL_ENTRY
                           : LC_BEGINS_WITH(details.start, details.end, "->") ? LC_KERNEL_CALL_EXIT
                                                                              : LC_KERNEL_PLAIN;
        read_details(event, details, names, record);
        LC_PAIRS_ADD(text, "details", details.start, lc_span_size(details));
    }
    if (record->item.type == LC_ITEM_EVENT) {
        LC_PAIRS_ADD(text, "task", line->task.start, lc_span_size(line->task));
        LC_PAIRS_ADD(text, "cpu", line->cpu_digits.start, lc_span_size(line->cpu_digits));
        if (lc_span_size(line->flags) > 0)
            LC_PAIRS_ADD(text, "flags", line->flags.start, lc_span_size(line->flags));
    }
    record->name = record->name ? record->name : intern_task(names, line->name);
    record->item.text = lc_kept_text_end(text, start) & LC_KEPT_MASK;
}
