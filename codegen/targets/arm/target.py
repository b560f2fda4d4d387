"""What every target with Thumb assembly does in the same way."""

from collections.abc import Mapping
from dataclasses import dataclass

from opaquegen.codegen.proof.code import Code, ParsedInstruction
from opaquegen.codegen.render import Files, render
from opaquegen.codegen.targets.arm.finishing import finished
from opaquegen.codegen.targets.arm.prover.listing import AssemblyText
from opaquegen.codegen.targets.arm.prover.syntax import parse
from opaquegen.codegen.targets.target import Target


@dataclass(frozen=True)
class ThumbTarget(Target):
    fpu: bool = False
    """Whether integers wait in FPU registers instead of on the stack."""

    runs_on_host = False
    wipes_completely = True

    def prelude(self) -> Files:
        return self.render("src/og_assembly.h")

    def entry_files(self, *, wipe: bool, **context: object) -> Files:
        markers = self.render("src/og_declassify.S")
        if not wipe:
            return markers | render("common", "src/og_wrappers.c", wipe=False, **context)
        depths = render("arm", "src/og_wipe.c", target=self, **context)
        return markers | depths | self.render("src/og_entries.S", **context)

    def finished(self, files: Files) -> Files:
        return finished(files, self.reserved)

    def read_assembly(self, files: Mapping[str, str]) -> Code:
        return AssemblyText(text for path, text in files.items() if path.endswith(".S"))

    def parse_instruction(self, text: str) -> ParsedInstruction:
        return parse(text)
