"""The schema of `engine.toml`."""

import re
from collections.abc import Collection, Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, ValidationError, model_validator

from mpcbench.documents import Digest, Line, Name, StrictDocument
from mpcbench.errors import InputError, describe_invalid, explained
from mpcbench.files.text import read_toml
from mpcbench.sets.detached import Detached
from mpcbench.sets.expressions import Value, check_expression, holds, names_in
from mpcbench.sets.other_code import Crate, Library
from mpcbench.sets.parameters import Expression, Identifier, Parameter

MANIFEST_FILE = "engine.toml"
MAX_LEAKAGE_REGIONS = 64


def _inside_the_tree(path: str) -> str:
    if path.startswith(("/", "-")) or ".." in path.split("/"):
        raise ValueError(f"{path!r} must be a relative path inside the engine's tree")
    return path


TreePath = Annotated[Line, AfterValidator(_inside_the_tree)]
_MACRO_TEXT = explained(r"^[^\x00\r\n\\]*$", "must be one line, with no backslash")
MacroText = Annotated[str, StringConstraints(pattern=_MACRO_TEXT, max_length=400)]
Level = Annotated[int, Field(ge=1, le=5)]
Framing = Annotated[int, Field(ge=0, le=64)]
Platform = Literal["host", "cortex-m4"]
Layout = Literal["supercop", "pqclean", "pqm4", "nist"]
SupercopDemand = Literal["alignment", "overlap", "exact-output", "no-files"]


class ProjectBuild(StrictDocument):
    """The project's own build. Its lists add up over the engine, the set and the implementation,
    and in them `{set}` and `{PARAMETER}` stand for the set's name and values."""

    system: Literal["make", "cmake", "meson"] | None = None
    folder: TreePath | None = None
    """That of its Makefile, CMakeLists.txt or meson.build, if not the top."""
    options: list[Line] = []
    """Arguments for `make`, `cmake` or `meson setup`."""
    libraries: list[TreePath] = []
    """The static libraries to link, relative to the build's folder."""
    targets: list[TreePath] = []
    """What to ask the build for, if not the libraries themselves."""
    include_dirs: list[TreePath] = []
    """Those of generated headers, relative to the build's folder, which is always searched."""


class BuildInputs(StrictDocument):
    """What the engine, a set or an implementation adds to a build. Paths may be globs."""

    sources: list[TreePath] = []
    """Compiled one by one (.c, .cc, .cpp, .s, .S), or only included and exported (any other)."""
    exclude: list[TreePath] = []
    """Files that `sources` matches but that are left out."""
    include_dirs: list[TreePath] = []
    """Folders to search for headers."""
    defines: dict[Identifier, int | MacroText] = {}
    """Macros, with their values."""
    flags: list[Line] = []
    """Compiler options that the code cannot do without, such as an instruction set."""
    detached: Detached | None = None
    """Functions to use in place of `crypto_sign`."""
    build: ProjectBuild | None = None
    """The project's own Make, CMake or Meson build."""

    @property
    def adds_to_the_build(self) -> bool:
        return any(getattr(self, key) for key in BuildInputs.model_fields)


_NOTHING = BuildInputs()


class Implementation(BuildInputs):
    description: Line = ""
    platforms: list[Platform] = ["host"]
    """Where it runs."""
    architectures: list[Name] = []
    """Host architectures as `uname -m` spells them. None listed means any."""
    cpu_features: list[Name] = []
    """As /proc/cpuinfo spells them."""
    claims: list[Literal["constant-branch", "constant-index"]] = []
    """What its authors say of it. Only `--constant-time` tests that."""
    preference: int = 0
    """The highest that a target supports is tried first, and wins a tie."""
    supersedes: list[Name] = []
    """Slower ones of a lower preference. Where it can run, they are measured only by name."""
    fallback: bool = False
    """It trades time for memory, so a board takes it only where no other fits."""
    when: Expression | None = None
    """It exists only for the sets where this holds."""
    unmasked: list[Name] = []
    """Declares it masked. Its overhead is against the first of these that the target has."""


class NamedSet(BuildInputs):
    description: Line = ""
    extends: Name | None = None
    """An earlier set whose parameters this one starts from."""
    parameters: dict[Identifier, Value] = {}
    """Its values of the engine's parameters."""
    level: Level | None = None
    """The NIST level that its authors claim."""
    namesake: Name | None = None
    """Its name within its own specification version, where a current set has taken that name."""
    framing_bytes: Framing | None = None
    """In place of the engine's."""
    known_answer: Digest | None = None
    """SHA-256 of the text of record 0 of the NIST response file."""
    checksum_small: Digest | None = None
    """SUPERCOP's `checksumsmall`, which the gate compares."""
    checksum_big: Digest | None = None
    """SUPERCOP's `checksumbig`, likewise."""
    implementations: dict[Name, BuildInputs] = {}
    """What each adds for this set alone. If any are listed, the set has no others."""

    @property
    def adds_to_the_build(self) -> bool:
        return super().adds_to_the_build or bool(self.implementations)


