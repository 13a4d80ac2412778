#include "support/lc-mpi-testing.h"

#include "trace/lc-collective.h"

gboolean lc_test_has(gboolean is_built, const char *programs)
{
    g_auto(GStrv) names = g_strsplit(programs, " ", -1);

    for (GStrv name = names; *name != NULL && is_built; name++) {
        g_autofree char *path = g_find_program_in_path(*name);

        if (path == NULL) {
            g_test_skip_printf("%s is not installed", *name);
            return FALSE;
        }
    }
    if (!is_built)
        g_test_skip("this build lacks that part");
    return is_built;
}

void lc_test_assert_messages(const LcTrace *trace, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (LcEventId event = 0; event < trace->totals->n_events; event++) {
        LcLinks links = lc_trace_links(trace, event, LC_PAST);

        for (guint32 i = 0; i < links.count; i++) {
            if (lc_trace_is_event(trace, lc_links_at(&links, i)))
                g_string_append_printf(
                    text, "%s>%s%s ", lc_trace_event_name(trace, lc_links_at(&links, i)).text,
                    lc_trace_event_name(trace, event).text, lc_trace_is_uncertain(trace, event) ? "?" : "");
        }
    }
    g_assert_cmpstr(text->str, ==, expected);
}

void lc_test_assert_warnings(const LcTrace *trace, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (LcCause cause = 0; cause < LC_N_CAUSES; cause++) {
        if (trace->totals->warnings[cause].count > 0)
            g_string_append_printf(text, "%s ", lc_cause_name(cause));
    }
    g_assert_cmpstr(text->str, ==, expected);
}

char *lc_test_describe_flow(const LcTrace *trace, guint32 collective)
{
    const LcCollective *operation = lc_trace_collective(trace, collective);
    const LcMember *members = lc_collective_members(trace, operation);
    GString *text = g_string_new(NULL);

    for (const LcMember *member = members; member < members + operation->n_members; member++) {
        g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint32));

        if (member->leave != LC_NO_EVENT)
            g_array_append_val(open, member->leave);
        for (guint i = 0; i < open->len; i++) {
            guint32 node = g_array_index(open, guint32, i);
            LcLinks links = lc_trace_links(trace, node, LC_PAST);

            for (guint32 k = 0; k < links.count && (i == 0 || !lc_trace_is_event(trace, node)); k++)
                g_array_append_vals(open, &(guint32){lc_links_at(&links, k)}, 1);
        }
        g_array_sort(open, lc_compare_uint32);
        g_string_append(text, member > members ? "," : "");
        for (guint i = 0; i < open->len; i++) {
            guint32 node = g_array_index(open, guint32, i);

            if (lc_trace_is_event(trace, node) && node != member->enter && node != member->leave &&
                (i == 0 || node != g_array_index(open, guint32, i - 1)))
                g_string_append_printf(text, "%u", lc_trace_process_of(trace, node));
        }
    }
    return g_string_free(text, FALSE);
}

void lc_test_assert_converts(const char *path)
{
    g_autoptr(LcTrace) trace = lc_test_load(path);

    lc_test_expect(0, "", "rm -rf as-nope as-otf2; lightcone convert '%s' --to nope -o as-nope", path);

    g_autoptr(LcTrace) nope = lc_test_load(lc_test_path("as-nope"));
    g_assert_cmpuint(nope->totals->n_messages, ==, trace->totals->n_messages);
    g_assert_true(lc_trace_is_complete(nope));
#ifdef HAVE_OTF2
    lc_test_expect(0, "", "lightcone convert '%s' --to otf2 -o as-otf2", path);
    lc_test_expect(0, "", "otf2-print -Werror -A as-otf2/traces.otf2 2>&1 >/dev/null");
    lc_test_expect(0, "",
                   "lightcone clocks --vector '%s' >first && lightcone clocks --vector as-otf2 | cmp - first",
                   path);

    g_autoptr(LcTrace) otf2 = lc_test_load(lc_test_path("as-otf2"));
    g_assert_cmpuint(otf2->totals->n_messages, ==, trace->totals->n_messages);
    g_assert_cmpuint(otf2->totals->n_collectives, ==, trace->totals->n_collectives);
    g_assert_cmpuint(otf2->totals->n_blocked, ==, trace->totals->n_blocked);
    g_assert_cmpuint(otf2->totals->n_marks - otf2->totals->n_marks_of[LC_TRACK_SLICES], ==,
                     trace->totals->n_marks - trace->totals->n_marks_of[LC_TRACK_SLICES]);
    g_assert_cmpuint(otf2->totals->n_marks_of[LC_TRACK_SLICES], >=,
                     trace->totals->n_marks_of[LC_TRACK_SLICES]);
#endif
}
