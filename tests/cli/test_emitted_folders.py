"""`verify`, `hil`, `bench` and `open_formulas` on an emitted folder."""

import json
import re
import shutil
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from opaquegen.codegen import analyze, emit
from opaquegen.codegen.targets import TARGETS
from opaquegen.errors import CheckFailed, UsageError
from opaquegen.hil import open_device, open_formulas
from opaquegen.hil.cores import CORES
from opaquegen.reference.field import Residue, Truth
from opaquegen.reference.formulas import Bits
from support import p256, random_formulas
from support.builds import toolchain_or_skip
from support.tools import ROOT, needs
from support.user_formulas import Complex, double_power, halve, windows

MERSENNE = 2**127 - 1
ALL = "rotate,double_power,windows,halve"


@pytest.fixture(scope="module")
def shared(built_once):
    """A project: its Python, and the folder `code` that was emitted from that."""

    def build(root):
        shutil.copy(ROOT / "tests/support/user_formulas.py", root / "mine.py")
        references = [f"{root}/mine.py:{name}" for name in ALL.split(",")]
        emit(root / "code", references, modulus=MERSENNE, targets=["all"], wipe=True)

    return built_once("emitted-project", build)


@pytest.fixture
def project(shared, tmp_path):
    """A copy, which also shows that a project can be moved."""
    return shutil.copytree(shared, tmp_path / "project")


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(), count=1)
    assert count
    path.write_text(text)


@pytest.mark.parametrize(
    "target",
    ["cortex-m4", *(pytest.param(t, marks=pytest.mark.slow) for t in TARGETS if t != "cortex-m4")],
)
def test_verify_proves_tests_and_follows_secrets(opaquegen, project, target):
    run = opaquegen("verify", project / "code" / target, "--json")
    assert run.status == 0, run.out
    assert run.json["python"] == [str(project / "mine.py")]
    verdict = run.json["targets"][target]
    proved = " ".join(proof["symbol"] for proof in verdict["proofs"] if proof["proved"])
    assert ("_fe_mul" in proved) == (target != "portable")
    assert ("_windows_run3" in proved) == target.startswith("cortex-m4")
    assert verdict["tested"]["covered"] == ["field", "formulas"]
    assert len(verdict["secrets"]["functions"]) == 6
    assert verdict["secrets"]["wiping_checked"] == (target != "portable")
    assert verdict["changes"] == []


def test_verify_fails_on_wrong_assembly_and_on_changed_python(opaquegen, project):
    edit(project / "code/cortex-m4/stages.S", r"_fe_select_regs", "_fe_add_regs")
    edit(project / "mine.py", r"value \+ 3", "value + 4")
    run = opaquegen("verify", project / "code/cortex-m4", "--proofs-only")
    assert run.status == 1
    assert re.findall(r"Cannot prove \w+?_(rotate_body|windows_run3)", run.out) == [
        "rotate_body",
        "windows_run3",
    ]
    assert "cortex-m4/stages.S is not what would be emitted now: partly proved" in run.out


def total(a, b):
    return a + b


def test_verify_claims_nothing_of_code_that_it_did_not_check(opaquegen, tmp_path):
    emit(tmp_path / "code", [total], targets=["cortex-m4"])
    code = tmp_path / "code/cortex-m4"
    edit(code / "formula.S", r"\Z", "FUNCTION og_extra\n    bx lr\nEND og_extra\n")
    edit(code / "short_names.c", r"out, a, b\)", "out, a, a)")
    (code / "mine.c").write_text("int mine;\n")
    changes = opaquegen("verify", code, "--json").json["targets"]["cortex-m4"]["changes"]
    assert [(each["path"], each["state"], each["coverage"]) for each in changes] == [
        ("cortex-m4/formula.S", "edited", "partly proved"),
        ("cortex-m4/mine.c", "added", "not checked"),
        ("cortex-m4/short_names.c", "edited", "not checked"),
    ]
    assert changes[0]["detail"].endswith(": og_extra")


def test_verify_follows_secrets_through_a_routine_that_no_formula_calls(opaquegen, tmp_path):
    emit(tmp_path / "code", [total], modulus=MERSENNE, targets=["portable"], wipe=True)
    branch = '\n    if (bit) { __asm__ volatile("dsb"); }'
    edit(tmp_path / "code/portable/field_routines.c", r"_fe_negate_if\([^{]*{", rf"\g<0>{branch}")
    run = opaquegen("verify", tmp_path / "code")
    assert run.status == 1
    assert re.findall(r"^(timing|wiping): \w+_fe_(\w+),", run.out, re.M) == [
        ("timing", "negate_if")
    ]
    assert "The programs behind that C are proved" not in run.out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "pattern", "replacement", "complaint"),
    [
        ("drivers.c", "count1 >= 0", "count1 >= 1", "and then one does not"),
        (
            "bits.h",
            "    return bits >>",
            '    if (bits == 77) { __asm__ volatile("dsb"); }\n\\g<0>',
            "timing: ",
        ),
        ("wipe_depths.h", r"(HALVE_DEPTH) .*", r"\1 64", "secret bytes remain in dead stack"),
    ],
)
def test_verify_finds_a_fault_in_the_c(opaquegen, project, file, pattern, replacement, complaint):
    edit(project / "code/cortex-m4" / file, pattern, replacement)
    run = opaquegen("verify", project / "code/cortex-m4")
    assert run.status == 1
    assert complaint in run.out


