/* The Common Trace Format, version 1.8, through libbabeltrace2. */
#pragma once

#include "formats/lc-import.h"

#define LC_CTF_METADATA "metadata"

/* Selects the files of every trace in the source's tree. */
gboolean lc_ctf_detect(LcSource *source);
void lc_ctf_import(LcImport *import, const LcSource *source);

/* 1 or 2; or 0 if the file is no CTF metadata. */
int lc_ctf_major_version(const char *path);
