"""When a schedule fires, checked before any server starts."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from zoneinfo import available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from textmill.errors import UserError, suggestion

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


@dataclass(frozen=True)
class Timetable:
    cron: str | None
    seconds: int
    zone: str

    @classmethod
    def parse(cls, cron: str | None, every: str | None, zone: str | None) -> Self:
        # Prefect would take UTC, where a user who says 2 o'clock means their own.
        zone = zone or get_localzone_name() or "UTC"
        if zone not in (zones := available_timezones()):
            hint = suggestion(zone, zones) if len(zone) > 3 else ""
            hint = hint if hint.startswith("Did") else "Name one such as Europe/Berlin."
            raise UserError(f"{zone!r} is not a time zone. {hint}")
        if cron is not None:
            try:
                if len(cron.split()) != 5:
                    raise CronSimError("it needs five fields")
                CronSim(cron, datetime.now())
                _, _, day, _, weekday = cron.upper().split()
                if "LW" in day or "L" in weekday:
                    raise CronSimError("Prefect takes neither LW nor an L after a weekday")
            except CronSimError as error:
                raise UserError(
                    f"{cron!r} is not a cron expression ({error}). '0 2 * * *' is 2:00 each night."
                ) from None
            return cls(cron, 0, zone)
        found = re.fullmatch(r"([1-9]\d{0,5}) ?([smhd])", (every or "").strip().lower())
        if not found:
            raise UserError(f"{every!r} is not an interval. Write one such as 30m, 6h or 1d.")
        return cls(None, int(found[1]) * _UNITS[found[2]], zone)

    def __str__(self) -> str:
        return f"at '{self.cron}' in {self.zone}" if self.cron else f"every {self.seconds} s"
