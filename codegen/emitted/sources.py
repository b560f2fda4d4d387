"""The files of one target in an emitted folder, and what must be proved of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from opaquegen.codegen.arithmetic import field_files, field_source_obligations
from opaquegen.codegen.emitted import wiping
from opaquegen.codegen.emitted.functions import BODY, Function, structures_of
from opaquegen.codegen.emitted.request import Request
from opaquegen.codegen.formulas import c_printer, driver_printer
from opaquegen.codegen.formulas.bounds import bound_name
from opaquegen.codegen.formulas.library import Module
from opaquegen.codegen.formulas.linkage import Linkage
from opaquegen.codegen.formulas.program import NodeKind, Parameter
from opaquegen.codegen.proof.code import Code
from opaquegen.codegen.proof.obligations import Obligation, require
from opaquegen.codegen.render import Files, render, render_template, with_banners

_FILE_NAME = re.compile(r"\bog_(\w+\.[chS])\b")


class Sources:
    """Files are built under the names that they would have in a tree, and renamed at the end."""

    def __init__(self, request: Request, functions: Sequence[Function], target: str) -> None:
        self.request, self.functions, self.field = request, functions, request.field
        self.options = request.options(target)
        self.target = self.options.recipe.target

    @cached_property
    def linkage(self) -> Linkage:
        is_hidden = self.request.wipe  # behind its entry
        public = [f.programs[0] for f in self.functions if not (f.driver or is_hidden)]
        inner = [p for f in self.functions for p in f.programs if p not in public]
        powers = {s.callee.name: s.callee for p in public + inner for s in p.steps if s.callee}
        modules = (
            Module("og_formula", "The formulas.", tuple(public)),
            Module("og_stages", "What drivers and wiping entries call. Private.", tuple(inner)),
            Module("og_power_formulas", "A fixed power of an element.", tuple(powers.values())),
        )
        in_c = not self.target.prints_formulas(small=False, field=self.field)
        return Linkage(self.field, tuple(module for module in modules if module.programs), in_c)

    def renamed(self, files: Files) -> Files:
        return {
            self.request.file_name(path.removeprefix("src/")): _FILE_NAME.sub(
                lambda found: self.request.file_name(found[0]), text
            )
            for path, text in files.items()
        }

    @cached_property
    def _tree_files(self) -> Files:
        files = self.target.prelude() | field_files(self.target, self.linkage) | self._headers()
        files[f"src/{self.field.stem}.h"] = self._with_short_names(
            files[f"src/{self.field.stem}.h"]
        )
        suffix = BODY * self.request.wipe
        drivers = [
            driver_printer.definition(f.driver, f.symbol + suffix)
            for f in self.functions
            if f.driver
        ]
        paths = ("src/og_drivers.c", "src/og_bits.h")
        files |= render("emitted", *paths, drivers=drivers, wipe=self.request.wipe)
        if self.request.wipe:
            files |= wiping.entry_files(self.request, self.target, self.functions)
        own = self.functions[: len(self.request.formulas)]
        if kept := [f for f in own if self.request.keeps_short_symbol(f.name)]:
            files |= render("emitted", "src/og_short_names.c", functions=kept, signature=_signature)
        return with_banners(self.target.finished(files), "opaquegen analyze --emit")

    @property
    def files(self) -> Files:
        """By their names in the target's folder."""
        return self.renamed(self._tree_files)

    def _definitions(self, parameters: Iterable[Parameter]) -> list[str]:
        texts = (
            t for each in parameters for t in c_printer.structure_definitions(each, self.field)
        )
        return list(dict.fromkeys(texts))

    def _headers(self) -> Files:
        request, functions = self.request, self.functions
        public = self._definitions(p for function in functions for p in function.parameters)
        inner = [p for m in self.linkage.modules if m.stem == "og_stages" for p in m.programs]
        types = dict.fromkeys(s.type_name for f in functions for s in structures_of(f))
        short_names = {t.replace(request.own_prefix, request.short_prefix, 1): t for t in types}
        short_names |= {request.short_prefix + f.name: f.symbol for f in functions}
        variables = (v for f in functions if f.driver for v in f.driver.variables)
        return render(
            "emitted",
            *("src/og_formula.h", "src/og_stages.h"),
            request=request,
            structures=public,
            declarations=[self._declaration(function) for function in functions],
            short_names=short_names,
            private_structures=self._definitions(variables),
            private_declarations=map(c_printer.declaration, inner),
        )

    def _declaration(self, function: Function) -> str:
        takes = {value.member: value.bound for value in function.traced.inputs}
        gives = function.output_bounds

        def described(parameter: Parameter) -> str:
            if parameter.bit_length:
                return f"{parameter.name} of {parameter.bit_length} bits"
            bounds = [(gives if parameter.is_output else takes)[m] for m in parameter.members]
            loosest = max(bounds, key=lambda bound: bound.limit)
            is_word = parameter.members[0].kind is NodeKind.WORD
            return (
                f"{parameter.name} {loosest.name if is_word else bound_name(loosest, self.field)}"
            )

        inputs = ", ".join(described(p) for p in function.inputs)
        outputs = ", ".join(described(p) for p in function.outputs)
        contract = f"Takes {inputs}." + (outputs and f" Gives {outputs}.")
        lines = [*c_printer.wrapped(function.traced.summary), *c_printer.wrapped(contract)]
        return f"{c_printer.comment(lines)}\n{_signature(function, function.symbol)};"

    def _with_short_names(self, field_header: str) -> str:
        """The field's header, which then also defines short names for all that it declares."""
        symbols = dict.fromkeys(re.findall(rf"\b{self.field.c_type}\w*(?=[(;])", field_header))
        short = self.request.short_prefix
        names = {name.replace(self.request.own_prefix, short, 1): name for name in symbols}
        text = render_template("emitted/field_names.h", short_names=names, element=f"{short}fe")
        body, end, rest = field_header.rpartition("#endif")
        return f"{body}{text}\n{end}{rest}"

    def source_obligations(self) -> Iterator[Obligation]:
        return field_source_obligations(self.target, self.linkage)

    def code_obligations(self, code: Code) -> Iterable[Obligation]:
        return self.target.field_code_obligations(self.linkage, code)

    def prove(self) -> None:
        require(self.source_obligations())
        if code := self.target.read_assembly(self._tree_files):
            require(self.code_obligations(code))


def _signature(function: Function, name: str) -> str:
    return c_printer.signature(name, function.parameters, function.traced.returned is not None)
