"""All that can be said of a set without building it."""

import math
from collections.abc import Iterator

from mpcbench import calculator
from mpcbench.calculator.biscuit_format import Biscuit
from mpcbench.calculator.figures import (
    DEFAULT_IDENTIFICATION_BITS,
    Component,
    PredictedSizes,
    Work,
)
from mpcbench.calculator.mending import mends
from mpcbench.calculator.picnic_format import Picnic
from mpcbench.catalogue import Catalogue
from mpcbench.documents import Document
from mpcbench.expressions import Value
from mpcbench.limits import passed_limit
from mpcbench.options import DEFAULT_MESSAGE_BYTES
from mpcbench.parameter_sets import ParameterSet
from mpcbench.results import SetDescription, SetWarning, describe_set
from mpcbench.set_files import Row
from mpcbench.sweeps import Sweep, resolve_one


class Mend(Document):
    changes: dict[str, Value]
    spec: str
    signature_bytes: float
    """On average."""
    permutations: float
    """To sign."""


class Security(Document):
    meets_level: bool | None
    """None where the level is only its authors' claim."""
    summary: str
    weakest: str | None = None
    """The component with the least margin, of those that decide the level."""
    components: list[Component] = []
    mends: list[Mend] = []
    """For a set below its level: alternatives, the smallest relative change first."""


class CheckReport(SetDescription):
    implementations: list[str]
    message_bytes: int
    sizes: PredictedSizes | None
    """None, like `work`, where no formulas are known."""
    work: Work | None
    security: Security
    passed_limit: str | None
    """Why the set would be refused for measurement."""


def check_spec(
    catalogue: Catalogue,
    spec: str,
    message_bytes: int = DEFAULT_MESSAGE_BYTES,
    identification_bits: int = DEFAULT_IDENTIFICATION_BITS,
) -> CheckReport:
    parameter_set = resolve_one(catalogue, spec, identification_bits)
    return check_set(parameter_set, message_bytes, identification_bits)


def is_quick(catalogue: Catalogue, spec: str) -> bool:
    """Biscuit's estimates take up to seconds in a small field or with very many equations."""
    sweep = Sweep.read(catalogue, Row.of(spec))
    if not calculator.has_formulas(sweep.engine) or sweep.engine.manifest.calculator != "biscuit":
        return True
    field, equations = (int(sweep.choices.get(name, [256])[0]) for name in "qm")
    return field >= 16 and equations <= 256


def check_set(
    parameter_set: ParameterSet,
    message_bytes: int = DEFAULT_MESSAGE_BYTES,
    identification_bits: int = DEFAULT_IDENTIFICATION_BITS,
) -> CheckReport:
    description = describe_set(parameter_set)
    security = _security(parameter_set, message_bytes, identification_bits)
    warnings = [*_warnings(parameter_set, security), *description.warnings]
    return CheckReport(
        **dict(description) | {"meets_level": security.meets_level, "warnings": warnings},
        implementations=list(parameter_set.implementations),
        message_bytes=message_bytes,
        sizes=calculator.predict_sizes(parameter_set),
        work=calculator.predict_work(parameter_set, message_bytes),
        security=security,
        passed_limit=passed_limit(parameter_set, message_bytes),
    )


def format_strength(component: Component) -> str:
    """With as many decimals as show a narrow pass or miss for what it is."""
    if component.bits is None:
        return str(component.rounds)
    for decimals in (2, 5, 8):
        shown = round(component.bits, decimals)
        if shown != component.required or round(component.bits, 7) == shown:
            break
    return f"{'over ' if component.lower_bound else ''}{shown:.{decimals}f}"


def _margin(component: Component) -> tuple[bool, float]:
    """The round rule has no margin in bits: it is the weakest exactly if it fails."""
    if component.bits is None:
        return component.meets, math.inf if component.meets else -math.inf
    return component.meets, component.bits - component.required


