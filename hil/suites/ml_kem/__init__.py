"""ML-KEM-768 (FIPS 203)."""

from pathlib import Path
from random import Random

from opaquegen.hil.calls.script import ByteSource, Caller, SessionKeys, drawing
from opaquegen.hil.kit.case import Check
from opaquegen.hil.kit.inputs import flip
from opaquegen.hil.kit.recorder import MeteredParty, Recorder, require_equal_keys
from opaquegen.hil.kit.suite import Scenario, Section, Suite
from opaquegen.hil.suites.ml_kem.cases import fixed_cases
from opaquegen.hil.suites.ml_kem.encodings import RECODE
from opaquegen.hil.suites.ml_kem.functions import DECAPSULATE, ENCAPSULATE, KEYGEN, OPERATIONS


def exchange(owner: Caller, sender: Caller, source: ByteSource | None = None) -> SessionKeys:
    """`owner` makes a key pair, and `sender` encapsulates to it."""
    source = source or Random(0).randbytes
    keys = drawing(owner, OPERATIONS, source)(KEYGEN)
    sent = drawing(sender, OPERATIONS, source)(ENCAPSULATE, public_key=keys["public_key"])
    received = owner(DECAPSULATE, ciphertext=sent["ciphertext"], private_key=keys["private_key"])
    return received["secret"], sent["secret"]


def _random_case(check: Check, random: Random) -> None:
    """Half of the ciphertexts have one bit changed."""
    keys = check(KEYGEN, random=random.randbytes(64))
    sent = check(ENCAPSULATE, public_key=keys["public_key"], random=random.randbytes(32))
    ciphertext = sent["ciphertext"]
    if random.getrandbits(1):
        ciphertext = flip(ciphertext, random.randrange(len(ciphertext)), random.randrange(8))
    check(DECAPSULATE, ciphertext=ciphertext, private_key=keys["private_key"])


def _bench(bench: Recorder) -> None:
    party = MeteredParty(bench)
    require_equal_keys("ML-KEM", exchange(party, party))


SUITE = Suite(
    "ml_kem",
    OPERATIONS | {RECODE.name: RECODE},
    fixed_cases,
    {"ML-KEM": _random_case},
    (Scenario("ml-kem", exchange),),
    Section("ml_kem", _bench),
    folder=Path(__file__).parent,
)
