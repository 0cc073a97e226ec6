/* OpenSSL 3 dropped these. They answer as every OpenSSL 1 without a FIPS module did. */
#include "support_linkage.h"

SUPPORT_WEAK int FIPS_mode(void) {
    return 0;
}

SUPPORT_WEAK int FIPS_mode_set(int on) {
    return !on;
}
