/* A hash table from 64-bit numbers to 64-bit numbers other than 0. It needs only libc, so that
 * the recorder can use it, and has no call in its lookups. A zeroed one is empty. */
#pragma once

#include "config.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    uint64_t key;
    uint64_t value; /* 0 in a free slot */
} LcMapSlot;

typedef struct {
    LcMapSlot *slots;
    size_t n_slots; /* a power of two */
    size_t count;
} LcMap;

/* Spreads a number's differences over the high bits. */
static inline uint64_t lc_mix(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15);
}

static inline size_t lc_map_home(const LcMap *map, uint64_t key)
{
    return (size_t)(lc_mix(key ^ key >> 32) >> 32) & (map->n_slots - 1);
}

static inline LcMapSlot *lc_map_probe(const LcMap *map, uint64_t key)
{
    size_t position = lc_map_home(map, key);

    while (map->slots[position].value != 0 && map->slots[position].key != key)
        position = (position + 1) & (map->n_slots - 1);
    return &map->slots[position];
}

/* 0 if the key is absent. */
static inline uint64_t lc_map_get(const LcMap *map, uint64_t key)
{
    return map->count > 0 ? lc_map_probe(map, key)->value : 0;
}

/* Aborts when memory runs out, as GLib's containers do. */
static inline void lc_map_set(LcMap *map, uint64_t key, uint64_t value)
{
    if (map->count >= map->n_slots / 2) {
        LcMap old = *map;

        map->n_slots = old.n_slots > 0 ? old.n_slots * 2 : 16;
        map->slots = calloc(map->n_slots, sizeof *map->slots);
        if (map->slots == NULL)
            abort();
        for (size_t i = 0; i < old.n_slots; i++) {
            if (old.slots[i].value != 0)
                *lc_map_probe(map, old.slots[i].key) = old.slots[i];
        }
        free(old.slots);
    }

    LcMapSlot *slot = lc_map_probe(map, key);
    map->count += slot->value == 0;
    *slot = (LcMapSlot){key, value};
}

/* Removes a key, and returns its value or 0. */
static inline uint64_t lc_map_take(LcMap *map, uint64_t key)
{
    LcMapSlot *slot = map->count > 0 ? lc_map_probe(map, key) : NULL;

    if (slot == NULL || slot->value == 0)
        return 0;

    uint64_t value = slot->value;
    size_t mask = map->n_slots - 1;
    size_t hole = (size_t)(slot - map->slots);
    for (size_t next = (hole + 1) & mask; map->slots[next].value != 0; next = (next + 1) & mask) {
        if (((next - lc_map_home(map, map->slots[next].key)) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
    return value;
}

static inline void *lc_map_get_pointer(const LcMap *map, uint64_t key)
{
    return (void *)(uintptr_t)lc_map_get(map, key);
}

static inline void lc_map_set_pointer(LcMap *map, uint64_t key, const void *pointer)
{
    lc_map_set(map, key, (uintptr_t)pointer);
}

static inline void *lc_map_take_pointer(LcMap *map, uint64_t key)
{
    return (void *)(uintptr_t)lc_map_take(map, key);
}

/* `free_value` is for a map of pointers, and may be NULL. */
static inline void lc_map_clear(LcMap *map, void (*free_value)(void *))
{
    for (size_t i = 0; free_value != NULL && i < map->n_slots; i++) {
        if (map->slots[i].value != 0)
            free_value((void *)(uintptr_t)map->slots[i].value);
    }
    free(map->slots);
    *map = (LcMap){0};
}
