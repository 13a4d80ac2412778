/* The library that `lightcone record` preloads into every process of a command. It knows no MPI:
 * at the first MPI call it sees which library the program uses, and loads the recorder that was
 * built for that one. Launchers, shells and other programs are left alone.
 *
 * It defines the PMPI names too, since the Fortran bindings call those. */
#include "config.h"

#include "formats/lc-recording-layout.h"
#include "recorder/lc-calls.h"
#include "recorder/lc-say.h"
#include "recorder/lc-thread.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CALL_NAME(Name, ...) "PMPI_" #Name,
static const char *const profiling_names[LC_N_CALLS] = {LC_CALLS(CALL_NAME)};

static const char *names[LC_N_CALLS];
static _Atomic LcFunction entries[LC_N_CALLS];

_Thread_local LcThread lc_recorder_thread;

/* A symbol that only the libraries with that binary interface have. */
static const struct {
    const char *symbol;
    const char *recorder;
} families[] = {
    {"ompi_mpi_comm_world", "lightcone-recorder-openmpi.so"},
    {"MPIR_Dup_fn", "lightcone-recorder-mpich.so"},
};

static void *open_owner(const void *address, int flags)
{
    Dl_info place;

    return address != NULL && dladdr(address, &place)
               ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | flags)
               : NULL;
}

/* A module of an interpreter keeps its libraries to itself, so they are reached through it. */
static void *find_symbol(const char *name, const void *caller)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    void *module = symbol ? NULL : open_owner(caller, 0);

    if (module != NULL)
        symbol = dlsym(module, name);
    return symbol != NULL && open_owner(symbol, 0) != open_owner(names, 0) ? symbol : NULL;
}

static LcAttachFunc load_recorder(void *library)
{
    Dl_info self;
    char path[PATH_MAX];

    for (size_t i = 0; i < sizeof families / sizeof *families && dladdr(names, &self); i++) {
        const char *slash = strrchr(self.dli_fname, '/');

        if (dlsym(library, families[i].symbol) == NULL)
            continue;
        (void)snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - self.dli_fname) : 0,
                       self.dli_fname, families[i].recorder);

        void *recorder = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
        if (recorder != NULL)
            return (LcAttachFunc)dlsym(recorder, LC_ATTACH_NAME);
        lc_say(LC_TEXT("this program is not recorded: %s"), dlerror());
        return NULL;
    }
    lc_say("%s", LC_TEXT("this program is not recorded: its MPI library is neither Open MPI nor MPICH"));
    return NULL;
}

static void attach(const void *caller)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_attached;
    LcFunction found[LC_N_CALLS];

    pthread_mutex_lock(&lock);
    if (!is_attached) {
        /* The recorder links to no MPI library, and finds its symbols in the program's. */
        void *library = open_owner(find_symbol("PMPI_Init", caller), RTLD_GLOBAL);

        /* Stand-ins for MPI, in serial builds, have no profiling names. */
        for (int id = 0; id < LC_N_CALLS; id++) {
            names[id] = profiling_names[id] + 1;
            found[id] =
                (LcFunction)(library ? dlsym(library, profiling_names[id]) : find_symbol(names[id], caller));
        }

        LcAttachFunc recorder =
            library && getenv(LC_RECORDING_FOLDER_VARIABLE) ? load_recorder(library) : NULL;
        if (recorder != NULL)
            recorder(names, found);
        for (int id = 0; id < LC_N_CALLS; id++)
            entries[id] = found[id];
        is_attached = true;
    }
    pthread_mutex_unlock(&lock);
}

static inline LcFunction find_entry(LcCallId id, const void *caller)
{
    if (__builtin_expect(entries[id] == NULL, 0))
        attach(caller);
    return entries[id];
}

#define WORD(type, name) uintptr_t name
#define EXPORTED __attribute__((visibility("default")))

#define DEFINE(Name, before, after, ...)                                                                \
    EXPORTED int PMPI_##Name(LC_EACH(WORD, __VA_ARGS__));                                               \
    EXPORTED int MPI_##Name(LC_EACH(WORD, __VA_ARGS__)) __attribute__((alias("PMPI_" #Name)));          \
    int PMPI_##Name(LC_EACH(WORD, __VA_ARGS__))                                                         \
    {                                                                                                   \
        const void *caller = __builtin_return_address(0);                                               \
                                                                                                        \
        return ((int (*)(LC_EACH(WORD, __VA_ARGS__), const void *))find_entry(LC_CALL_##Name, caller))( \
            LC_EACH(LC_NAME_OF, __VA_ARGS__), caller);                                                  \
    }
LC_CALLS(DEFINE)
