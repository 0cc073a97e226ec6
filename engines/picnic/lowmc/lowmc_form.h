/* Which form the LowMC tables take; shared by the generator and the engine. */
#ifndef PICNIC_LOWMC_FORM_H
#define PICNIC_LOWMC_FORM_H

/* With w = 3s, a round costs 3wn bit products in the reduced form and 2nn in the direct one.
 * Picnic3 runs the cipher backwards, which needs the whole state of each round. */
#define LOWMC_USES_REDUCED_FORM(scheme, bits, sboxes) ((scheme) != 3 && 9 * (sboxes) < 2 * (bits))

#endif
