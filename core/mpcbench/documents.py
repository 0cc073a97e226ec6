"""The base of every document that is read, stored or sent, and the field types they share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from mpcbench.errors import explained

_NAME = explained(
    r"^[A-Za-z0-9][A-Za-z0-9_.+-]*$",
    "must start with a letter or digit, and hold only those and _ . + - (no spaces)",
)
_DIGEST = explained(r"^[0-9a-f]{64}$", "must be 64 hexadecimal digits, in lower case")
SHORT_DIGEST = explained(r"^[0-9a-f]{7,64}$", "must be 7 to 64 hexadecimal digits, in lower case")
# PostgreSQL stores no NUL in text.
_LINE = explained(r"^[^\x00]*$", "must not hold a NUL character")

Name = Annotated[str, StringConstraints(pattern=_NAME, max_length=80)]
Digest = Annotated[str, StringConstraints(pattern=_DIGEST)]
Line = Annotated[str, StringConstraints(pattern=_LINE, max_length=2000)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
# A larger one would be rounded by JavaScript.
RowId = Annotated[int, Field(ge=1, lt=2**53)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Document(BaseModel):
    """Written by programs: unknown keys are passed over, so that versions can be mixed."""

    model_config = ConfigDict(
        frozen=True,
        # A command uses few of the documents that it imports.
        defer_build=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class StrictDocument(Document):
    """Written by people: an unknown key is a misspelling, and is refused."""

    model_config = ConfigDict(extra="forbid")


class Finding(Document):
    field: str | None
    """The request's field or the set's parameter that is at fault."""
    message: str
    place: str | None = None
    """Which of several specs, or which line of a file."""
