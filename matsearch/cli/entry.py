"""What the three commands share: subcommands imported on demand, and every failure as one line."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from matsearch.errors import MatsearchError, OptionError, did_you_mean, needing_extra

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


class Commands(click.Group):
    """A group whose subcommands are each the function of that name in a module of that name in `package`."""

    def __init__(self, *args: Any, package: str, names: tuple[str, ...], extra: str = "", **options: Any) -> None:
        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        super().__init__(*args, context_settings=settings, **options)
        self._package, self._names, self._extra = package, names, extra

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._names:
            command: click.Command = getattr(import_module(f"{self._package}.{cmd_name}"), cmd_name)
            return command
        if ctx.resilient_parsing:
            return None
        remedy = did_you_mean(cmd_name, self._names, f"choose from {', '.join(self._names)}")
        raise OptionError(f"there is no command {cmd_name!r}: {remedy}")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with needing_extra(self._extra):
                return super().invoke(ctx)
        except BrokenPipeError:
            # The reader, such as head, has all that it wants. Python would complain as it flushes the rest at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None

    def run(self) -> NoReturn:
        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8-sig" if stream is sys.stdin else "utf-8", errors="replace")
        try:
            status = self.main(prog_name=self.name, standalone_mode=False)
        except click.exceptions.NoArgsIsHelpError as error:
            click.echo(error.format_message(), err=True)
            status = WRONG_USAGE
        except click.UsageError as error:
            see = f" See {error.ctx.command_path} --help." if error.ctx else ""
            status = complain(error.format_message() + see, WRONG_USAGE)
        except click.Abort:
            status = INTERRUPTED
        except MatsearchError as error:
            status = complain(str(error), WRONG_USAGE if isinstance(error, OptionError) else FAILED)
        except OSError as error:
            status = complain(": ".join(map(str, filter(None, [error.filename, error.strerror or error]))), FAILED)
        sys.exit(status or 0)


def complain(message: str, status: int = FAILED) -> int:
    tell(f"error: {message}")
    return status


def tell(message: str) -> None:
    """One line on standard error."""
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Users' text with nothing in it that a terminal would obey."""
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)
