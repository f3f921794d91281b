"""What the commands say about a push to a cluster."""

from typing import TYPE_CHECKING

from gabari.cli import terminal
from gabari.cli.terminal import counted

if TYPE_CHECKING:
    from indexer.backends.opensearch import Share


def announce(share: "Share") -> None:
    terminal.note(_described(share, "Sharing"))


def announce_dry_run(share: "Share") -> None:
    print(terminal.printable(_described(share, "A push would share")))


def note_pushed(share: "Share | None") -> None:
    if share:
        terminal.note(f"Pushed. Searches on {share.cluster} now see this workspace.")


def _described(share: "Share", verb: str) -> str:
    def own(count: int) -> str:
        return f", {count:,} of them added by you, not fetched from eBL" if count else ""

    lines = [
        f"{verb} with everybody who can read {share.cluster}:",
        counted(share.chapters, "chapter") + own(share.own_chapters),
        counted(share.fragments, "fragment") + own(share.own_fragments),
    ]
    if share.machine_read:
        lines.append(f"the signs of {share.machine_read:,} machine-read ones, but not their photos")
    if share.sign_table:
        lines.append("the sign table")
    if share.decisions:
        lines.append(f"{counted(share.decisions, 'decision')}, with reviewers' names and notes")
    if share.exports:
        lines.append("the list of hits that were exported")
    return "\n  ".join(lines)
