/* Finds where in the program a call was made. The recording gets a module and an address within
 * it, which `lightcone record` later turns into a file and a line. */
#include "recorder/lc-recorder.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#define LONGEST_BUILD_ID 64

typedef enum { UNSEEN, PROGRAM, BINDING, PYTHON } Role;

typedef struct {
    uintptr_t address;
    uintptr_t base;
    const char *path;
    char build_id[2 * LONGEST_BUILD_ID + 1];
} Module;

static LcMap roles;         /* by return address */
static LcMap numbers;       /* by key_of() → 1 + the site's number */
static LcMap bound_numbers; /* likewise, by the caller within a binding too */
static LcMap distances;     /* by a binding's key_of() → where the program's return address lies */
static uint64_t n_sites;

static uint64_t key_of(const LcCall *call, uint64_t place)
{
    return place * LC_N_CALLS + call->id;
}

static void read_build_id(Module *module, const uint8_t *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t content = at + sizeof *note + ((note->n_namesz + 3) & ~3U);

        at = content + ((note->n_descsz + 3) & ~3U);
        for (size_t i = 0;
             note->n_type == NT_GNU_BUILD_ID && at <= size && i < note->n_descsz && i < LONGEST_BUILD_ID; i++)
            (void)snprintf(module->build_id + 2 * i, 3, "%02x", notes[content + i]);
    }
}

static int inspect_module(struct dl_phdr_info *info, size_t size __attribute__((unused)), void *data)
{
    Module *module = data;
    bool holds_address = false;

    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++)
        holds_address |=
            part->p_type == PT_LOAD && module->address - info->dlpi_addr - part->p_vaddr < part->p_memsz;
    if (!holds_address)
        return 0;
    module->base = info->dlpi_addr;
    module->path = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
        if (part->p_type == PT_NOTE)
            read_build_id(module, (const uint8_t *)(info->dlpi_addr + part->p_vaddr), part->p_memsz);
    }
    return 1;
}

static Module find_module(uintptr_t address)
{
    Module module = {.address = address, .path = ""};

    dl_iterate_phdr(inspect_module, &module);
    return module;
}

static Role role_of(uintptr_t address)
{
    static const char *const bindings[] = {"/libmpi_",    "/libmpichfort", "/libmpichcxx",
                                           "/libmpifort", "/libmpicxx",    "/libboost_mpi"};
    Role role = (Role)lc_map_get(&roles, address);

    if (role != UNSEEN)
        return role;

    const char *path = find_module(address).path;
    role = strstr(path, "/mpi4py/") != NULL ? PYTHON : PROGRAM;
    for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++)
        role = strstr(path, bindings[i]) != NULL ? BINDING : role;
    lc_map_set(&roles, address, role);
    return role;
}

static uint64_t put_site(const LcCall *call, const char *path, const char *build_id, uint64_t address,
                         uint64_t line)
{
    char whole_path[PATH_MAX];
    uint64_t offset = lc_journal_offset();

    lc_put(LC_RECORD_SITE);
    lc_put(le64toh(lc_journal.header->last_site));
    lc_put_text(lc_call_names[call->id]);
    lc_put_text(realpath(path, whole_path) ? whole_path : path);
    lc_put_text(build_id);
    lc_put(address);
    lc_put(line);
    lc_journal_commit();
    if (lc_journal.is_open)
        lc_journal.header->last_site = htole64(offset);
    return ++n_sites;
}

static uint64_t number_address(const LcCall *call, uintptr_t address)
{
    uint64_t number = lc_map_get(&numbers, key_of(call, address));

    if (number == 0) {
        Module module = find_module(address);

        /* The return address belongs to whatever follows the call. */
        number = put_site(call, module.path, module.build_id, address - module.base - 1, 0);
        lc_map_set(&numbers, key_of(call, address), number);
    }
    return number;
}

typedef struct {
    uintptr_t caller;
    bool has_passed_caller;
    uintptr_t address;
    uintptr_t stack; /* as it was when the program made the call */
} Walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *data)
{
    Walk *walk = data;
    uintptr_t address = _Unwind_GetIP(frame);

    walk->has_passed_caller |= address == walk->caller;
    if (!walk->has_passed_caller || role_of(address) == BINDING)
        return _URC_NO_REASON;
    walk->address = address;
    walk->stack = _Unwind_GetCFA(frame);
    return _URC_END_OF_STACK;
}

