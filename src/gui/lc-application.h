#pragma once

#include "gui/lc-settings.h"

/* Call it before GTK starts. Each run has its own window; nothing goes through a session bus. */
GtkApplication *lc_application_new(void);

/* Waits for what is still being written. */
void lc_application_finish(void);
