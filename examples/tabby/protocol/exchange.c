#include "exchange.h"

#include "blake2b.h"

uint32_t masking_point(og_snowshoe_point *e, const uint8_t verifier[80])
{
    blake2b hash;
    uint8_t digest[32];

    blake2b_start(&hash, sizeof digest, NULL, 0);
    blake2b_add(&hash, verifier, 64 + 8);
    blake2b_finish(&hash, digest);
    const uint32_t exists = og_snowshoe_elligator(e, digest);
    wipe(digest, sizeof digest);
    return exists;
}

void mask(uint8_t masked[64], const uint8_t k[32], const og_snowshoe_point *e)
{
    uint8_t digits[32];
    og_snowshoe_point point;

    og_order_recode(digits, k);
    og_snowshoe_multiply_generator(&point, digits);
    og_snowshoe_add(&point, &point, e);
    og_snowshoe_encode(masked, &point);
    wipe(digits, sizeof digits);
    wipe(&point, sizeof point);
}

uint32_t unmask(og_snowshoe_point *out, const uint8_t masked[64], const og_snowshoe_point *e)
{
    og_snowshoe_point four_e;

    /* P may lie outside the subgroup, where the addition law has exceptions. 4P does not. */
    const uint32_t is_valid = og_snowshoe_decode(out, masked);
    og_snowshoe_times_four(out, out);
    og_snowshoe_times_four(&four_e, e);
    og_snowshoe_subtract(out, out, &four_e);
    wipe(&four_e, sizeof four_e);
    return is_valid;
}

void binding_scalar(uint8_t h[32], const uint8_t x_masked[64], const uint8_t y_masked[64])
{
    blake2b hash;
    uint8_t digest[64];

    blake2b_start(&hash, sizeof digest, NULL, 0);
    blake2b_add(&hash, x_masked, 64);
    blake2b_add(&hash, y_masked, 64);
    blake2b_finish(&hash, digest);
    (void)og_order_reduce(h, digest); /* nobody can find points that make it zero */
}

void proofs(uint8_t both[64], const og_snowshoe_point *e, const uint8_t x_masked[64],
            const uint8_t y_masked[64], const uint8_t server_key[64], const og_snowshoe_point *z)
{
    blake2b hash;
    uint8_t encoding[128];

    blake2b_start(&hash, 64, NULL, 0);
    og_snowshoe_encode_extended(encoding, e);
    blake2b_add(&hash, encoding, 128);
    blake2b_add(&hash, x_masked, 64);
    blake2b_add(&hash, y_masked, 64);
    blake2b_add(&hash, server_key, 64);
    og_snowshoe_encode(encoding, z);
    blake2b_add(&hash, encoding, 64);
    blake2b_finish(&hash, both);
    wipe(encoding, sizeof encoding);
}