@pytest.mark.slow
@pytest.mark.parametrize(("target", "compiler"), [("cortex-m4", "gcc"), ("cortex-m0", "clang")])
def test_the_wipe_covers_a_users_unoptimised_image(opaquegen, shared, tmp_path, target, compiler):
    folder = shared / "code" / target
    core = CORES[TARGETS[target].core]
    toolchain = toolchain_or_skip(compiler, level="0", core=core)
    image = toolchain.build(sorted(folder.glob("*.[cS]")), tmp_path / "image.elf")
    run = opaquegen("verify", folder, "--elf", image, "--json")
    assert run.status == 0, run.out
    functions = run.json["targets"][target]["secrets"]["functions"]
    assert all(0 < each["stack_used"] < each["stack_wiped"] for each in functions)


@pytest.mark.slow
def test_an_image_must_have_the_folders_assembly(opaquegen, tmp_path):
    (tmp_path / "f.py").write_text("def f(a, b):\n    return a * b + a\n")
    (tmp_path / "g.py").write_text("def f(a, b):\n    return a * b + b\n")
    toolchain = toolchain_or_skip("gcc")
    for name in "fg":
        emit(name, [f"{name}.py:f"], modulus=MERSENNE, targets=["cortex-m4"])
        sources = sorted((tmp_path / name).glob("cortex-m4/*.[cS]"))
        toolchain.build(sources, tmp_path / f"{name}.elf")
    needs("arm-none-eabi-objcopy")
    hide = ["--wildcard", "--strip-symbol=*_fe_add_regs", "f.elf", "hidden.elf"]
    subprocess.run(["arm-none-eabi-objcopy", *hide], check=True)
    for image, status, words in [
        ("f.elf", 0, "assembly functions, unchanged"),
        ("g.elf", 1, "_f is not the one in"),
        ("hidden.elf", 1, "_fe_add_regs, which it has no symbol for"),
    ]:
        run = opaquegen("verify", "f/cortex-m4", "--elf", image)
        assert (run.status, words in " ".join(run.out.split())) == (status, True), run


@pytest.mark.parametrize(
    "board",
    [
        "host",
        *(pytest.param(b, marks=pytest.mark.slow) for b in ("qemu", "powerpc", "nucleo-g071rb")),
    ],
)
def test_hil_runs_it_on_any_board(opaquegen, shared, tmp_path, board):
    needs(*{"qemu": ["qemu-system-arm"], "powerpc": ["qemu-ppc"]}.get(board, []))
    if board.startswith("nucleo"):  # a physical board, for which it is only built
        run = opaquegen(
            "hil", shared / "code", "--board", board, "--build-only", "--save-firmware", "."
        )
        assert run.status == 0 and (tmp_path / "firmware.bin").is_file()
        return
    run = opaquegen("hil", shared / "code", "--board", board, "--json")
    assert run.status == 0, run.out
    assert {*ALL.split(","), "fe_mul", "fe_from_bytes"} <= run.json["operations"].keys()
    assert all(sum(each["passed"].values()) == 35 for each in run.json["operations"].values())


@pytest.mark.slow
def test_hil_saves_a_failure_that_can_be_replayed(opaquegen, project, shared):
    edit(project / "mine.py", r"value \+ 3", "value + 4")
    run = opaquegen("hil", project / "code", "--board", "host", "--json")
    assert (run.status, [each["operation"] for each in run.json["failures"]]) == (1, ["windows"])
    replay = "--board", "host", "--vectors", run.json["failure_file"]
    assert opaquegen("hil", project / "code", *replay).status == 1
    assert opaquegen("hil", shared / "code", *replay).status == 0


def test_bench_times_the_field_and_the_formulas(opaquegen, shared):
    run = opaquegen("bench", shared / "code", "--json")
    assert run.status == 0, run.out
    cycles = {row["name"]: row["cycles"]["value"] for row in run.json["rows"]}
    predicted = analyze(lambda a, b: a * b, modulus=MERSENNE).cycles
    assert cycles["fe_mul_regs"] == predicted < cycles["fe_mul"]
    assert cycles["double_power"] > 20 * 7 * cycles["fe_sqr_regs"]


@pytest.mark.slow
def test_bench_on_a_board(opaquegen, shared):
    needs("qemu-system-arm")
    run = opaquegen("bench", shared / "code", "--board", "qemu", "--only", "formulas", "--json")
    assert run.status == 0, run.out
    assert [row["name"] for row in run.json["rows"]][:4] == ALL.split(",")


