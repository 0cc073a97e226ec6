/* LowMC: one encryption, and the cipher's linear part on a batch of shares.
 *
 * A group is XOF_LANES states in lane order, and a batch is SLICE_GROUPS groups. MATRIX_KERNEL
 * names the header that multiplies by the tables of lowmc_tables.h. It defines:
 *
 *     slice_from_words, slice_to_words  between a word of each group and its eight byte slices
 *     clear_slices                      sets byte slices to zero
 *     slice_multiply_add                out += table * in, on byte slices
 *     state_multiply_add                the same on one state; may rewrite `out` to a word's end */
#ifndef PICNIC_LOWMC_H
#define PICNIC_LOWMC_H

#include "lowmc_tables.h"
#include "sbox.h"

#define BATCH_LANES (SLICE_GROUPS * XOF_LANES)

#define lowmc_encrypt ENGINE_NAMESPACE(lowmc_encrypt)
void lowmc_encrypt(uint8_t ciphertext[BLOCK_BYTES], const uint8_t key[BLOCK_BYTES],
                   const uint8_t plaintext[BLOCK_BYTES]);

/* The S-boxes' inputs in each round of an encryption; bits beyond the layer are arbitrary. */
#define lowmc_trace ENGINE_NAMESPACE(lowmc_trace)
void lowmc_trace(uint64_t layers[LOWMC_ROUNDS][LAYER_WORDS], const uint8_t key[BLOCK_BYTES],
                 const uint8_t plaintext[BLOCK_BYTES]);

/* What the plaintext and the round constants add to a run, which leaves them out. */
#define lowmc_public_offsets ENGINE_NAMESPACE(lowmc_public_offsets)
void lowmc_public_offsets(lowmc_offsets *offsets, const uint8_t plaintext[BLOCK_BYTES]);

/* A batch on its way through the cipher, with the caller supplying the AND gates' results. Values
 * pass in and out through `block` and `layer`, as bit strings whose padding is zero. */
struct lowmc_run {
    lane_word block[SLICE_GROUPS][BLOCK_WORDS];
    lane_word layer[SLICE_GROUPS][LAYER_WORDS];
    byte_slice state_and_key[2 * BLOCK_BYTES];
    byte_slice spare[BLOCK_BYTES];
};

/* Takes the keys of the first `groups` groups from `block`. */
#define lowmc_start ENGINE_NAMESPACE(lowmc_start)
void lowmc_start(struct lowmc_run *run, unsigned groups);

/* Gives the S-boxes' inputs in `layer`; bits beyond the layer are arbitrary. Rounds count from 0.
 */
#define lowmc_read ENGINE_NAMESPACE(lowmc_read)
void lowmc_read(struct lowmc_run *run, size_t round);

/* Takes the gates' results from `layer` and ends the round. */
#define lowmc_advance ENGINE_NAMESPACE(lowmc_advance)
void lowmc_advance(struct lowmc_run *run, size_t round);

/* Gives the output in `block`. */
#define lowmc_finish ENGINE_NAMESPACE(lowmc_finish)
void lowmc_finish(struct lowmc_run *run);

#if PICNIC_SCHEME == 3
/* Takes the state before the first round from `block`, and gives there the key that leads to it. */
#define lowmc_start_backwards ENGINE_NAMESPACE(lowmc_start_backwards)
void lowmc_start_backwards(struct lowmc_run *run, unsigned groups);

/* Takes the state after a round from `block`, and gives there that round's input plus its shift. */
#define lowmc_step_back ENGINE_NAMESPACE(lowmc_step_back)
void lowmc_step_back(struct lowmc_run *run, size_t round);

#if LAYER_BITS < LOWMC_BITS
/* Adds `block` to the state. */
#define lowmc_add_block ENGINE_NAMESPACE(lowmc_add_block)
void lowmc_add_block(struct lowmc_run *run);
#endif
#endif

#endif
