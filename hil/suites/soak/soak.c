#include "soak.h"

#include "call.h"
#include "opaquegen/ristretto255.h"
#include "og_sha512.h"

static void fold(uint8_t digest[64], const uint8_t *data, size_t size)
{
    og_sha512 hash;

    og_sha512_init(&hash);
    og_sha512_update(&hash, digest, 64);
    og_sha512_update(&hash, data, size);
    og_sha512_final(&hash, digest);
}

/* Checks that inverse * from = to. */
static int check_product(const uint8_t inverse[32], const uint8_t from[32], const uint8_t to[32])
{
    uint8_t product[32];
    int status = og_ristretto255_mul(product, inverse, from);

    for (size_t i = 0; status == OG_OK && i < sizeof product; i++) {
        status = product[i] == to[i] ? OG_OK : SOAK_BROKEN;
    }
    return status;
}

static int run_round(soak_chain *chain)
{
    uint8_t round[96];
    uint8_t *const scalar = round, *const inverse = round + 32, *const point = round + 64;

    og_scalar_reduce(scalar, chain->digest);
    og_scalar_invert(inverse, scalar);
    int status = og_ristretto255_mul(point, scalar, chain->point);
    if (status == OG_OK) {
        status = check_product(inverse, point, chain->point);
    }
    fold(chain->digest, round, sizeof round);
    og_scalar_mul(chain->product, chain->product, scalar);
    copy_bytes(chain->point, point, sizeof chain->point);
    return status;
}

void soak_start_adapter(soak_chain *out, og_bytes seed)
{
    og_sha512 hash;

    og_sha512_init(&hash);
    og_sha512_update(&hash, seed.data, seed.size);
    og_sha512_final(&hash, out->digest);
    og_ristretto255_from_hash(out->first, out->digest);
    fold(out->digest, out->first, sizeof out->first);
    copy_bytes(out->point, out->first, sizeof out->point);
    fill_bytes(out->product, 0, sizeof out->product);
    out->product[0] = 1;
}

int soak_rounds_adapter(soak_chain *out, const soak_chain *chain, uint32_t count)
{
    int status = OG_OK;

    copy_bytes(out, chain, sizeof *out);
    for (uint32_t i = 0; status == OG_OK && i < count; i++) {
        status = run_round(out);
    }
    if (status != OG_OK) {
        fill_bytes(out, 0, sizeof *out);
    }
    return status;
}

int soak_finish_adapter(uint8_t digest[64], const soak_chain *chain)
{
    uint8_t inverse[32];

    og_scalar_invert(inverse, chain->product);
    const int status = check_product(inverse, chain->point, chain->first);
    if (status == OG_OK) {
        copy_bytes(digest, chain->digest, sizeof chain->digest);
    } else {
        fill_bytes(digest, 0, sizeof chain->digest);
    }
    return status;
}
