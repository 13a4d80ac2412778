#include "base/lc-json.h"

#include <simdjson.h>
#include <vector>

using namespace simdjson;

static_assert(LC_JSON_PADDING >= SIMDJSON_PADDING, "too little padding");

struct LcJsonParser {
    ondemand::parser parser;
    std::vector<LcJson> tokens;
    bool keeps_escapes = false;
};

static std::string_view trimmed(std::string_view text)
{
    while (!text.empty() && (g_ascii_isspace(text.back()) || text.back() == ','))
        text.remove_suffix(1);
    return text;
}

/* From after the opening quote of a string that is known to end. */
static std::string_view as_written(const char *start)
{
    const char *end = start;

    while (*end != '"')
        end += *end == '\\' ? 2 : 1;
    return {start, static_cast<size_t>(end - start)};
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the caller's `depth`
static bool add(LcJsonParser *self, ondemand::value value, std::string_view key, guint depth);

static bool add_members(LcJsonParser *self, ondemand::object object, guint depth)
{
    for (auto result : object) {
        ondemand::field field;

        if (std::move(result).get(field) != SUCCESS)
            return false;

        std::string_view key = as_written(field.key().raw());
        if (!self->keeps_escapes && key.find('\\') != std::string_view::npos &&
            field.unescaped_key().get(key) != SUCCESS)
            return false;
        if (!add(self, field.value(), key, depth))
            return false;
    }
    return true;
}

static bool add_elements(LcJsonParser *self, ondemand::array array, guint depth)
{
    for (auto result : array) {
        ondemand::value element;

        if (result.get(element) != SUCCESS || !add(self, element, {}, depth))
            return false;
    }
    return true;
}

static bool add(LcJsonParser *self, ondemand::value value, std::string_view key, guint depth)
{
    size_t position = self->tokens.size();
    std::string_view text = value.raw_json_token();
    char first = text.empty() ? ',' : text[0];
    LcJsonType type = first == '"'   ? LC_JSON_STRING
                      : first == '{' ? LC_JSON_OBJECT
                      : first == '[' ? LC_JSON_ARRAY
                                     : LC_JSON_ATOM;
    ondemand::object object;
    ondemand::array array;
    bool is_sound = true;

    self->tokens.push_back({key.data(), nullptr, static_cast<guint32>(key.size()), 0, 0, type});
    if (type == LC_JSON_STRING) {
        text = trimmed(text);
        text = text.substr(1, text.size() - 2);
        is_sound = self->keeps_escapes || text.find('\\') == std::string_view::npos ||
                   value.get_string().get(text) == SUCCESS;
    } else if (type == LC_JSON_ATOM) {
        text = trimmed(text);
        is_sound = g_ascii_isalnum(first) || first == '-';
    } else if (depth == 0) {
        is_sound = type == LC_JSON_OBJECT
                       ? value.get(object) == SUCCESS && object.raw_json().get(text) == SUCCESS
                       : value.get(array) == SUCCESS && array.raw_json().get(text) == SUCCESS;
        text = is_sound ? trimmed(text) : text;
    } else {
        is_sound = type == LC_JSON_OBJECT
                       ? value.get(object) == SUCCESS && add_members(self, object, depth - 1)
                       : value.get(array) == SUCCESS && add_elements(self, array, depth - 1);
        self->tokens[position].n_inner = static_cast<guint32>(self->tokens.size() - position - 1);
        return is_sound;
    }
    self->tokens[position].text = text.data();
    self->tokens[position].size = static_cast<guint32>(text.size());
    return is_sound;
}
// NOLINTEND(misc-no-recursion)

LcJsonParser *lc_json_parser_new(void)
{
    return new LcJsonParser;
}

void lc_json_parser_free(LcJsonParser *parser)
{
    delete parser;
}

const LcJson *lc_json_parse(LcJsonParser *parser, const char *text, gsize size, guint depth,
                            gboolean keeps_escapes)
{
    ondemand::document document;
    ondemand::value root;

    parser->tokens.clear();
    parser->keeps_escapes = keeps_escapes != 0;

    /* No location is left once all is read. */
    bool is_sound = parser->parser.iterate(text, size, size + LC_JSON_PADDING).get(document) == SUCCESS &&
                    document.get_value().get(root) == SUCCESS && add(parser, root, {}, depth) &&
                    document.current_location().error() == OUT_OF_BOUNDS;
    return is_sound ? parser->tokens.data() : nullptr;
}

gsize lc_json_minify(char *text, gsize size)
{
    std::vector<char> small(size + LC_JSON_PADDING);
    size_t length = 0;

    if (minify(text, size, small.data(), length) != SUCCESS)
        return size;
    memcpy(text, small.data(), length);
    return length;
}

const LcJson *lc_json_member(const LcJson *object, const char *key)
{
    if (object == nullptr)
        return nullptr;
    LC_JSON_FOR_EACH(member, object)
    {
        if (member->key != nullptr && std::string_view(member->key, member->key_size) == key)
            return member;
    }
    return nullptr;
}

char *lc_json_dup(const LcJson *token)
{
    return token != nullptr && token->text != nullptr ? g_strndup(token->text, token->size) : g_strdup("");
}
