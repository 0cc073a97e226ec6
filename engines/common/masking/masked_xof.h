/* The sponge of xof.h on masked values: init, absorb, finish, then squeeze or reveal.
 * With MASKED_HASHING 0 it decodes its input, hashes it in the clear and encodes the output. */
#ifndef MASKED_XOF_H
#define MASKED_XOF_H

#include <stdbool.h>

#include "masked_keccak.h"
#include "xof.h"

/* Where a leak of single bits would matter. Half masking leaves the other end in the clear. */
enum sensitivity {
    SENSITIVE_INPUT,  /* the output is public: masked_xof_reveal alone may follow */
    SENSITIVE_OUTPUT, /* the input is plain: only masked_xof_absorb_plain may follow */
    SENSITIVE_BOTH,
};

struct masked_xof {
#if MASKED_HASHING == MASKED_HASHING_NONE
    struct xof plain;
#else
    struct masked_state state;
    size_t offset; /* bytes of the current block absorbed, or squeezed */
    enum sensitivity sensitivity;
    bool is_encoded;      /* otherwise the first share is the state */
    bool block_is_shared; /* otherwise its second share is zero */
#endif
    uint64_t block[SHARES][XOF_RATE_WORDS];
};

#define masked_xof_init ENGINE_NAMESPACE(masked_xof_init)
void masked_xof_init(struct masked_xof *xof, enum sensitivity sensitivity);

/* The first `length` bytes of `in`. */
#define masked_xof_absorb ENGINE_NAMESPACE(masked_xof_absorb)
void masked_xof_absorb(struct masked_xof *xof, struct encoding in, size_t length);

#define masked_xof_absorb_plain ENGINE_NAMESPACE(masked_xof_absorb_plain)
void masked_xof_absorb_plain(struct masked_xof *xof, const uint8_t *in, size_t length);

#define masked_xof_finish ENGINE_NAMESPACE(masked_xof_finish)
void masked_xof_finish(struct masked_xof *xof);

/* The next whole words of output, in shares. */
#define masked_xof_squeeze ENGINE_NAMESPACE(masked_xof_squeeze)
void masked_xof_squeeze(struct masked_xof *xof, struct encoding out, size_t words);

/* The same in the clear. */
#define masked_xof_reveal ENGINE_NAMESPACE(masked_xof_reveal)
void masked_xof_reveal(struct masked_xof *xof, uint64_t *out, size_t words);

#endif
