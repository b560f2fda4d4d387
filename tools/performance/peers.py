"""Other implementations' figures under our cycle model. docs/performance.md gives the method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    name: str
    client_login: int
    client_registration: int | None
    server_login: int | None
    stack: int | None
    flash: int


THESIS = Peer("Zeleňák 2024, assembly", 19_447_000, 7_745_000, None, 3_424, 18_116)
LIBSODIUM = Peer("RFC 9807 on libsodium", 14_048_000, 6_617_000, 9_528_000, 6_152, 75_092)
OPAQUE_PEERS = (
    LIBSODIUM,
    THESIS,
    Peer("Zeleňák 2024, assembly, -Os", 23_158_000, 9_319_000, None, None, 14_284),
    Peer("Zeleňák 2024, C", 67_093_000, 26_261_000, None, None, 17_564),
)

# Other implementations' cycles, keyed by the name of our routine that does the same job.
ROUTINE_PEERS = {
    "og_fe_mul_regs": "174 Lenngren 2020; 152 with the FPU",
    "og_fe_sqr_regs": "109 Lenngren 2020; 103 with the FPU",
    "og_fe_mul": "213 Haase and Labrique 2019; 548 fiat-crypto",
    "og_fe_sqr": "150 Haase and Labrique 2019; 468 fiat-crypto",
    "og_sha512_compress": "8,937 pqm4; 16,557 Monocypher",
    "og_scalar_invert": "964,823 libsodium",
    "og_ristretto255_mul": "1,963,132 libsodium",
    "og_ristretto255_mul_base": "690,197 libsodium",
    "og_x25519": "441,116 Lenngren 2025 (second-hand, not modelled); 548,415 Lenngren 2020; "
    "474,727 with the FPU; 625,386 Haase and Labrique 2019",
}

# The same for a Cortex-M0+.
M0_ROUTINE_PEERS = {
    "og_fe_mul": "1,464 Pornin; 1,459 Düll et al.",
    "og_fe_sqr": "997 Pornin; 1,022 Düll et al.",
    "og_x25519": "3,229,851 Pornin; 3,606,765 Düll et al.; 16,564,437 Monocypher; "
    "3,474,201 Haase and Labrique (reported for an M0, not modelled)",
}

# The bytes of flash that Haase and Labrique report for a Cortex-M0.
M0_AUCPACE_SERVER_FLASH, M0_X25519_FLASH = 11_252, 6_108

# From pqm4's benchmarks.md of May 2025: its build for speed, measured on a Cortex-M4 with an FPU.
PQM4_ML_KEM = {
    "og_ml_kem_768_keygen": 642_000,
    "og_ml_kem_768_encapsulate": 659_000,
    "og_ml_kem_768_decapsulate": 708_000,
}

# Published cycles of signature verification, from hardware.
SIGNATURE_PEERS = {
    "og_ml_dsa_44_verify": "2,123k in 8,048 bytes, Gonzalez; 1,422k in over 12 kB, pqm4",
    "og_ml_dsa_65_verify": "2,416k in over 12 kB, pqm4",
    "og_slh_dsa_sha2_128s_verify": "8,741k in 6,904 bytes, Gonzalez; 7,470k, pqm4",
    "og_slh_dsa_sha2_128f_verify": "26,186k in 7,536 bytes, Gonzalez; 21,900k, pqm4",
}
