/* Searches, against a judgement of every event by itself. */
#include "support/lc-testing.h"

#include "analysis/lc-query.h"

static LcEventSet *search(const LcTrace *trace, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) terms = lc_query_parse(trace, text, &error);

    g_assert_no_error(error);
    return lc_query_run(trace, terms, NULL, NULL);
}

static void check_term(const LcTrace *trace, LcField field, const char *sign, const char *operand)
{
    g_autofree char *text = g_strdup_printf("%s%s\"%s\"", lc_fields[field].key, sign, operand);
    g_autoptr(LcEventSet) found = search(trace, text);
    g_auto(LcRecord) record = {.trace = trace};
    guint32 count = 0;

    for (LcEventId id = 0; id < trace->totals->n_events; id++) {
        lc_record_seek(&record, id);

        LcValue value = lc_record_get(&record, field);
        g_autofree char *shown = lc_value_to_string(value);
        gint64 difference = value.number - g_ascii_strtoll(operand, NULL, 10);
        gboolean expected = (strcmp(shown, operand) == 0) == (strcmp(sign, "=") == 0);

        if (*sign == '<' || *sign == '>')
            expected = value.type != LC_VALUE_NONE &&
                       (difference == 0 ? sign[1] == '=' : (difference < 0) == (*sign == '<'));
        if (lc_event_set_has(found, id) != expected)
            g_error("“%s” is wrong about %s", text, lc_trace_event_name(trace, id).text);
        g_assert_cmpuint(lc_event_set_rank(found, id), ==, count);
        if (expected)
            g_assert_cmpuint(lc_event_set_nth(found, count++), ==, id);
    }
    g_assert_cmpuint(found->count, ==, count);
}

static void test_every_field(void)
{
    static const char *const signs[] = {"=", "!=", "<", "<=", ">", ">="};
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_simulate("random", 3, 4500));
    g_auto(LcRecord) record = {.trace = trace};

    for (LcField field = 0; field < LC_N_FIELDS; field++) {
        for (LcEventId id = 1100; id < 1103; id++) {
            lc_record_seek(&record, id);

            LcValue value = lc_record_get(&record, field);
            g_autofree char *operand =
                lc_value_to_string(id == 1100 && field != LC_FIELD_EVENT ? LC_NO_VALUE : value);
            for (gsize i = 0;
                 i < (*operand != '\0' && value.type == LC_VALUE_NUMBER ? G_N_ELEMENTS(signs) : 2); i++)
                check_term(trace, field, signs[i], operand);
        }
    }
}

static void test_language(void)
{
    static const char *const cases[][2] = {
        {"kind=recv size>1024", "1:0 2:0 3:0 "},
        {" KIND == Recv   size > 1024 ", "1:0 2:0 3:0 "},
        {"2:1", "2:1 "},
        {"iprobe", "0:2 "},
        {"test", "0:2 "},
        {"grid", "0:1 "},
        {"call~bcast process=3", "3:0 "},
        {"'sum.c' line=14", "0:1 "},
        {"partner= kind=test", "0:2 "},
        {"nothing", ""},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        lc_test_expect(0, cases[i][1],
                       "lightcone events traces/nope/big-endian --fields event --where \"%s\" | tail -n +2 | "
                       "tr '\\n' ' '",
                       cases[i][0]);
}

static void test_same_line(void)
{
    g_autoptr(LcTrace) trace = lc_test_load(lc_test_sample("master-workers"));
    g_autoptr(LcEventSet) found = lc_query_same_line(trace, lc_test_event(trace, "0:3"), NULL);

    g_assert_cmpuint(found->count, ==, 9);
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/query/every-field", test_every_field);
    lc_test_add("/query/language", test_language);
    lc_test_add("/query/same-line", test_same_line);
    return g_test_run();
}
