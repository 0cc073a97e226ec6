"""Cron expressions, as schedules and backups take them."""

from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

from mpcbench.errors import InputError


def check_cron(cron: str) -> None:
    try:
        if len(cron.split()) != 5:
            raise CronSimError("it needs five fields")
        if next(CronSim(cron, datetime.now(UTC)), None) is None:
            raise CronSimError("it never comes")
    except (CronSimError, ValueError) as error:
        raise InputError(
            f"{cron!r} is no cron time ({str(error).lower()}); '30 2 * * *' is 02:30 daily", "cron"
        ) from error
