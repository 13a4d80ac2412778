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

static guint64 read_number(Dwarf_Die *scope, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(scope, name, &attribute), &number);
    return number;
}

/* Where the function at that address was called, if it was inlined and its name has this part. */
static const char *find_call(Dwarf_Die *unit, Dwarf_Line *row, const char *name_part, gint32 *line,
                             guint32 *column)
{
    g_autofree Dwarf_Die *scopes = NULL;
    Dwarf_Files *files;
    Dwarf_Addr address = 0;

    dwarf_lineaddr(row, &address);
    for (int i = 0, count = dwarf_getscopes(unit, address, &scopes); i < count; i++) {
        const char *name =
            dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine ? dwarf_diename(&scopes[i]) : NULL;

        if (name != NULL && strstr(name, name_part) != NULL && dwarf_getsrcfiles(unit, &files, NULL) == 0) {
            *line = (gint32)read_number(&scopes[i], DW_AT_call_line);
            *column = (guint32)read_number(&scopes[i], DW_AT_call_column);
            return dwarf_filesrc(files, read_number(&scopes[i], DW_AT_call_file), NULL, NULL);
        }
    }
    return NULL;
}

char *lc_debug_info_find(LcDebugInfo *info, guint64 address, const char *wrapper, gint32 *line,
                         guint32 *column)
{
    Dwarf_Die *unit;
    Dwarf_Line *row = find_line(info, address, &unit);
    const char *file = row && wrapper ? find_call(unit, row, wrapper, line, column) : NULL;
    int own_column = 0;

    if (file == NULL && row != NULL) {
        file = dwarf_linesrc(row, NULL, NULL);
        dwarf_lineno(row, line);
        dwarf_linecol(row, &own_column);
        *column = (guint32)own_column;
    }
    if (file != NULL) {
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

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
