"""`og_wipe`, and the hook that a build with -DOG_YIELD calls."""

from opaquegen.hil.symbolic.claims import SuiteProof, chain

PROOF = SuiteProof(
    chains=(chain("wipe", sampled={"size": (0, 1, 3, 4, 33, 257)}),), hooks=("og_call_hook",)
)
