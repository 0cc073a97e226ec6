"""Describes a set by its manifest and its scheme's formulas."""

from contextlib import suppress
from functools import lru_cache

from mpcbench.design.figures import DEFAULT_IDENTIFICATION_BITS
from mpcbench.design.schemes import meets_level, model_of
from mpcbench.errors import InputError
from mpcbench.sets.catalogue import Catalogue
from mpcbench.sets.description import (
    SetDescription,
    SetWarning,
    Verdict,
    as_shown,
    known_warnings,
    verdict_of,
)
from mpcbench.sets.engines import built_in_engines
from mpcbench.sets.parameter_sets import ParameterSet


def describe_set(
    parameter_set: ParameterSet, identification_bits: int = DEFAULT_IDENTIFICATION_BITS
) -> SetDescription:
    meets = meets_level(parameter_set, identification_bits)
    return SetDescription(
        spec=parameter_set.spec,
        set_fingerprint=parameter_set.fingerprint,
        engine=parameter_set.manifest.name,
        scheme=parameter_set.scheme,
        version=parameter_set.version,
        superseded=parameter_set.superseded,
        parameters=dict(parameter_set.values),
        level=parameter_set.level,
        meets_level=meets,
        verdict=verdict_on(parameter_set, meets),
        warnings=warnings_of(parameter_set, identification_bits),
    )


def describe_implementation(parameter_set: ParameterSet, implementation: str) -> SetDescription:
    """The set, with the warnings on this implementation of it too."""
    return describe_set(parameter_set).with_warnings(parameter_set.warnings_of(implementation))


def verdict_on(parameter_set: ParameterSet, meets: bool | None) -> Verdict:
    declared = parameter_set.warnings
    if parameter_set.engine.built_in:
        declared += known_warnings(parameter_set.manifest.name, parameter_set.values)
    return verdict_of(declared, meets)


@lru_cache(maxsize=1024)
def verdict_on_ours(spec: str, meets: bool | None) -> Verdict:
    """For a set that is known only by its spec, which our engines may no longer offer."""
    with suppress(InputError):
        return verdict_on(Catalogue(built_in_engines()).resolve(spec), meets)
    return verdict_of([], meets)


def warnings_of(
    parameter_set: ParameterSet, identification_bits: int, *, common: bool = False
) -> list[SetWarning]:
    """Those that the formulas raise, then those that the manifest declares."""
    model = model_of(parameter_set)
    raised = model.warnings(identification_bits, common=common) if model else ()
    return [*raised, *as_shown(parameter_set.warnings)]
