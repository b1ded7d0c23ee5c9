"""Which sign-ins have been ended. A read-only app stores these too, or its Sign out would not last."""

from ...store import sign_out_log
from ...store.database import workspace_database


def record(sign_in: str) -> None:
    sign_out_log.record(workspace_database(), sign_in)


def is_recorded(sign_in: str) -> bool:
    return sign_out_log.is_recorded(workspace_database(), sign_in)