#define NO_DISTANCE UINT64_MAX

/* Unwinding through a Fortran or C++ binding takes a microsecond, so the place of the return
 * address on the stack is remembered. It is believed only where it holds an address that
 * unwinding has found before, and never again once the binding's frames have changed size. */
static uint64_t number_bound_call(const LcCall *call)
{
    uint64_t binding = key_of(call, (uintptr_t)call->caller);
    uint64_t distance = lc_map_get(&distances, binding);
    uint64_t number =
        distance != 0 && distance != NO_DISTANCE
            ? lc_map_get(&bound_numbers, lc_mix(binding) + *(const uintptr_t *)((uintptr_t)call + distance))
            : 0;

    if (number != 0)
        return number;

    Walk walk = {.caller = (uintptr_t)call->caller, .address = (uintptr_t)call->caller};
    _Unwind_Backtrace(visit_frame, &walk);

    const uintptr_t *slot = (const uintptr_t *)walk.stack - 1;
    uint64_t found =
        walk.stack != 0 && *slot == walk.address ? (uintptr_t)slot - (uintptr_t)call : NO_DISTANCE;
    number = number_address(call, walk.address);
    lc_map_set(&distances, binding, distance == 0 || distance == found ? found : NO_DISTANCE);
    lc_map_set(&bound_numbers, lc_mix(binding) + walk.address, number);
    return number;
}

/* These are all in Python's stable interface, from 3.10 on. */
#define PYTHON_CALLS(X)                                      \
    X(int, Py_IsInitialized, void)                           \
    X(int, PyGILState_Ensure, void)                          \
    X(void, PyGILState_Release, int)                         \
    X(void *, PyEval_GetFrame, void)                         \
    X(int, PyFrame_GetLineNumber, void *)                    \
    X(void *, PyFrame_GetCode, void *)                       \
    X(void *, PyObject_GetAttrString, void *, const char *)  \
    X(const char *, PyUnicode_AsUTF8AndSize, void *, void *) \
    X(void, PyErr_Clear, void)                               \
    X(void, Py_DecRef, void *)

#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
static struct {
    PYTHON_CALLS(DECLARE)
} python;

static bool find_python(void)
{
    static bool has_looked;
    static bool is_whole = true;

#define FIND(Result, name, ...) \
    is_whole &= (python.name = (Result(*)(__VA_ARGS__))dlsym(RTLD_DEFAULT, #name)) != NULL;
    if (!has_looked) {
        PYTHON_CALLS(FIND)
    }
    has_looked = true;
    return is_whole && python.Py_IsInitialized();
}

/* Needs both locks. The code object of a new site is kept alive, so that no other takes its address. */
static uint64_t number_frame(const LcCall *call, void *frame)
{
    static LcMap python_numbers;
    void *code = python.PyFrame_GetCode(frame);
    uint64_t line = (uint32_t)python.PyFrame_GetLineNumber(frame);
    uint64_t key = lc_mix((uintptr_t)code) + key_of(call, line);
    uint64_t number = lc_map_get(&python_numbers, key);

    if (number != 0) {
        python.Py_DecRef(code);
        return number;
    }

    void *name = python.PyObject_GetAttrString(code, "co_filename");
    const char *file = name ? python.PyUnicode_AsUTF8AndSize(name, NULL) : NULL;
    if (file == NULL)
        python.PyErr_Clear();
    number = put_site(call, file ? file : "", "", 0, line);
    python.Py_DecRef(name);
    lc_map_set(&python_numbers, key, number);
    return number;
}

/* A thread that holds the interpreter's lock may be waiting for ours, so that one is taken first. */
static uint64_t number_python_call(const LcCall *call)
{
    lc_recorder_unlock();

    int state = python.PyGILState_Ensure();
    void *frame = python.PyEval_GetFrame();
    lc_recorder_lock();

    uint64_t number = frame ? number_frame(call, frame) : number_address(call, (uintptr_t)call->caller);
    python.PyGILState_Release(state);
    return number;
}

uint64_t lc_site_number(const LcCall *call)
{
    Role role = role_of((uintptr_t)call->caller);

    if (role == BINDING)
        return number_bound_call(call) - 1;
    if (role == PYTHON && find_python())
        return number_python_call(call) - 1;
    return number_address(call, (uintptr_t)call->caller) - 1;
}
