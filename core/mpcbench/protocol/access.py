"""Tokens, roles and signing in."""

from enum import StrEnum
from typing import Self

from pydantic import AwareDatetime, Field, model_validator

from mpcbench.documents import Document, Line, Name, StrictDocument
from mpcbench.protocol.common import Label


class Role(StrEnum):
    ADMIN = "admin"
    SUBMITTER = "submitter"
    AGENT = "agent"
    CI = "ci"
    """Compares refs of the schedules' repositories, and nothing else."""


RATIONED_ROLES = (Role.SUBMITTER, Role.CI)


class TokenRequest(StrictDocument):
    name: Label
    role: Role
    testbeds: list[Name] = Field([], max_length=100)
    """Those that an agent may report for. With none, its first enrolment fixes them."""

    @model_validator(mode="after")
    def _only_agents_have_testbeds(self) -> Self:
        if self.testbeds and self.role is not Role.AGENT:
            raise ValueError("only an agent's token is bound to testbeds")
        return self


class Token(Document):
    id: int
    name: str
    role: Role
    testbeds: list[str]
    created_at: AwareDatetime
    revoked_at: AwareDatetime | None


class NewToken(Token):
    secret: str
    """Shown once: the server keeps only its hash."""


class SignIn(StrictDocument):
    token: Line


class Viewer(Document):
    token: Token | None
    """None for someone who has not signed in."""
    public_results: bool
    """Whether results can be read without a token."""
