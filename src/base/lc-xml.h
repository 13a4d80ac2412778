/* libxml2's writer with plain C strings. It escapes all text; a failure to write shows when the
 * sink is committed. */
#pragma once

#include "base/lc-sink.h"

#include <libxml/xmlwriter.h>

/* Start a UTF-8 document. */
xmlTextWriter *lc_xml_new_for_sink(LcSink *sink);
xmlTextWriter *lc_xml_new_for_bytes(GByteArray *bytes);

/* Closes all elements, and frees the writer. */
void lc_xml_finish(xmlTextWriter *xml);

/* Opens an element with attributes, given as names and values up to a NULL. */
void lc_xml_open(xmlTextWriter *xml, const char *name, ...) G_GNUC_NULL_TERMINATED;
void lc_xml_close(xmlTextWriter *xml);

void lc_xml_attribute(xmlTextWriter *xml, const char *name, const char *value);

/* `text` must be valid UTF-8 that XML can hold; see lc_text_visible(). */
void lc_xml_text(xmlTextWriter *xml, const char *text);
void lc_xml_element(xmlTextWriter *xml, const char *name, const char *text);