def _security(
    parameter_set: ParameterSet, message_bytes: int, identification_bits: int
) -> Security:
    level = parameter_set.level
    components = calculator.security_components(
        parameter_set, identification_bits=identification_bits
    )
    if components is None:
        claim = f"Level {level} is its authors' claim" if level else "No level is claimed"
        return Security(meets_level=None, summary=f"{claim}; mpcbench has no formulas for it.")
    weakest = min((entry for entry in components if not entry.unreviewed), key=_margin)
    alternatives = [] if weakest.meets else mends(parameter_set, identification_bits)
    summary = _summary(level, weakest)
    subject = calculator.subject_of(parameter_set)
    if isinstance(subject, Picnic) and subject.interactive and weakest != components[0]:
        # Its margin may be the wider one, but it is by far the cheapest attack.
        summary += (
            " In identification, soundness has a goal of its own: a cheat needs "
            f"2^{format_strength(components[0])} attempts, against 2^{components[0].required}."
        )
    return Security(
        meets_level=weakest.meets,
        summary=summary,
        weakest=weakest.name,
        components=components,
        mends=[_mend(parameter_set, mended, message_bytes) for mended in alternatives],
    )


def _summary(level: int | None, weakest: Component) -> str:
    power = "" if weakest.bits is None else "2^"
    cost = f"{power}{format_strength(weakest)} {weakest.unit}"
    if weakest.meets:
        return f"Meets level {level}. The weakest component is {weakest.name}, at {cost}."
    needed = f"{power}{weakest.required}"
    return f"Below level {level}. The weakest component is {weakest.name}: {cost}, not {needed}."


def _mend(before: ParameterSet, after: ParameterSet, message_bytes: int) -> Mend:
    sizes, work = calculator.predict_sizes(after), calculator.predict_work(after, message_bytes)
    assert sizes is not None
    assert work is not None
    return Mend(
        changes={name: v for name, v in after.values.items() if v != before.values[name]},
        spec=after.spec,
        signature_bytes=sizes.signature.mean,
        permutations=work.sign.permutations,
    )


def _warnings(parameter_set: ParameterSet, security: Security) -> Iterator[SetWarning]:
    if security.meets_level is False:
        text = f"{security.summary} It can be measured, but is flagged and not ranked."
        yield SetWarning(id="below-level", text=text)
    for component in security.components:
        if component.unreviewed and not component.meets:
            yield SetWarning(
                id="model-b",
                text=f"Model B puts forgery at 2^{format_strength(component)} bit operations, "
                f"below the level's 2^{component.required}. It is mpcbench's own inference, has "
                "not been independently reviewed, and does not decide the level.",
            )
    subject = calculator.subject_of(parameter_set)
    if isinstance(subject, Picnic):
        yield from _picnic_warnings(subject, security.components[0].required)
    if isinstance(subject, Biscuit) and subject.field == 2:
        text = "Systems over GF(2) have special algorithms, which these estimates leave out."
        yield SetWarning(id="binary-field", text=text)


def _picnic_warnings(picnic: Picnic, soundness_goal: int) -> Iterator[SetWarning]:
    if (picnic.goal, picnic.bits) == (256, 255):
        text = "The key has 255 bits, one fewer than level 5 asks for. The designers accept that."
        yield SetWarning(id="key-one-bit-short", text=text)
    if picnic.rounds == 4 and 3 * picnic.sboxes == picnic.bits:
        # Dinur (2021), for the equations of degree 4 that four rounds give, met in the middle.
        bits = 2 * math.log2(picnic.bits) + (1 - 1 / (2.7 * 4)) * picnic.bits
        yield SetWarning(
            id="dinur-indication",
            text=f"As an indication only: Dinur's general bound (2021) recovers this LowMC key in "
            f"about 2^{bits:.1f} bit operations, with a very large memory.",
        )
    if picnic.interactive:
        yield SetWarning(
            id="identification",
            text=f"Soundness is held to a goal of {soundness_goal} bits, since a cheat gets one "
            "attempt for each run. That would be far too little for a signature.",
        )
