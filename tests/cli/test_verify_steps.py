"""`opaquegen verify` proves the steps, and says exactly how far that went."""

import shutil

import pytest

from support.steps import edited_image, with_edits

SMALL = {"only": ["x25519"]}
ZERO_TEST = {r"og_is_zero\(out, 32\)": "og_is_zero(out, 32) | (u[9] == 0x5a)"}


def outcomes(steps):
    return {each["function"]: each["outcome"] for each in steps["functions"] + steps["contracts"]}


@pytest.mark.slow
def test_all_steps_of_the_default_tree_are_proved(opaquegen, tree):
    done = opaquegen("verify", tree(), "--proofs-only", "--steps", "all", "--json")
    steps = done.json["steps"]
    found, by_name = outcomes(steps), {each["function"]: each for each in steps["functions"]}
    claimed = ("og_opaque_client", "og_opaque_server", "og_cpace_", "og_channel_", "og_x25519")
    assert done.status == 0
    assert {found[name] for name in found if name.startswith(claimed)} == {"proved"}
    assert found["og_aucpace_client_login_finish"] == "not proved"
    finish = by_name["og_opaque_client_login_finish"]
    assert {0, 127, 129, 300} <= set(finish["sampled"]["context"])
    assert {"og_sha512_compress", "og_sc_invert", "og_group_mul"} <= set(finish["rests_on"])
    assert len(steps["assumptions"]) == 4
    login = steps["login_bytes"]
    assert login["proved"] + sum(login["unproved"].values()) == login["total"]
    assert login["proved"] >= 0.95 * login["total"]
    assert {found[name] for name in finish["rests_on"]} == {"proved"}
    assert "Proving the steps" in done.err


def test_a_fault_is_named_and_its_counterexample_is_replayed_by_hil(opaquegen, tree, tmp_path):
    copy = shutil.copytree(tree("cortex-m4", "small", **SMALL), tmp_path / "tree")
    source = copy / "src/og_x25519.c"
    source.write_text(with_edits(source.read_text(), ZERO_TEST))
    done = opaquegen("verify", copy, "--steps", "x25519", "--save-failures", "saved")
    assert done.status == 1
    assert "Cannot prove og_x25519: the status is not shown" in done.out
    assert "the status is -5, and the oracle's is 0" in done.out
    assert "were not run" in done.out
    [file] = (tmp_path / "saved").iterdir()
    replayed = opaquegen("hil", copy, "--vectors", file)
    assert (replayed.status, "counterexample to x25519" in replayed.out) == (1, True)


def test_what_is_left_out_is_never_reported_as_proved(opaquegen, tree, tmp_path):
    copy = shutil.copytree(tree("portable", "small", **SMALL), tmp_path / "tree")
    with (copy / "src/og_x25519.c").open("a") as source:
        source.write("/* reviewed */\n")
    done = opaquegen("verify", copy, "--proofs-only", "--steps", "x25519_base")
    assert done.status == 0
    assert "not proved, as the proof was not run: og_wipe, og_x25519." in done.out
    assert "They rest on contracts that are not proved: og_montgomery_mul_clamped." in done.out
    assert "src/og_x25519.c: edited, partly proved" in done.out
    done = opaquegen("verify", copy, "--steps", "x25519,nothing")
    assert (done.status, "no function with a proof begins with og_nothing" in done.err) == (2, True)


@pytest.mark.slow
def test_an_image_is_proved_as_far_as_its_functions_can_be_found(opaquegen, arm_build, tmp_path):
    build = arm_build("cortex-m4", "small", **SMALL)
    done = opaquegen("verify", "--elf", build.elf, "--steps", "all", "--json")
    found = outcomes(done.json["image_steps"])
    assert (done.status, found["og_x25519"], found["og_fe_mul_regs"]) == (0, "proved", "proved")

    faulty = edited_image(build, tmp_path, "og_x25519.c", ZERO_TEST)
    done = opaquegen("verify", "--elf", faulty, "--steps", "x25519")
    assert (done.status, "Cannot prove og_x25519" in done.out) == (1, True)

    global_flag = {r"\bog_montgomery_mul_clamped\(out, scalar, u\);": r"og_calls++; \g<0>"}
    global_flag[r"int og_x25519_body"] = r"unsigned og_calls; \g<0>"
    unusual = edited_image(build, tmp_path, "og_x25519.c", global_flag)
    steps = opaquegen("verify", "--elf", unusual, "--steps", "x25519", "--json").json["image_steps"]
    assert (steps["ok"], outcomes(steps)["og_x25519"]) == (True, "not proved")

    optimised = arm_build("cortex-m4", "small", lto=True, **SMALL)
    done = opaquegen("verify", "--elf", optimised.elf, "--steps", "x25519", "--json")
    assert (done.status, done.json["image_steps"]["ok"]) == (0, True)
    assert outcomes(done.json["image_steps"]).get("og_x25519") != "proved"


@pytest.mark.slow
def test_the_steps_of_the_first_release_are_only_tested(opaquegen, released_tree):
    folder = released_tree("cortex-m4", "small")
    done = opaquegen("verify", folder, "--proofs-only", "--steps", "all")
    assert done.status == 0
    assert "The steps of the tree are not proved: opaquegen 0.1.0 wrote it" in done.out
