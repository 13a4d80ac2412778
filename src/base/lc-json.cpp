#include "base/lc-json.h"

/* Its checks of how it is called take a third of the time. */
#define NDEBUG
#include <simdjson.h>
#include <vector>

using namespace simdjson;

static_assert(LC_JSON_PADDING >= SIMDJSON_PADDING, "too little padding");

struct LcJsonParser {
    ondemand::parser parser;
    std::vector<LcJson> tokens;
    size_t n_tokens = 0;
    bool undoes_escapes = false;
};

static inline std::string_view trimmed(std::string_view text)
{
    while (static_cast<guchar>(text.back()) <= ' ' || text.back() == ',')
        text.remove_suffix(1);
    return text;
}

/* simdjson gives only where a key starts. It ends at the last quote before its value. */
static inline std::string_view key_before(const char *start, const char *value)
{
    const char *end = value - 2;

    while (*end != '"')
        end--;
    return {start, static_cast<size_t>(end - start)};
}

static inline bool needs_unescaping(const LcJsonParser *self, std::string_view text)
{
    return self->undoes_escapes && text.find('\\') != std::string_view::npos;
}

/* Half a surrogate pair is valid JSON but no Unicode, so such a string stays as it is written. */
static bool has_known_escapes(std::string_view text)
{
    for (size_t at = 0; (at = text.find('\\', at)) != std::string_view::npos; at += 2) {
        if (strchr("\"\\/bfnrtu", text[at + 1]) == nullptr ||
            (text[at + 1] == 'u' && strspn(&text[at + 2], "0123456789abcdefABCDEF") < 4))
            return false;
    }
    return true;
}

static inline void push(LcJsonParser *self, std::string_view key, std::string_view text, LcJsonType type)
{
    if (G_UNLIKELY(self->n_tokens == self->tokens.size()))
        self->tokens.resize(self->n_tokens + self->n_tokens / 2 + 64);
    self->tokens[self->n_tokens++] = {
        key.data(), text.data(), static_cast<guint32>(key.size()), static_cast<guint32>(text.size()),
        0,          type};
}

// NOLINTBEGIN(misc-no-recursion): no deeper than the caller's `depth`
static bool add_object(LcJsonParser *self, ondemand::value value, std::string_view key, guint depth);
static bool add_array(LcJsonParser *self, ondemand::value value, std::string_view key, guint depth);

simdjson_really_inline static bool add(LcJsonParser *self, ondemand::value &value, std::string_view key,
                                       std::string_view text, guint depth)
{
    char first = text.empty() ? ',' : text[0];

    if (first == '"') {
        text = trimmed(text);
        text = {text.data() + 1, text.size() - 2};
        if (needs_unescaping(self, text) && value.get_string().get(text) != SUCCESS &&
            !has_known_escapes(text))
            return false;
        push(self, key, text, LC_JSON_STRING);
        return true;
    }
    if (first == '{' || first == '[')
        return (first == '{' ? add_object : add_array)(self, value, key, depth);
    if (!g_ascii_isalnum(first) && first != '-')
        return false;
    push(self, key, trimmed(text), LC_JSON_ATOM);
    return true;
}

template <typename Container>
static bool add_whole(LcJsonParser *self, Container container, std::string_view key, LcJsonType type)
{
    std::string_view text;

    if (container.raw_json().get(text) != SUCCESS)
        return false;
    push(self, key, trimmed(text), type);
    return true;
}

static bool add_object(LcJsonParser *self, ondemand::value value, std::string_view key, guint depth)
{
    size_t position = self->n_tokens;
    ondemand::object object;

    if (value.get(object) != SUCCESS)
        return false;
    if (depth == 0)
        return add_whole(self, object, key, LC_JSON_OBJECT);
    push(self, key, {}, LC_JSON_OBJECT);
    for (auto result : object) {
        if (result.error() != SUCCESS)
            return false;

        ondemand::field &field = result.value_unsafe();
        std::string_view text = field.value().raw_json_token();
        std::string_view name = key_before(field.key().raw(), text.data());
        if ((needs_unescaping(self, name) && field.unescaped_key().get(name) != SUCCESS) ||
            !add(self, field.value(), name, text, depth - 1))
            return false;
    }
    self->tokens[position].n_inner = static_cast<guint32>(self->n_tokens - position - 1);
    return true;
}

static bool add_array(LcJsonParser *self, ondemand::value value, std::string_view key, guint depth)
{
    size_t position = self->n_tokens;
    ondemand::array array;

    if (value.get(array) != SUCCESS)
        return false;
    if (depth == 0)
        return add_whole(self, array, key, LC_JSON_ARRAY);
    push(self, key, {}, LC_JSON_ARRAY);
    for (auto result : array) {
        if (result.error() != SUCCESS ||
            !add(self, result.value_unsafe(), {}, result.value_unsafe().raw_json_token(), depth - 1))
            return false;
    }
    self->tokens[position].n_inner = static_cast<guint32>(self->n_tokens - position - 1);
    return true;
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

    parser->n_tokens = 0;
    parser->undoes_escapes = keeps_escapes == 0 && memchr(text, '\\', size) != nullptr;

    /* No location is left once all is read. */
    bool is_sound = parser->parser.iterate(text, size, size + LC_JSON_PADDING).get(document) == SUCCESS &&
                    document.get_value().get(root) == SUCCESS &&
                    add(parser, root, {}, root.raw_json_token(), depth) &&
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