class Constraint(StrictDocument):
    require: Expression
    message: Line
    parameter: Identifier | None = None
    """The field at which a form shows the message."""
    when: Expression | None = None

    def broken_by(self, values: Mapping[str, Value], pending: Collection[str] = ()) -> bool:
        """It is not while it depends on a parameter whose value is pending."""
        if pending and not (names_in(self.require) | names_in(self.when)).isdisjoint(pending):
            return False
        return holds(self.when, values) and not holds(self.require, values)


class Formulas(StrictDocument):
    """What the engine's authors claim, in its parameters. Sizes are in bytes."""

    public_key: Expression
    secret_key: Expression
    signature: Expression
    """Without `framing_bytes`. Where it varies: its mean, between the next two."""
    signature_min: Expression | None = None
    signature_max: Expression | None = None
    soundness: Expression
    """The base-2 logarithm of the attempts that a forger needs."""
    cost: Expression | None = None
    """Anything in proportion to the time of signing, such as its hash calls."""

    @model_validator(mode="after")
    def _has_both_ends(self) -> Self:
        if (self.signature_min is None) != (self.signature_max is None):
            raise ValueError("give both signature_min and signature_max, or neither")
        return self


class SchemeWarning(StrictDocument):
    id: Name
    text: Line
    when: Expression | None = None
    masked_only: bool = False
    """It goes with the figures of masked implementations, and not with the set."""
    weakness: Literal["exposes-key", "weakened", "defeats-masking"] | None = None
    """The first two lead the set's verdict. `export` refuses the first and the last."""


class OtherVersion(StrictDocument):
    """The sets that follow another version of the specification than the engine's current one."""

    version: Name
    when: Expression
    """It holds for those sets."""
    superseded: bool = False
    """Whether a later version has replaced this one."""


class LeakageRegion(StrictDocument):
    """Code between MPCBENCH_REGION marks, which a leakage assessment shows but does not judge."""

    kind: Literal["public", "unmasked"]
    """It handles only public values, or the masking scheme leaves it unmasked by design."""
    reason: Annotated[Line, StringConstraints(min_length=1)]
    """Why it is not judged."""


class Preparation(StrictDocument):
    command: list[Line] = Field(min_length=1)
    """Runs in the read-only tree with no network, and writes to `$MPCBENCH_OUT`."""
    uses: list[Identifier] = []
    """The parameters that its output depends on; other sets share the cached output."""
    sources: list[TreePath] = []
    """Generated files to compile, relative to MPCBENCH_OUT."""


class Unsurveyed(StrictDocument):
    """The implementations were drafted with no compiler, so a runner drafts them anew."""

    layout: Layout
    folders: dict[Name, TreePath]
    """By implementation, the folder of its `api.h`."""


