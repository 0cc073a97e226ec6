/* Elements to and from bytes: packed strings, lowest bit first, and draws from a sponge. */
#ifndef BISCUIT_PACKING_H
#define BISCUIT_PACKING_H

#include "field.h"
#include "xof.h"

/* Writes elements `index` to `index + count` of a string. It keeps those before and clears the rest
 * of its last byte, so a string must be written from left to right. */
#define pack ENGINE_NAMESPACE(pack)
void pack(uint8_t *string, size_t index, const element *in, size_t count);

/* Reads only the bytes that hold these elements, and writes exactly `count`. */
#define unpack ENGINE_NAMESPACE(unpack)
void unpack(element *out, const uint8_t *string, size_t index, size_t count);

/* Whether a whole string of `count` elements has only residues and zero padding. It reveals
 * nothing else about the string. */
#define is_well_packed ENGINE_NAMESPACE(is_well_packed)
MUST_CHECK int is_well_packed(const uint8_t *string, size_t count);

/* Absorbs a vector as a packed string of its own. */
#define absorb_packed ENGINE_NAMESPACE(absorb_packed)
void absorb_packed(struct xof *xof, const element *in, size_t count);

#define draw ENGINE_NAMESPACE(draw)
void draw(element *out, struct xof *xof, size_t count);

#if !FIELD_IS_BINARY
/* Moves the residues among `count` candidates to the front, and counts them. The array must be
 * PADDED(). Which candidates are thrown away is made public: it says nothing about the others. */
#define keep_residues ENGINE_NAMESPACE(keep_residues)
size_t keep_residues(element *candidates, size_t count);
#endif

#endif
