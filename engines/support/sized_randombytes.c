/* For an engine that declares randombytes with a size_t length, which a 32-bit core passes in
 * another register. Its manifest defines randombytes as this function. */
#include <stddef.h>

#undef randombytes
/* Not through the header: the engine has one of the same name. */
void randombytes(unsigned char *out, unsigned long long length);

int support_sized_randombytes(unsigned char *out, size_t length) {
    randombytes(out, length);
    return 0;
}
