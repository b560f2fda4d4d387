/* Nothing here branches, even on failure, so check_constant_time can treat every byte as secret. */
#include <string.h>

#include "exchange.h"

uint32_t tabby_server_challenge(tabby_server *state, uint8_t challenge[80],
                                const uint8_t verifier[80], const uint8_t random[64])
{
    uint32_t status = require(TABBY_OK, og_order_reduce(state->x, random), TABBY_ERR_RANDOM);
    status = require(status, og_snowshoe_decode(&state->verifier, verifier), TABBY_ERR_VERIFIER);
    status = require(status, masking_point(&state->e, verifier), TABBY_ERR_VERIFIER);
    mask(state->challenge, state->x, &state->e);
    state->is_waiting = 1;
    memcpy(challenge, state->challenge, 64);
    memcpy(challenge + 64, verifier + 64, 16);

    keep_if(is_ok(status), state, sizeof *state);
    keep_if(is_ok(status), challenge, 80);
    return status;
}

uint32_t tabby_server_finish(tabby_server *state, uint8_t proof[32], const uint8_t response[96],
                             const uint8_t server_key[64])
{
    static const uint8_t zero[32];
    struct {
        og_snowshoe_point y, v, z;
        uint8_t h[32], xh[32], x_digits[32], xh_digits[32], proofs[64];
    } work;

    uint32_t status = require(TABBY_OK, state->is_waiting & 1, TABBY_ERR_STATE);
    status = require(status, unmask(&work.y, response, &state->e), TABBY_ERR_POINT);

    /* Z = x 4(Y' - E) + xh 4V */
    binding_scalar(work.h, state->challenge, response);
    og_order_multiply_add(work.xh, state->x, work.h, zero);
    og_order_recode(work.x_digits, state->x);
    og_order_recode(work.xh_digits, work.xh);
    og_snowshoe_times_four(&work.v, &state->verifier);
    og_snowshoe_multiply_two(&work.z, work.x_digits, &work.y, work.xh_digits, &work.v);

    proofs(work.proofs, &state->e, state->challenge, response, server_key, &work.z);
    status = require(status, are_equal(work.proofs, response + 64, 32), TABBY_ERR_PROOF);
    memcpy(proof, work.proofs + 32, 32);

    keep_if(is_ok(status), proof, 32);
    wipe(&work, sizeof work);
    wipe(state, sizeof *state);
    return status;
}
