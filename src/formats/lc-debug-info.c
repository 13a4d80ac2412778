#include "formats/lc-debug-info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#define UNUSED G_GNUC_UNUSED

struct LcDebugInfo {
    Dwfl *session;
    Dwfl_Module *module;
    char *build_id;
};

static char *read_build_id(Dwfl_Module *module)
{
    GString *text = g_string_new(NULL);
    const unsigned char *bytes;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bytes, &address);

    for (int i = 0; i < length; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

/* libdw's own search would also ask the servers in DEBUGINFOD_URLS about the user's program. */
static int find_separate_file(Dwfl_Module *module, void **data UNUSED, const char *name UNUSED,
                              Dwarf_Addr base UNUSED, const char *path, const char *link_name,
                              GElf_Word checksum, char **found UNUSED)
{
    g_autofree char *id = read_build_id(module);
    g_autofree char *installed =
        g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + MIN(strlen(id), 2));
    g_autofree char *folder = g_path_get_dirname(path ? path : "");
    g_autofree char *beside = g_build_filename(folder, link_name, NULL);

    /* A link without a checksum is to shared DWARF, which libdw finds by itself. */
    if (link_name != NULL && checksum == 0)
        return -1;

    int fd = open(installed, O_RDONLY | O_CLOEXEC);
    return fd < 0 && g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? open(beside, O_RDONLY | O_CLOEXEC) : fd;
}

LcDebugInfo *lc_debug_info_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_separate_file,
                                             .section_address = dwfl_offline_section_address};
    LcDebugInfo *info = g_new0(LcDebugInfo, 1);

    info->session = dwfl_begin(&callbacks);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        info->module = dwfl_report_elf(info->session, "", path, -1, 0, true);
    dwfl_report_end(info->session, NULL, NULL);
    if (info->module == NULL) {
        lc_debug_info_free(info);
        return NULL;
    }
    info->build_id = read_build_id(info->module);
    return info;
}

void lc_debug_info_free(LcDebugInfo *info)
{
    if (info == NULL)
        return;
    dwfl_end(info->session);
    g_free(info->build_id);
    g_free(info);
}

const char *lc_debug_info_build_id(const LcDebugInfo *info)
{
    return info->build_id;
}

/* Clang writes no index of addresses, so the units are searched. */
static Dwarf_Line *find_line(const LcDebugInfo *info, guint64 address, Dwarf_Die **unit)
{
    Dwarf_Addr bias;

    for (*unit = NULL; (*unit = dwfl_module_nextcu(info->module, *unit, &bias)) != NULL;) {
        if (dwarf_haspc(*unit, address - bias) > 0)
            return dwarf_getsrc_die(*unit, address - bias);
    }
    return NULL;
}

char *lc_debug_info_find(LcDebugInfo *info, guint64 address, gint32 *line, guint32 *column)
{
    Dwarf_Die *unit;
    Dwarf_Line *row = find_line(info, address, &unit);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int own_column = 0;

    if (file != NULL) {
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

        dwarf_lineno(row, line);
        dwarf_linecol(row, &own_column);
        *column = (guint32)own_column;
        return folder != NULL && g_path_is_absolute(folder) ? g_canonicalize_filename(file, folder)
                                                            : g_strdup(file);
    }

    GElf_Sym symbol;
    GElf_Off offset;
    const char *function = dwfl_module_addrinfo(info->module, address, &offset, &symbol, NULL, NULL, NULL);
    return function && offset < symbol.st_size
               ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", function, (guint64)offset)
               : NULL;
}
