"""Everything that an operator can set, from `MPCBENCH_*` environment variables."""

from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

MEGABYTE = 2**20


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MPCBENCH_", env_ignore_empty=True, frozen=True, validate_by_name=True
    )

    database_url: str | None = Field(None, validation_alias="DATABASE_URL", repr=False)
    database_connections: PositiveInt = 8
    public_results: bool = True
    session_days: PositiveFloat = 14
    log_requests: bool = False
    reporting_password_file: Path | None = None

    backup_folder: Path | None = None
    backups_kept: PositiveInt = 14
    backup_before_migration: bool = True

    lease_seconds: PositiveFloat = 60
    max_attempts: PositiveInt = 3
    retry_seconds: PositiveFloat = 5

    git_root: Path | None = None
    absence_seconds: NonNegativeFloat = 1800
    interleaved_rounds: int = Field(11, ge=6, le=100)
    public_url: str | None = None
    webhook_allow: str = ""
    webhook_attempts: PositiveInt = 12

    max_request_bytes: PositiveInt = MEGABYTE
    max_upload_bytes: PositiveInt = 64 * MEGABYTE
    max_log_bytes: PositiveInt = MEGABYTE
    max_waiting_jobs: PositiveInt = 10_000
    max_writes_per_minute: PositiveInt = 600
    max_board_seconds_per_day: PositiveInt = 4 * 3600

    def on(self, database_url: str) -> Self:
        return self.model_copy(update={"database_url": database_url})
