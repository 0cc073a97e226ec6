"""The testbeds that an agent serves, and what it announces of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from mpcbench.design.limits import Limits
from mpcbench.errors import InputError, LabFaultError
from mpcbench.protocol.agents import Capabilities, OfferedTestbed
from mpcbench.results.leakage import TestChoice
from mpcbench.results.measurement import Testbed
from mpcbench.results.targets import Target, find_target
from mpcbench.sets.engines import built_in_engines
from mpcbench_runner.agent.kinds import HANDLERS
from mpcbench_runner.build.harnesses import harness_digest
from mpcbench_runner.build.openssl import POST_QUANTUM, present_openssl
from mpcbench_runner.build.toolchains import (
    Toolchain,
    find_toolchain,
    installed_names,
    toolchain_for,
)
from mpcbench_runner.emulator import MODEL_VERSION
from mpcbench_runner.m4.emulated import emulated_testbed
from mpcbench_runner.m4.lab import LabBoard
from mpcbench_runner.system import machine, parallel
from mpcbench_runner.system.sandbox import sandbox_mode


@dataclass(frozen=True)
class LocalTestbed:
    announced: OfferedTestbed
    board: LabBoard | None = None

    @property
    def name(self) -> str:
        return self.announced.testbed.name

    @property
    def quarantine(self) -> str | None:
        return self.board.quarantine if self.board else None

    @property
    def jobs_at_once(self) -> int:
        return parallel.jobs_at_once(find_target(self.announced.capabilities.target))

    def admits(self, snapshot: str) -> bool:
        only = self.announced.capabilities.only_snapshots
        return only is None or snapshot in only


def find_testbeds(
    targets: Sequence[str], boards: Sequence[LabBoard], *, allow_unsandboxed: bool = False
) -> list[LocalTestbed]:
    """With no target named: the lab's boards if it has any, and otherwise the host."""
    any_code = allow_unsandboxed or sandbox_mode() != "none"
    testbeds = []
    for name in dict.fromkeys(targets or [board.target for board in boards] or ["host"]):
        target = find_target(name)
        if target.kind != "board":
            testbed = machine.host_testbed() if target.kind == "host" else emulated_testbed(target)
            testbeds.append(LocalTestbed(_announce(target, testbed, any_code=any_code)))
            continue
        of_this_type = [board for board in boards if board.target == target.name]
        if not of_this_type:
            raise InputError(f"the lab file has no {name} board; add one, or use emu-{name}")
        for board in of_this_type:
            announced = _announce(target, board.testbed, any_code=any_code and board.third_party)
            testbeds.append(LocalTestbed(announced, board))
    return testbeds


def installed_toolchains(target: Target) -> dict[str, Toolchain]:
    return {name: toolchain_for(target, name) for name in installed_names(target.platform)}


def tool_capabilities(target: Target, toolchains: Mapping[str, Toolchain]) -> dict[str, Any]:
    """The fields of `Capabilities` that can change while an agent runs."""
    openssl = present_openssl(POST_QUANTUM)
    return {
        "toolchains": list(toolchains),
        "compilers": {name: each.compiler for name, each in toolchains.items()},
        "toolchain_digests": {name: each.digest for name, each in toolchains.items()},
        "harness_digest": harness_digest(target),
        "openssl": openssl.name if target.kind == "host" and openssl.version else None,
    }


def _announce(target: Target, testbed: Testbed, *, any_code: bool) -> OfferedTestbed:
    toolchains = installed_toolchains(target)
    if not toolchains:
        wanted = find_toolchain(platform=target.platform).cc
        raise LabFaultError(f"no compiler for {target.name} is installed; install {wanted}")
    on_host = target.kind == "host"
    built_in = [engine.sources.digest for engine in built_in_engines()]
    capabilities = Capabilities(
        target=target.name,
        kinds=list(HANDLERS),
        leakage_tests=get_args(TestChoice),
        **tool_capabilities(target, toolchains),
        built_in_snapshots=built_in,
        chooses=Limits().search_seconds > 0,
        architecture=machine.architecture() if on_host else None,
        cpu_features=sorted(machine.cpu_features()) if on_host else [],
        counter_version=str(MODEL_VERSION) if target.kind == "emulated" else None,
        only_snapshots=None if any_code else built_in,
    )
    return OfferedTestbed(testbed=testbed, capabilities=capabilities)
