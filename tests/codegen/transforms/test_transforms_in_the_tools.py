"""What `analyze` prints of the library's transforms, and that `verify` proves ML-KEM's."""

from opaquegen import codegen
from support.transforms import IN_THE_LIBRARY


def test_analyze_prints_every_transform_with_its_reductions(opaquegen, monkeypatch):
    monkeypatch.setattr(codegen, "analyze_library", lambda **choices: {})  # the formulas are slow
    run = opaquegen("analyze")
    words = " ".join(run.out.split())
    assert run.status == 0
    assert [each.name for each in IN_THE_LIBRARY if f"{each.name}: " not in words] == []
    assert "39,960" in words  # the sum that forces a reduction in ML-KEM's inverse
    assert "Reductions of a coefficient: 128, against 768" in words


def test_verify_proves_both_of_ml_kem_s(opaquegen, tree):
    run = opaquegen("verify", tree(only=("ml_kem",)), "--proofs-only", "--json")
    proved = {proof["symbol"]: proof["proved"] for proof in run.json["proofs"]}
    assert (run.status, proved) == (0, {"og_ml_kem_ntt": True, "og_ml_kem_inverse_ntt": True})
