"""`gabari groups`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, BadParameter, Option

from gabari.cli import terminal
from gabari.cli.options.common import Printing, Where, grouped
from gabari.cli.options.search import Narrowing
from gabari.cli.terminal import Format, counted

if TYPE_CHECKING:
    from gabari import Group, Member

app = typer.Typer()

ON_A_SCREEN = 40
FIELDS = [
    *("group", "fragment", "score", "fragment_lines", "flags"),
    *("size", "lines", "shared_lines", "opening", "collections", "chapter"),
    *("name", "why", "series", "place"),
]


@app.command(short_help="Sort the fragments into the texts that they carry.")
@grouped
def groups(
    name: Annotated[
        str | None,
        Argument(metavar="[FRAGMENT]", help="Only its groups; or group:FRAGMENT, or series:FRAGMENT."),
    ] = None,
    called: Annotated[
        str, Option(metavar="TEXT", show_default=False, help="Only those with this in their names.")
    ] = "",
    keep: Annotated[str | None, Option(metavar="TITLE", help="Store that group as a chapter.")] = None,
    top: Annotated[
        int | None,
        Option(min=1, help=f"How many groups.  [default: all; {ON_A_SCREEN} in a table on screen]"),
    ] = None,
    *,
    narrowing: Narrowing,
    printing: Printing,
    where: Where,
) -> None:
    """Sort the fragments into the texts that they carry. The first time, it takes about a minute."""
    if keep is not None and name is None:
        raise BadParameter("name the group to keep, or one of its fragments.")
    workspace = where.opened()
    with terminal.progress() as progress:
        if name is not None and keep is not None:
            kept = workspace.keep_group(name, keep, progress=progress)
            terminal.note(f'Kept {counted(len(kept.manuscripts), "manuscript")} as the chapter "{kept.id}".')
            return
        found = workspace.groups(name, called=called, only=narrowing.chosen(), progress=progress)
    on_screen = printing.format is Format.table and printing.output is None
    listed = found[: top or (ON_A_SCREEN if on_screen else None)]

    def tables() -> list[Any]:
        parts = [terminal.table(list(map(_summary, listed)))] if listed else []
        for group in listed if name and not name.lower().startswith("series:") else ():
            parts += ["", terminal.table(list(map(_member, group.members)), title=_heading(group))]
        return parts

    rows = [_row(group, member) for group in listed for member in group.members]
    printing.emit(rows, fields=FIELDS, tables=tables)
    if not found:
        terminal.note(f"{name} is in no group." if name and not called else "There is no group to list.")
    elif not name:
        members = {member.fragment for group in found for member in group.members}
        rest = f" --top {len(found)} lists them all." if len(listed) < len(found) else ""
        terminal.note(f"{counted(len(found), 'group')} of {counted(len(members), 'fragment')}.{rest}")


def _row(group: "Group", member: "Member") -> terminal.Row:
    values = group.id, member.fragment, member.score, member.lines, member.flags
    return dict(
        zip(FIELDS, (*values, *(getattr(group, field) for field in FIELDS[len(values) :])), strict=True)
    )


def _summary(group: "Group") -> terminal.Row:
    series = f"{group.series}, no. {group.place}" if group.place else group.series
    return {
        "group": group.id,
        "pieces": group.size,
        "lines": group.lines,
        "shared": group.shared_lines,
        "probably": f"{group.name} ({group.why})" if group.name else "",
        "series": series,
        "opening": group.opening,
    }


def _heading(group: "Group") -> str:
    continues = f", which continues {group.chapter}" if group.chapter else ""
    return f"{group.id}{continues} ({', '.join(group.collections)})"


def _member(member: "Member") -> terminal.Row:
    bits, flags = round(member.score, 1), ", ".join(member.flags)
    return {"fragment": member.fragment, "bits": bits, "its lines": member.lines, "flags": flags}