class Manifest(BuildInputs):
    manifest_version: Literal[1] = 1
    name: Name
    """The engine's name, as in the spec `NAME/SET`."""
    version: Name
    """The version of the scheme's specification."""
    description: Line = ""
    licence: Line
    """The licence of the engine's code."""
    imports: dict[Name, Line] = {}
    """Folders beside the engine's own that appear in its tree, under these names."""
    hashing_sources: list[TreePath] = []
    """The sources whose code size is also given apart, as hashing."""
    framing_bytes: Framing = 0
    """What `crypto_sign` adds besides the signature, such as a length. Sizes leave it out."""
    waived_checks: list[SupercopDemand] = []
    """Demands of SUPERCOP's that the code never promised to meet. Results show them as skipped."""
    calculator: Name | None = None
    """The installed engine whose `model/` predicts its sizes, cost and security. Built-in only."""
    formulas: Formulas | None = None
    """Sizes and soundness, for `check`, `auto` and `explore`."""
    scheme: Expression | None = None
    """The scheme's name as a function of the parameters, if the engine holds several."""
    level: Expression | None = None
    """The NIST level aimed at, as a function of the parameters."""
    other_versions: list[OtherVersion] = []
    """Sets that follow another version of the specification."""
    warnings: list[SchemeWarning] = []
    """Each shows its `text` with every set for which its `when` holds."""
    parameters: dict[Identifier, Parameter] = {}
    """What a spec may set, by name or by one of the `aliases`. An integer needs both bounds."""
    constraints: list[Constraint] = []
    """Each refuses, with its `message`, a set for which `when` holds and `require` does not."""
    prepare: Preparation | None = None
    """A step that generates files before the build."""
    crate: Crate | None = None
    """For a scheme in Rust."""
    library: Library | None = None
    """For a scheme in a library of the measuring machine."""
    leakage_regions: dict[Name, LeakageRegion] = Field({}, max_length=MAX_LEAKAGE_REGIONS)
    """Code that a leakage assessment does not judge."""
    unsurveyed: Unsurveyed | None = None
    """Written by the service, which compiles nothing. Delete it if you correct the manifest."""
    sets: dict[Name, NamedSet] = Field(min_length=1)
    """The named sets."""
    implementations: dict[Name, Implementation] = Field(min_length=1)
    """The ways to build a set."""

    @property
    def built_elsewhere(self) -> bool:
        """Whether the C toolchain only links the scheme, so that another one gains nothing."""
        return bool(self.crate or self.library)

    @model_validator(mode="after")
    def _what_is_built_elsewhere_stays_on_the_host(self) -> Self:
        platforms = {name for entry in self.implementations.values() for name in entry.platforms}
        if self.built_elsewhere and platforms - {"host"}:
            raise ValueError(f"a {'crate' if self.crate else 'library'} runs only on the host")
        return self

    def framing_of(self, set_name: str) -> int:
        own = self.sets[set_name].framing_bytes
        return self.framing_bytes if own is None else own

    @model_validator(mode="after")
    def _expressions_are_sound(self) -> Self:
        earlier: list[str] = []
        for name, parameter in self.parameters.items():
            if parameter.when:
                check_expression(parameter.when, earlier)
            earlier.append(name)
        expressions = [self.scheme, self.level, *(rule.require for rule in self.constraints)]
        for group in (self.other_versions, self.warnings, self.constraints):
            expressions += [entry.when for entry in group]
        expressions += [entry.when for entry in self.implementations.values()]
        for expression in filter(None, expressions):
            check_expression(expression, self.parameters)
        if self.formulas and not self.level:
            raise ValueError('formulas need the level that they aim at, such as level = "1"')
        for formula in filter(None, dict(self.formulas or {}).values()):
            check_expression(formula, self.parameters, real=True)
        return self

    @model_validator(mode="after")
    def _names_are_declared(self) -> Self:
        used = list(self.prepare.uses) if self.prepare else []
        earlier: dict[str, str] = {}
        for name, named in self.sets.items():
            if named.extends and named.extends not in earlier.values():
                raise ValueError(f"set {name} extends {named.extends}, which is no earlier set")
            if (twin := earlier.setdefault(fold_name(name), name)) != name:
                raise ValueError(f"sets {twin} and {name} differ only in case or punctuation")
            if unknown := sorted(named.implementations.keys() - self.implementations.keys()):
                raise ValueError(f"set {name} lists {unknown[0]}, which is no implementation")
            used += named.parameters
        if undeclared := sorted(set(used) - set(self.parameters)):
            raise ValueError(f"no parameter is declared as {', '.join(undeclared)}")
        # Parameters with conditions may exclude each other, and then can share a macro.
        macros = [entry.define for entry in self.parameters.values() if not entry.when]
        if shared := sorted({macro for macro in macros if macros.count(macro) > 1}):
            raise ValueError(f"two parameters share the macro {shared[0]}")
        return self

    def layers(self, set_name: str, implementation: str) -> tuple[BuildInputs, ...]:
        """All that goes into one build, the most specific last."""
        named = self.sets[set_name]
        both = named.implementations.get(implementation, _NOTHING)
        return self, named, self.implementations[implementation], both

    @model_validator(mode="after")
    def _counterparts_are_unmasked(self) -> Self:
        plain = [name for name, entry in self.implementations.items() if not entry.unmasked]
        for name, entry in self.implementations.items():
            if wrong := [other for other in entry.unmasked if other not in plain]:
                raise ValueError(f"{name} names {wrong[0]}, which is no unmasked implementation")
        return self

    @model_validator(mode="after")
    def _only_the_less_preferred_are_superseded(self) -> Self:
        for name, entry in self.implementations.items():
            lower = [n for n, e in self.implementations.items() if e.preference < entry.preference]
            if wrong := [other for other in entry.supersedes if other not in lower]:
                raise ValueError(
                    f"{name} supersedes {wrong[0]}, which is no implementation of lower preference"
                )
        return self


def fold_name(name: str) -> str:
    """Names of sets and engines ignore case and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def parse_manifest(content: bytes, origin: str = MANIFEST_FILE) -> Manifest:
    try:
        return Manifest.model_validate(read_toml(content, origin))
    except ValidationError as error:
        raise InputError(f"{origin}: {describe_invalid(error)}") from error
