"""Options that several commands share."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gabari import defaults
from gabari.cli import sharing, terminal
from gabari.cli.terminal import Format
from indexer.core.outputs import check_output

if TYPE_CHECKING:
    from gabari import Workspace


def _be_quiet(value: bool) -> bool:
    terminal.quiet = value
    return value


WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", envvar="GABARI_WORKSPACE", help="The workspace's folder.")
]
OpenSearchOption = Annotated[
    str | None,
    typer.Option("--opensearch", envvar="GABARI_OPENSEARCH", metavar="URL", help="Use this cluster."),
]
FormatOption = Annotated[Format, typer.Option("--format", "-f", case_sensitive=False, help="How to print.")]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file.")]
SignNames = Annotated[
    bool, typer.Option("--sign-names", help="Show bare signs by their names, and propose no readings.")
]
QuietOption = Annotated[
    bool, typer.Option("--quiet", "-q", callback=_be_quiet, help="No notes and no progress bars.")
]


@dataclass(frozen=True)
class Where:
    workspace: WorkspaceOption = defaults.WORKSPACE
    opensearch: OpenSearchOption = None
    quiet: QuietOption = False

    def opened(self) -> "Workspace":
        """The command's one `Workspace`."""
        return self._opened

    @cached_property
    def _opened(self) -> "Workspace":
        from gabari import Workspace

        return Workspace(self.workspace, self.opensearch)

    def push_changes(self) -> None:
        """If the command has changed the workspace and a cluster is named, bring that up to date."""
        if self.opensearch and "_opened" in vars(self):
            with terminal.progress() as progress:
                share = self._opened.push_changes(announce=sharing.announce, progress=progress)
            sharing.note_pushed(share)


@dataclass(frozen=True)
class Printing:
    named_format: Annotated[
        Format | None,
        typer.Option(
            "--format", "-f", case_sensitive=False, help="[default: by the ending of --output, else table]"
        ),
    ] = None
    output: OutputOption = None
    PAGES = "Workbooks and pages come from `gabari export`."

    def __post_init__(self) -> None:
        if self.named_format is None and self._ending in ("xlsx", "html", "htm"):
            raise typer.BadParameter(
                f"end it in .csv, .tsv, .jsonl or .txt. {self.PAGES}",
                param_hint="--output",
            )

    @property
    def _ending(self) -> str:
        return self.output.suffix[1:].lower() if self.output else ""

    @property
    def wants_atf(self) -> bool:
        return self.named_format is None and self._ending == "atf"

    @property
    def format(self) -> Format:
        return self.named_format or Format.__members__.get(self._ending, Format.table)

    def emit(
        self,
        rows: Sequence[terminal.Row],
        *,
        fields: Sequence[str] = (),
        tables: terminal.Tables | None = None,
    ) -> None:
        terminal.emit(rows, self.format, self.output, fields=fields, tables=tables)


def files_among(words: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The arguments that are files, and the others. `--file *.atf` leaves all but the first among them."""

    def is_file(word: str) -> bool:
        # The ending keeps a file that is called `K.12` from standing in for that fragment.
        return word == "-" or (Path(word).suffix[1:].isalpha() and Path(word).is_file())

    return [Path(word) for word in words if is_file(word)], [word for word in words if not is_file(word)]


def _paths(values: dict[str, Any]) -> list[Path]:
    """What a command's arguments and options may name as input."""
    given = [value for name, value in values.items() if name not in ("output", "workspace")]
    flat = [one for value in given for one in (value if isinstance(value, list) else [value])]
    files, _ = files_among([one for value in given if isinstance(value, list) for one in map(str, value)])
    return [*files, *(one for one in flat if isinstance(one, Path))]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass of options as one parameter; Typer sees the dataclass's fields.

    An `output` that would replace one of the command's inputs is refused before any work is done.
    What the command changes is pushed afterwards, also if a part of its batch failed.
    """
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}

    @wraps(command)
    def regrouped(**values: Any) -> None:
        if isinstance(output := values.get("output"), Path) and str(output) != "-":
            check_output(output, _paths(values))
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        places = [value for value in values.values() if isinstance(value, Where)]
        ending = None
        try:
            command(**values)
        except (typer.Exit, SystemExit) as exit:
            ending = exit
        for where in places:
            where.push_changes()
        if ending:
            raise ending

    flat = [p for p in own if p.name not in groups]
    flat += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])
    vars(regrouped)["__signature__"] = signature
    regrouped.__annotations__ = {p.name: p.annotation for p in flat}
    return regrouped
