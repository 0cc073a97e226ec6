/* Specification, sections 7.3, 7.6 and 7.7. */
#include "common.h"

#if PICNIC_SCHEME != 1

#include "challenge.h"

static bool test_and_set(uint32_t *bits, uint32_t index) {
    const bool was_set = bits[index / 32] >> (index % 32) & 1;
    bits[index / 32] |= (uint32_t)1 << (index % 32);
    return was_set;
}

/* Returns false if the instance was opened already. */
static bool open_instance(struct challenge *challenge, uint32_t instance) {
    if (test_and_set(challenge->hot, tree_leaf(INSTANCE_TREE, instance))) {
        return false;
    }
    for (unsigned height = 1; height <= INSTANCE_DEPTH; height++) {
        test_and_set(challenge->hot, tree_ancestor(INSTANCE_TREE, instance, height));
    }
    return true;
}

static uint32_t sent_in_place_of(struct tree_shape tree, uint32_t node) {
    return tree_has_lone_leaf(tree, node) ? tree_last(tree, 0) : node;
}

/* Leaves first, and within a height in the order in which the instances were drawn. Nodes are
 * marked hot for the while, so that none is taken twice. */
static void list_seed_nodes(struct challenge *challenge) {
    challenge->cover = 0;
    for (unsigned height = 0; height < INSTANCE_DEPTH; height++) {
        for (size_t index = 0; index < PICNIC_OPENED; index++) {
            const uint32_t node = tree_sibling(
                tree_ancestor(INSTANCE_TREE, challenge->drawn[index].instance, height));
            if (node <= tree_last(INSTANCE_TREE, height) && !test_and_set(challenge->hot, node)) {
                challenge->seed_nodes[challenge->cover++] = node;
            }
        }
    }
    for (size_t index = 0; index < challenge->cover; index++) {
        const uint32_t node = challenge->seed_nodes[index];
        challenge->hot[node / 32] ^= (uint32_t)1 << (node % 32);
        challenge->seed_nodes[index] = sent_in_place_of(INSTANCE_TREE, node);
    }
}

/* The largest subtrees without an opened instance, from left to right. */
static void list_merkle_nodes(struct challenge *challenge) {
    size_t count = 0;
    for (uint32_t leaf = 0, width = 1; leaf < PICNIC_INSTANCES; leaf += width, width = 1) {
        uint32_t node = tree_leaf(INSTANCE_TREE, leaf);
        if (!challenge_is_hot(challenge, node)) {
            for (; !challenge_is_hot(challenge, tree_parent(node)); width *= 2) {
                node = tree_parent(node);
            }
            challenge->merkle_nodes[count++] = node;
        }
    }
}

static size_t hot_nodes_before(const struct challenge *challenge, uint32_t node) {
    size_t count = (size_t)__builtin_popcount(challenge->hot[node / 32] & ~(~0U << (node % 32)));
    for (size_t word = 0; word < node / 32; word++) {
        count += (size_t)__builtin_popcount(challenge->hot[word]);
    }
    return count;
}

/* Everything that follows from `drawn` and `hot`. */
static void complete(struct challenge *challenge) {
    const size_t inner = hot_nodes_before(challenge, tree_first(INSTANCE_TREE, 0));
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        const uint32_t leaf = tree_leaf(INSTANCE_TREE, challenge->drawn[index].instance);
        challenge->ascending[hot_nodes_before(challenge, leaf) - inner] = challenge->drawn[index];
    }
    list_seed_nodes(challenge);
    list_merkle_nodes(challenge);
}

struct chunk_reader {
    uint8_t digest[DIGEST_BYTES];
    unsigned used_bits;
};

/* The next chunk that is below `bound`. Its first bit has the lowest weight. */
static uint16_t draw_below(struct chunk_reader *reader, uint32_t bound, unsigned bits) {
    uint32_t chunk = bound;
    while (chunk >= bound) {
        if (reader->used_bits + bits > 8 * DIGEST_BYTES) {
            challenge_next_digest(reader->digest);
            reader->used_bits = 0;
        }
        chunk = 0;
        for (unsigned bit = 0; bit < bits; bit++, reader->used_bits++) {
            const uint32_t byte = reader->digest[reader->used_bits / 8];
            chunk |= (byte >> (7 - reader->used_bits % 8) & 1) << bit;
        }
    }
    return (uint16_t)chunk;
}

