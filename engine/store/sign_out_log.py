"""The sign-ins that their holders have ended, kept so that a restart does not bring them back."""

from .database import Database, log_table

_SIGN_OUTS = log_table("sign_outs")  # a sign-in's id stands where other logs have a dataset's name


def record(database: Database, sign_in: str) -> None:
    database.append(sign_in, {_SIGN_OUTS: [{}]})


def is_recorded(database: Database, sign_in: str) -> bool:
    return bool(database.entries(_SIGN_OUTS, sign_in))