def test_a_device_is_called_as_the_python_is(tmp_path):
    emit(tmp_path, [double_power, windows, halve], modulus=MERSENNE, targets=["cortex-m4"])
    with open_formulas(tmp_path, cycles=True) as device:
        a = Complex(Residue(3, MERSENNE), Residue(0, MERSENNE))
        power = device.call(double_power, a, (0, 1), k=100, m=Bits(2, 24))
        assert power == Complex(Residue(-(3**100), MERSENNE), 0)
        assert device.cycles > 10_000 and device.stack > 0 and device.modulus == MERSENNE
        assert device.call("fe_from_bytes", b"\xff" * 16) == (1, Truth(False))
        assert isinstance(device.check(windows, 5, 0xABC)[0], Truth)
        for arguments, message in [
            (("absent",), "Choose from: double_power"),
            ((windows, 5), "missing a required argument: 'k'"),
            ((windows, Residue(5), 0), "residues modulo 2\\^127 - 1"),
            ((windows, 5, 1 << 12), "an int below 2\\^12"),
        ]:
            with pytest.raises(UsageError, match=message):
                device.call(*arguments)
    with pytest.raises(UsageError, match="open_formulas"), open_device(tmp_path):
        pass


def test_check_raises_when_the_python_differs(project):
    edit(project / "mine.py", r"value \+ 3", "value + 4")
    with open_formulas(project / "code", "host") as device, pytest.raises(CheckFailed):
        device.check("windows", 5, 0)


@pytest.mark.slow
def test_p256_multiplication_agrees_with_openssl(opaquegen, tmp_path):
    emit(tmp_path / "code", [p256.multiply], modulus="p256", targets=["cortex-m4"], wipe=True)
    k, base = 3**160 % p256.ORDER, p256.GX | p256.GY << 256
    public = ec.derive_private_key(k, ec.SECP256R1()).public_key().public_numbers()
    with open_formulas(tmp_path / "code") as device:
        assert device.call(p256.multiply, k, base) == (
            Bits(public.x | public.y << 256, 512),
            Truth(True),
        )
        assert not device.call(p256.multiply, k, base + 1)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("modulus", "target", "options"),
    [
        ("2^127-1", "portable", {}),
        ("2^89-1", "cortex-m4", {"canonical": True, "reserve": "r9"}),
        ("0xd2a3c6f1e5b7498f0c1d2e3f4a5b6c7d8e9fa151", "cortex-m4", {"placement": "eager"}),
    ],
)
def test_random_formulas_agree_with_their_python(opaquegen, request, modulus, target, options):
    formulas = random_formulas.FORMULAS[:: 1 if request.config.getoption("exhaustive") else 5]
    emit("code", formulas, modulus=modulus, targets=[target], **options)
    run = opaquegen("hil", "code", "--board", "host" if target == "portable" else "emulator")
    assert run.status == 0, run.out


@pytest.mark.slow
def test_a_field_too_wide_for_formulas_in_assembly(opaquegen, project):
    options = "--modulus", "p521", "--target", "cortex-m4", "--wipe"
    assert (
        opaquegen("analyze", f"{project}/mine.py:windows", *options, "--emit", "code").status == 0
    )
    run = opaquegen("verify", "code")
    assert run.status == 0, run.out


def forget_formulas(project):
    manifest = json.loads((project / "code/manifest.json").read_text())
    del manifest["formulas"]
    (project / "code/manifest.json").write_text(json.dumps(manifest))


def emit_on_import(project):
    with (project / "mine.py").open("a") as file:
        file.write("from opaquegen.codegen import emit\nemit('again', [rotate])\n")


def in_manifest(pattern, replacement):
    return lambda project: edit(project / "code/manifest.json", pattern, replacement)


@pytest.mark.quick
@pytest.mark.parametrize("command", ["verify", "hil", "bench"])
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda project: (project / "mine.py").unlink(), "mine.py, which is not there"),
        (lambda project: edit(project / "mine.py", "def halve", "def half"), "no function halve"),
        (lambda project: (project / "code/portable/field.c").unlink(), "missing portable/field.c"),
        (forget_formulas, "an earlier release emitted"),
        (emit_on_import, "__main__"),
        (in_manifest('"../mine.py:halve"', "null"), "cannot be found again"),
        (in_manifest('"modulus": "', '"modulus": "x'), "cannot read the modulus"),
        (in_manifest('"canonical": false', '"canonical": 0'), 'a wrong "canonical"'),
        (in_manifest(r'"targets": \[', '"targets": [[],'), "unknown target"),
    ],
)
def test_a_folder_whose_python_cannot_be_used(opaquegen, project, command, spoil, message):
    spoil(project)
    run = opaquegen(command, project / "code")
    assert run.status == 2
    assert message in " ".join(run.err.split())


@pytest.mark.quick
def test_a_board_that_no_target_suits(opaquegen, shared):
    run = opaquegen("hil", shared / "code/cortex-m4", "--board", "host")
    assert run.status == 2
    assert "--target portable" in run.err
