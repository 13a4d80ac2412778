#include "base/lc-xml.h"

static xmlTextWriter *start(xmlOutputWriteCallback write, gpointer target)
{
    xmlTextWriter *xml = xmlNewTextWriter(xmlOutputBufferCreateIO(write, NULL, target, NULL));

    xmlTextWriterStartDocument(xml, NULL, "UTF-8", NULL);
    return xml;
}

static int write_to_sink(void *sink, const char *bytes, int size)
{
    lc_sink_write(sink, bytes, (gsize)size);
    return size;
}

static int write_to_bytes(void *array, const char *bytes, int size)
{
    g_byte_array_append(array, (const guint8 *)bytes, (guint)size);
    return size;
}

xmlTextWriter *lc_xml_new_for_sink(LcSink *sink)
{
    return start(write_to_sink, sink);
}

xmlTextWriter *lc_xml_new_for_bytes(GByteArray *bytes)
{
    return start(write_to_bytes, bytes);
}

void lc_xml_finish(xmlTextWriter *xml)
{
    xmlTextWriterEndDocument(xml);
    xmlFreeTextWriter(xml);
}

void lc_xml_open(xmlTextWriter *xml, const char *name, ...)
{
    va_list attributes;

    xmlTextWriterStartElement(xml, BAD_CAST name);
    va_start(attributes, name);
    for (const char *key; (key = va_arg(attributes, const char *)) != NULL;)
        lc_xml_attribute(xml, key, va_arg(attributes, const char *));
    va_end(attributes);
}

void lc_xml_close(xmlTextWriter *xml)
{
    xmlTextWriterEndElement(xml);
}

void lc_xml_attribute(xmlTextWriter *xml, const char *name, const char *value)
{
    xmlTextWriterWriteAttribute(xml, BAD_CAST name, BAD_CAST value);
}

void lc_xml_text(xmlTextWriter *xml, const char *text)
{
    xmlTextWriterWriteString(xml, BAD_CAST text);
}

void lc_xml_element(xmlTextWriter *xml, const char *name, const char *text)
{
    xmlTextWriterWriteElement(xml, BAD_CAST name, BAD_CAST text);
}
