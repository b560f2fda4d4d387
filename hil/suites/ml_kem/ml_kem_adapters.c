#include "ml_kem_adapters.h"

#include "og_ml_kem_poly.h"

void ml_kem_recode_adapter(uint32_t size, uint8_t *encoded, uint8_t decoded[512],
                           const uint8_t coefficients[512])
{
    og_poly f;

    for (size_t i = 0; i < OG_POLY_COEFFICIENTS; i++) {
        f.c[i] = (int16_t)(coefficients[2 * i] | coefficients[2 * i + 1] << 8);
    }
    if (size == OG_POLY_SIZE(12)) {
        og_poly_encode_12(encoded, &f);
        og_poly_decode_12(&f, encoded);
    } else if (size == OG_POLY_SIZE(10)) {
        og_poly_encode_10(encoded, &f);
        og_poly_decode_10(&f, encoded);
    } else if (size == OG_POLY_SIZE(4)) {
        og_poly_encode_4(encoded, &f);
        og_poly_decode_4(&f, encoded);
    } else if (size == OG_POLY_SIZE(1)) {
        og_poly_encode_1(encoded, &f);
        og_poly_decode_1(&f, encoded);
    }
    for (size_t i = 0; i < OG_POLY_COEFFICIENTS; i++) {
        decoded[2 * i] = (uint8_t)f.c[i];
        decoded[2 * i + 1] = (uint8_t)(f.c[i] >> 8);
    }
}