void challenge_expand(struct challenge *challenge, const uint8_t digest[DIGEST_BYTES]) {
    struct chunk_reader reader = {.used_bits = 0};
    memcpy(reader.digest, digest, DIGEST_BYTES);
#if PICNIC_SCHEME == 3
    memcpy(challenge->digest, digest, DIGEST_BYTES);
#endif
    memset(challenge->hot, 0, sizeof challenge->hot);
    for (size_t index = 0; index < PICNIC_OPENED;) {
        challenge->drawn[index].instance = draw_below(&reader, PICNIC_INSTANCES, INSTANCE_DEPTH);
        index += open_instance(challenge, challenge->drawn[index].instance);
    }
    /* The parties start on a digest of their own. */
    reader.used_bits = 8 * DIGEST_BYTES;
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        challenge->drawn[index].hidden_party = draw_below(&reader, PICNIC_PARTIES, PARTY_DEPTH);
    }
    complete(challenge);
}

#if PICNIC_SCHEME == 3

/* Picnic3 stores the digest. */

void challenge_store(uint8_t stored[CHALLENGE_BYTES], const struct challenge *challenge) {
    memcpy(stored, challenge->digest, DIGEST_BYTES);
}

bool challenge_load(struct challenge *challenge, const uint8_t stored[CHALLENGE_BYTES]) {
    challenge_expand(challenge, stored);
    return true;
}

bool challenge_matches(struct challenge *scratch, const uint8_t digest[DIGEST_BYTES],
                       const uint8_t stored[CHALLENGE_BYTES]) {
    (void)scratch;
    return memcmp(digest, stored, DIGEST_BYTES) == 0;
}

#else

/* Picnic2 stores the instances, then their hidden parties, in two bytes each. */

static struct opened_instance stored_entry(const uint8_t stored[CHALLENGE_BYTES], size_t index) {
    struct opened_instance entry;
    memcpy(&entry.instance, stored + 2 * index, 2);
    memcpy(&entry.hidden_party, stored + 2 * (PICNIC_OPENED + index), 2);
    return entry;
}

void challenge_store(uint8_t stored[CHALLENGE_BYTES], const struct challenge *challenge) {
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        memcpy(stored + 2 * index, &challenge->drawn[index].instance, 2);
        memcpy(stored + 2 * (PICNIC_OPENED + index), &challenge->drawn[index].hidden_party, 2);
    }
}

bool challenge_load(struct challenge *challenge, const uint8_t stored[CHALLENGE_BYTES]) {
    memset(challenge->hot, 0, sizeof challenge->hot);
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        challenge->drawn[index] = stored_entry(stored, index);
        const uint32_t instance = challenge->drawn[index].instance;
        if (instance >= PICNIC_INSTANCES || challenge->drawn[index].hidden_party > LAST_PARTY ||
            !open_instance(challenge, instance)) {
            return false;
        }
    }
    complete(challenge);
    return true;
}

bool challenge_matches(struct challenge *scratch, const uint8_t digest[DIGEST_BYTES],
                       const uint8_t stored[CHALLENGE_BYTES]) {
    challenge_expand(scratch, digest);
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        const struct opened_instance entry = stored_entry(stored, index);
        if (entry.instance != scratch->drawn[index].instance ||
            entry.hidden_party != scratch->drawn[index].hidden_party) {
            return false;
        }
    }
    return true;
}

#endif

void instance_layout_for(struct instance_layout *layout, uint32_t hidden_party) {
    layout->node_count = 0;
    for (unsigned height = 0; height < PARTY_DEPTH; height++) {
        const uint32_t node = tree_sibling(tree_ancestor(PARTY_TREE, hidden_party, height));
        if (node <= tree_last(PARTY_TREE, height)) {
            layout->nodes[layout->node_count++] = sent_in_place_of(PARTY_TREE, node);
        }
    }
    layout->aux = (size_t)layout->node_count * SEED_BYTES;
    layout->masked_key = layout->aux + (hidden_party == LAST_PARTY ? 0 : AUX_BYTES);
    layout->broadcast = layout->masked_key + BLOCK_BYTES;
    layout->commitment = layout->broadcast + BROADCAST_BYTES;
    layout->end = layout->commitment + (size_t)DIGEST_BYTES;
}

size_t response_bytes(const struct challenge *challenge) {
    size_t length = instances_offset(challenge);
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        struct instance_layout layout;
        instance_layout_for(&layout, challenge->ascending[index].hidden_party);
        length += layout.end;
    }
    return length;
}

bool response_padding_is_zero(const struct challenge *challenge, const uint8_t *response) {
    const uint8_t *instance = response + instances_offset(challenge);
    unsigned padding = 0;
    for (size_t index = 0; index < PICNIC_OPENED; index++) {
        struct instance_layout layout;
        instance_layout_for(&layout, challenge->ascending[index].hidden_party);
        if (layout.aux != layout.masked_key) {
            padding |= padding_of(instance + layout.aux, AUX_BITS);
        }
        padding |= padding_of(instance + layout.masked_key, LOWMC_BITS);
        padding |= padding_of(instance + layout.broadcast, BROADCAST_BITS);
        instance += layout.end;
    }
    return padding == 0;
}

#endif
