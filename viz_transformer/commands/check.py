"""`viz-transformer check`. Only the processes that run the scripts import torch."""

import argparse
import json
import shlex
from pathlib import Path

from ..checker.job import Job, report_on
from ..checker.report import Expect, Report
from ..errors import InputError
from ..locales import LANGUAGES, say

ABOUT = "find the mistakes in a Transformer that you wrote; this runs the script"


def add_options(check: argparse.ArgumentParser) -> None:
    check.set_defaults(run=run)
    check.epilog = "Exits with 1 if there is a fault, 2 if a script could not be checked, and otherwise 0."
    check.add_argument("scripts", nargs="+", metavar="script", help="a Python file, or a folder of them")
    check.add_argument("--model", metavar="CODE", help='build this and check it, as in "Transformer(100, 100)"')
    check.add_argument("--inputs", metavar="CODE", help='what to call --model with, as in "torch.randn(2, 7, 64)"')
    check.add_argument("--args", default="", metavar="TEXT", help="the script's own command line, as --args='--n 2'")
    intent = check.add_argument_group("what the design should have; left unsaid, its absence is only a question")
    for name, meaning in {
        "causal": "no token (of the decoder) sees a later one",
        "scaled": "scores are divided by the root of d_k",
        "positions": "the model knows the order of its tokens",
    }.items():
        intent.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=meaning)
    intent.add_argument("--pad-id", type=int, metavar="N", help="keys with this id are hidden")
    check.add_argument("--json", action="store_true", help="print JSON: an object for one file, or else a list")
    check.add_argument("--html", type=Path, metavar="PATH", help="save a report; for several scripts, a folder of them")
    check.add_argument("--lang", choices=list(LANGUAGES), default="en", help="of the report")
    check.add_argument("--timeout", type=float, default=120, metavar="SECONDS", help="for each script (default: 120)")


def run(options: argparse.Namespace) -> int:
    if options.inputs and not options.model:
        raise InputError("inputs_without_model")
    if not 0 < options.timeout < 1e6:
        raise InputError("bad_timeout", value=options.timeout)
    try:
        arguments = shlex.split(options.args)
    except ValueError as error:
        raise InputError("bad_args", cause=error) from error
    expect = Expect(causal=options.causal, scaled=options.scaled, positions=options.positions, pad_id=options.pad_id)
    scripts = list(dict.fromkeys(script for name in options.scripts for script in _scripts_at(Path(name))))
    several = len(options.scripts) > 1 or Path(options.scripts[0]).is_dir()
    pages = _pages(scripts, options.html, several) if options.html else {}

    reports: list[Report] = []
    for script in scripts:
        job = Job(str(script), expect, options.model, options.inputs, arguments, options.timeout)
        reports.append(report := report_on(job, one_of_many=len(scripts) > 1))
        if not options.json:
            print(report.text(options.lang), end="\n\n" if several else "\n", flush=True)
        if pages:
            report.save_html(pages[script], options.lang)

    faulty, failed = sum(bool(r.faults) for r in reports), sum(bool(r.error and not r.faults) for r in reports)
    if options.json:
        found = [report.to_dict(options.lang) for report in reports]
        print(json.dumps(found if several else found[0], indent=2))
    elif several:
        print(say(options.lang, "check.tally", count=len(reports), faulty=faulty, failed=failed))
    return 1 if faulty else 2 if failed else 0


def _scripts_at(path: Path) -> list[Path]:
    if path.is_dir():
        found = [
            script
            for script in sorted(path.rglob("*.py"))
            if script.is_file()
            and not any(
                part.startswith((".", "__")) or part == "site-packages" for part in script.relative_to(path).parts
            )
        ]
        if not found:
            raise InputError("no_scripts", path=path)
        return found
    if path.suffix == ".ipynb":
        raise InputError("notebook", path=path)
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError("unreadable_file", path=path, cause=error.strerror) from error
    return [path]


def _pages(scripts: list[Path], target: Path, several: bool) -> dict[Path, Path]:
    """Where each report goes. Submissions often share a name, so their folders become part of it."""
    if not several:
        if target.resolve() == scripts[0].resolve():
            raise InputError("report_over_script", path=target)
        return {scripts[0]: target}
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("unwritable_folder", folder=target, cause=error.strerror) from error
    paths = [script.resolve().with_suffix(".html").parts for script in scripts]
    shared = next((i for i, parts in enumerate(zip(*paths, strict=False)) if len(set(parts)) > 1), len(paths[0]) - 1)
    return {script: target / "-".join(parts[max(shared, 1) :]) for script, parts in zip(scripts, paths, strict=True)}
