"""What several commands share."""

import json
from typing import Any

import click

from scanlib.errors import ScanlibError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
out_option = click.option("--out", metavar="DIR", help="Folder of runs.  [default: results/local]")
split_option = click.option("--split", metavar="NAME", help="A named split, such as addprim_jump.")
draw_option = click.option("--seed", default=0, show_default=True, help="Draws a seeded split.")
runs_option = click.option("--runs", metavar="DIR", help="Use these runs, not the published ones.")


def settings_from(given: tuple[str, ...]) -> dict[str, Any]:
    """A value that is JSON, such as 64 or true (or True), is read as that. Any other is text."""
    settings = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not (name and equals) or name in settings:
            raise ScanlibError(
                f"Give each setting once, as KEY=VALUE. That is not so for {name!r}."
            )
        try:
            settings[name] = json.loads(
                {"True": "true", "False": "false", "None": "null"}.get(value, value)
            )
        except ValueError:
            settings[name] = value
    return settings
