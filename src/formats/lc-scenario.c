#include "formats/lc-scenario.h"

#define LINES_TO_TRY 20
#define LONGEST_TRIED 1024

/* PROCESS VERB [MESSAGE] [LABEL], cut out of the line in place. */
typedef struct {
    const char *process; /* empty for a blank line or a comment */
    const char *verb;
    const char *message;
    const char *label;
    int kind; /* an LcKind, or -1 for an unknown verb */
} Statement;

typedef struct {
    Statement statement;
    guint number; /* of its line in the file */
    LcItemRef ref;
    guint send; /* 1 + the step that a receive takes, or 0 */
} Step;

typedef struct {
    LcImport *import;
    guint32 scope;
    GArray *steps;
    GHashTable *lines; /* by folded name: 1 + a line of the timeline */
    GHashTable *sends; /* likewise: 1 + a step */
    guint32 first_line;
} Scenario;

static char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, " \t");
    char *end = word + strcspn(word, " \t");

    *rest = *end != '\0' ? end + 1 : end;
    *end = '\0';
    return word;
}

static Statement parse_statement(char *line)
{
    static const struct {
        const char *verb;
        LcKind kind;
    } verbs[] = {{"send", LC_KIND_SEND},    {"sends", LC_KIND_SEND},    {"recv", LC_KIND_RECV},
                 {"receive", LC_KIND_RECV}, {"receives", LC_KIND_RECV}, {"local", LC_KIND_OTHER}};
    Statement statement = {.kind = -1, .message = ""};

    for (char *mark = line; (mark = strchr(mark, '#')) != NULL; mark++) {
        if (mark == line || g_ascii_isspace(mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    statement.process = take_word(&line);
    statement.verb = take_word(&line);
    for (gsize i = 0; i < G_N_ELEMENTS(verbs); i++) {
        if (g_ascii_strcasecmp(statement.verb, verbs[i].verb) == 0)
            statement.kind = (int)verbs[i].kind;
    }
    if (statement.kind != LC_KIND_OTHER)
        statement.message = take_word(&line);
    statement.label = g_strstrip(line);
    return statement;
}

/* Mistakes must not keep it from being recognised. */
LcLikeness lc_scenario_sniff(const char *head, const char *end, const LcReadOptions *options G_GNUC_UNUSED)
{
    guint n_lines = 0;
    guint n_good = 0;

    for (; head < end && n_lines < LINES_TO_TRY; head = MIN(lc_line_end(head, end) + 1, end)) {
        g_autofree char *line = g_strndup(head, (gsize)MIN(lc_line_end(head, end) - head, LONGEST_TRIED));
        Statement statement = parse_statement(g_strchomp(line));

        n_lines += *statement.process != '\0';
        n_good += statement.kind >= 0;
    }
    return n_good == 0 ? LC_UNLIKE : n_good * 2 >= n_lines ? LC_LIKELY : LC_POSSIBLE;
}

static char *fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);

    return strcmp(valid, name) == 0 ? g_utf8_casefold(name, -1) : g_ascii_strdown(name, -1);
}

G_GNUC_PRINTF(3, 4) static gboolean fail(const Scenario *scenario, guint line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lc_import_fail(scenario->import, LC_ERROR_UNREADABLE, _("line %u: %s"), line, message);
    return FALSE;
}

static Step *step_at(const Scenario *scenario, guint position)
{
    return &g_array_index(scenario->steps, Step, position);
}

static guint32 find_line(Scenario *scenario, const char *name)
{
    LcTimeline *timeline = scenario->import->timeline;
    g_autofree char *key = fold(name);
    guint32 line = GPOINTER_TO_UINT(g_hash_table_lookup(scenario->lines, key));

    if (line == 0) {
        line = lc_timeline_add_line(timeline, scenario->import->file) + 1;
        lc_timeline_name_line(timeline, line - 1, name, NULL, (gint64[LC_N_SORT_KEYS]){scenario->scope});
        g_hash_table_insert(scenario->lines, g_steal_pointer(&key), GUINT_TO_POINTER(line));
    }
    return line - 1;
}

static gboolean add_step(Scenario *scenario, Step step)
{
    LcImport *import = scenario->import;
    const Statement *statement = &step.statement;
    g_autofree char *key = fold(statement->message);
    guint earlier =
        statement->kind == LC_KIND_SEND ? GPOINTER_TO_UINT(g_hash_table_lookup(scenario->sends, key)) : 0;

    if (*statement->verb == '\0')
        return fail(scenario, step.number, _("“%s” needs a verb: send, recv or local"), statement->process);
    if (statement->kind < 0)
        return fail(scenario, step.number, _("“%s” is not send, recv or local"), statement->verb);
    if (statement->kind != LC_KIND_OTHER && *statement->message == '\0')
        return fail(scenario, step.number, _("“%s” needs the name of a message"), statement->verb);
    if (earlier != 0)
        return fail(scenario, step.number, _("%s was already sent on line %u"), statement->message,
                    step_at(scenario, earlier - 1)->number);

    g_autofree char *name = g_strconcat(
        statement->message, *statement->message && *statement->label ? " " : "", statement->label, NULL);
    LcItem item = {.type = LC_ITEM_EVENT,
                   .kind = (guint)statement->kind & 7,
                   .needs_message = statement->kind == LC_KIND_SEND,
                   .is_untimed = TRUE,
                   .name = lc_builder_intern(import->builder, name),
                   .site = lc_timeline_add_site(import->timeline,
                                                lc_builder_intern(import->builder, import->file),
                                                (gint32)step.number)};
    step.ref = lc_timeline_add(import->timeline, find_line(scenario, statement->process), &item);
    g_array_append_val(scenario->steps, step);
    if (statement->kind == LC_KIND_SEND)
        g_hash_table_insert(scenario->sends, g_steal_pointer(&key), GUINT_TO_POINTER(scenario->steps->len));
    return TRUE;
}

static gboolean find_sends(const Scenario *scenario)
{
    LcMap received = {0};
    gboolean is_sound = TRUE;

    for (guint i = 0; is_sound && i < scenario->steps->len; i++) {
        Step *step = step_at(scenario, i);
        g_autofree char *key = fold(step->statement.message);

        if (step->statement.kind != LC_KIND_RECV)
            continue;
        step->send = GPOINTER_TO_UINT(g_hash_table_lookup(scenario->sends, key));

        guint64 receipt = (guint64)step->send << 32 | step->ref.line;
        if (step->send == 0)
            is_sound =
                fail(scenario, step->number, _("%s is received, but never sent"), step->statement.message);
        else if (lc_map_get(&received, receipt) != 0)
            is_sound =
                fail(scenario, step->number, _("%s already received %s on line %u"), step->statement.process,
                     step->statement.message, (guint)lc_map_get(&received, receipt));
        lc_map_set(&received, receipt, step->number);
    }
    lc_map_clear(&received, NULL);
    return is_sound;
}

/* A search back through each step's causes, which meets a step on its own path only in a cycle. */
static gboolean check_is_possible(const Scenario *scenario)
{
    enum { UNSEEN, ON_PATH, POSSIBLE };
    guint count = scenario->steps->len;
    g_autofree guint8 *states = g_new0(guint8, count + 1);
    g_autofree guint *previous = g_new0(guint, count + 1); /* like `send` */
    g_autofree guint *latest = g_new0(guint, g_hash_table_size(scenario->lines) + 1);
    g_autofree guint *path = g_new0(guint, count + 1);

    states[0] = POSSIBLE;
    for (guint step = 1; step <= count; step++) {
        previous[step] = latest[step_at(scenario, step - 1)->ref.line - scenario->first_line];
        latest[step_at(scenario, step - 1)->ref.line - scenario->first_line] = step;
    }
    for (guint first = 1; first <= count; first++) {
        path[0] = first;
        for (guint length = 1; length > 0;) {
            guint step = path[length - 1];
            guint cause =
                states[previous[step]] != POSSIBLE ? previous[step] : step_at(scenario, step - 1)->send;

            if (states[cause] == ON_PATH) {
                while (step_at(scenario, path[length - 1] - 1)->send != cause)
                    cause = path[--length];

                const Step *receive = step_at(scenario, path[length - 1] - 1);
                return fail(scenario, receive->number,
                            _("%s cannot be received here: its send on line %u comes only after this"),
                            receive->statement.message, step_at(scenario, cause - 1)->number);
            }
            states[step] = states[cause] == POSSIBLE ? POSSIBLE : ON_PATH;
            if (states[cause] == POSSIBLE)
                length--;
            else
                path[length++] = cause;
        }
    }
    return TRUE;
}

gboolean lc_scenario_import(LcImport *import, LcInput *input)
{
    g_autoptr(GString) text = lc_import_read_text(input);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Scenario scenario = {import, ++import->timeline->n_scopes, steps, lines,
                         sends,  import->timeline->lines->len};
    guint number = 0;

    /* As in text copied from a web page. */
    if (text != NULL)
        g_string_replace(text, "\u00a0", " ", 0);
    for (gsize start = 0, end; text != NULL && start < text->len; start = end + 1) {
        end = (gsize)(lc_line_end(text->str + start, text->str + text->len) - text->str);
        text->str[end] = '\0';

        Step step = {.statement = parse_statement(text->str + start), .number = ++number};
        if (*step.statement.process != '\0' && !add_step(&scenario, step))
            return TRUE;
    }
    if (!find_sends(&scenario) || !check_is_possible(&scenario))
        return TRUE;
    for (guint i = 0; i < steps->len; i++) {
        if (step_at(&scenario, i)->send != 0)
            lc_timeline_connect(import->timeline, step_at(&scenario, step_at(&scenario, i)->send - 1)->ref,
                                step_at(&scenario, i)->ref);
    }
    lc_builder_want_labels(import->builder);
    return TRUE;
}
