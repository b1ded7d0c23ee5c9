"""Reviewing matches: what decisions change, what to look at next, and handing the result on."""
