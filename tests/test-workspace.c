/* Workspace files. Those in tests/data are as releases wrote them, and must always open whole. */
#include "support/lc-testing.h"

#include "diagram/lc-workspace.h"

#define VERSION_1 "'" SOURCE_FOLDER "/tests/data/version-1.lightcone'"

static void test_version_1(void)
{
    lc_test_copy_sample("halo");
    lc_test_expect(0, "", "cp " VERSION_1 " old.lightcone");

    g_autoptr(LcWorkspace) workspace = lc_workspace_read(lc_test_path("old.lightcone"), NULL);
    g_assert_cmpstr(workspace->trace_path, ==, lc_test_path("halo"));
    g_assert_cmpuint(workspace->rows->row_of_process[4], ==, LC_NO_ROW);
    g_assert_cmpuint(workspace->rows->row_of_process[2], ==, 1);
    g_assert_true(lc_style_get_call(&workspace->style, "MPI_\xff").is_hidden);
    g_assert_cmpstr(lc_bookmarks_find(workspace->bookmarks, (LcEventPlace){1, 7})->note, ==,
                    "Größe < 8\nsecond line");

    g_assert_true(lc_workspace_write(workspace, lc_test_path("new.lightcone"), NULL));
    lc_test_expect(0, "",
                   "sed 's|path=\"[^\"]*\"|path=\"/nowhere/halo\"|' new.lightcone | diff - old.lightcone");
}

static void test_command_line(void)
{
    lc_test_copy_sample("halo");
    lc_test_expect(0, "", "(printf '\\357\\273\\277'; sed 's/$/\\r/' " VERSION_1 ") >work.LIGHTCONE");
    lc_test_expect(0, "time_unit\tns\n", "lightcone info work.LIGHTCONE | grep time_unit");
    lc_test_expect(0, "5\n1, 2\n0\n3\n",
                   "lightcone export work.LIGHTCONE -o x.svg 2>/dev/null && xmllint --xpath "
                   "'//*[@class=\"name\"]/text()' x.svg");
    lc_test_expect(0, "1\n", "grep -c 'class=\"bookmark\"' x.svg");
}

static void test_unreadable_files_stay(void)
{
    static const char *const cases[][2] = {
        {"s/version=\"1\"/version=\"2\"/", "has version 2 and this Lightcone reads up to 1"},
        {"$d", "line 14"},
        {"s/5 1+2/5 1+7/", "line 5: “rows”"},
        {"s/to=\"400\"/to=\"nan\"/", "line 4: “to”"},
        {"s/<selected/<chosen/", "line 10: “chosen”"},
        {"s/1:7/1/", "“event”"},
        {"1a <!DOCTYPE x [<!ENTITY a \"b\">]>", "not a Lightcone workspace"},
        {"d", "bad.lightcone"},
    };
    g_autoptr(LcWorkspace) workspace = lc_workspace_new();

    workspace->trace_path = g_strdup("anywhere");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        lc_test_expect(0, "", "sed '%s' " VERSION_1 " | tee before >bad.lightcone", cases[i][0]);
        g_assert_false(lc_workspace_write(workspace, lc_test_path("bad.lightcone"), &error));
        lc_assert_contains(error->message, cases[i][1]);
        lc_test_expect(0, "", "cmp before bad.lightcone");
    }
}

static void test_merging_keeps_both_notes(void)
{
    g_autoptr(GArray) own = lc_bookmarks_new();
    g_autoptr(GArray) others = lc_bookmarks_new();

    lc_bookmarks_set(own, (LcEventPlace){1, 1}, "mine");
    lc_bookmarks_set(others, (LcEventPlace){1, 1}, "yours");
    lc_bookmarks_set(others, (LcEventPlace){0, 5}, "");
    lc_bookmarks_merge(own, others);
    lc_bookmarks_merge(own, others);
    g_assert_cmpuint(own->len, ==, 2);
    g_assert_cmpstr(g_array_index(own, LcBookmark, 1).note, ==, "mine / yours");
}

int main(int argc, char **argv)
{
    lc_test_init(&argc, &argv);
    lc_test_add("/workspace/version-1", test_version_1);
    lc_test_add("/workspace/command-line", test_command_line);
    lc_test_add("/workspace/unreadable-files-stay", test_unreadable_files_stay);
    lc_test_add("/workspace/merging-keeps-both-notes", test_merging_keeps_both_notes);
    return g_test_run();
}
